import { dataPathsOf } from '#core/workload/file/data-paths.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { programsOf, type ProgramFiles } from '#core/workload/file/programs.ts';
import type { Target } from '#core/workload/form/target.ts';
import { readTextFile } from './files.ts';
import { gatherSources } from './sources.ts';

async function withHeaders({
  kind,
  paths,
  options,
}: Omit<ProgramFiles, 'name'>): Promise<string[]> {
  if (kind !== 'source') return paths;
  // A file that cannot be read is the job's to report.
  const read = async (path: string) => ({ path, text: await readTextFile(path).catch(() => '') });
  const { headers } = gatherSources(await Promise.all(paths.map(read)), options);
  return [...paths, ...headers.map(({ path }) => path)];
}

/** The files that a target's text leads to: a workload's programs and data, and every header. */
export async function filesNamedBy({ path, form }: Target): Promise<string[]> {
  const kind = kindOfTarget(path);
  if (kind === 'source') return withHeaders({ kind, paths: [path], options: form?.options ?? '' });
  if (kind !== 'workload') return [];
  const workload = parseWorkload(await readTextFile(path), path);
  const programs = await Promise.all(programsOf(workload).map(withHeaders));
  return [...programs.flat(), ...dataPathsOf(workload)];
}
