import { dataPathsOf } from '#core/workload/file/data-paths.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { programsOf } from '#core/workload/file/programs.ts';
import type { Target } from '#core/workload/form/target.ts';
import { readTextFile } from './files.ts';
import { gatherSources } from './sources.ts';

export interface TargetFiles {
  /** The sources and headers that could be read. */
  texts: string[];
  /** Compiled programs, and those that could not be read. */
  others: string[];
  /** Where a header was looked for in vain. */
  absent: string[];
  data: string[];
  /** Those that a compiler searches for headers. */
  folders: string[];
}

/** The files that a target's text leads to: a workload's programs and data, and every header. */
export async function filesOfTarget({ path, form, edits }: Target): Promise<TargetFiles> {
  const read = async (file: string) => edits?.[file] ?? readTextFile(file);
  const kind = kindOfTarget(path);
  const workload = kind === 'workload' ? parseWorkload(await read(path), path) : null;
  const programs = workload
    ? programsOf(workload)
    : [{ kind, paths: [path], options: form?.options ?? '' }];

  const data = workload ? dataPathsOf(workload) : [];
  const found: TargetFiles = { texts: [], others: [], absent: [], data, folders: [] };
  for (const { kind, paths, options } of programs) {
    const files = [];
    for (const path of paths) {
      // A file that cannot be read is the job's to report.
      const text = kind === 'source' ? await read(path).catch(() => null) : null;
      found[text === null ? 'others' : 'texts'].push(path);
      files.push({ path, text: text ?? '' });
    }
    const { headers, absent, includeFolders } = gatherSources(files, options, edits);
    found.texts.push(...headers.map((header) => header.path));
    found.absent.push(...absent);
    found.folders.push(...includeFolders);
  }
  return found;
}

export async function filesNamedBy(target: Target): Promise<string[]> {
  const { texts, others, data } = await filesOfTarget(target);
  return [...texts, ...others, ...data];
}
