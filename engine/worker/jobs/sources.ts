import { macrosToAsk } from '#core/workload/syntax/macros.ts';
import { gatherSources } from '#system/sources.ts';
import type { JobHandler } from './context.ts';
import { buildTarget } from './target/build.ts';

export const handleSources: JobHandler<'sources'> = async ({ target }, context) => {
  const { session, specs } = await buildTarget(target, context);
  const programs = [];
  for (const spec of specs) {
    const { code, options, edits } = spec;
    const files = code.kind === 'source' ? code.files : [];
    const headers = files.length > 0 ? gatherSources(files, options, edits).headers : [];
    const names = macrosToAsk([...files, ...headers].map(({ text }) => text));
    programs.push({ spec, macros: await session.macrosOf(spec.name, names) });
  }
  return { programs };
};
