import { outlineOf } from '#core/workload/dry-run/lower.ts';
import { DRY_RUN_VERSION, type Outline } from '#core/workload/dry-run/outline.ts';
import { KeptAnswer } from '../kept-answers.ts';
import { gatherSources } from '../sources.ts';
import { findClang } from './find.ts';
import { parseProgram, type ParseRequest } from './parse.ts';

/**
 * Null without clang, and for a program that clang finds fault with. Parsing takes a good part of a
 * second, so the answer is kept.
 */
export async function findOutline(request: ParseRequest): Promise<Outline | null> {
  const { files, options, edits } = request;
  const { headers } = gatherSources(files, options, edits);
  const texts = [...files, ...headers].map(({ text }) => text);
  const kept = new KeptAnswer<Outline | null>('outlines', [DRY_RUN_VERSION, options, texts]);
  const known = kept.read();
  if (known !== undefined || !findClang()) return known ?? null;
  const { tree } = await parseProgram(request);
  return kept.keep(tree && outlineOf(tree));
}
