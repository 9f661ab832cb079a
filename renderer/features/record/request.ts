/** What the Record dialog's fields mean. */
import * as z from 'zod/mini';
import { fileName, folderOf } from '#core/base/paths.ts';
import type { Startup } from '#core/protocol/app/service.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { parseLaunchChoice } from '#core/workload/recorded/request.ts';
import { splitArguments } from './arguments.ts';

export const recordForm = z.object({
  program: z.string(),
  args: z.string(),
  folder: z.string(),
  kernel: z.string(),
  captureFolder: z.string(),
});
export type RecordForm = z.infer<typeof recordForm>;

const ABSOLUTE = /^(\/|[a-z]:[\\/])/i;
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/snap|\/opt\/homebrew)?\/s?bin$/;
const RUNS_SCRIPTS =
  /^(python|pypy|node|ruby|perl|java|julia|Rscript|dotnet|(ba|z)?sh|env|mpirun|mpiexec)[\d.]*(\.exe)?$/;

/**
 * A program that the user built keeps its kernels beside it. An interpreter's own folder, or the
 * system's, holds nothing of the user's.
 */
function defaultFolder(program: string, args: string[], startedIn: string): string {
  const script = args.find((word) => !word.startsWith('-')) ?? '';
  if (RUNS_SCRIPTS.test(fileName(program)))
    return ABSOLUTE.test(script) ? folderOf(script) : startedIn;
  const folder = folderOf(program);
  return ABSOLUTE.test(program) && !SYSTEM_FOLDER.test(folder) ? folder : startedIn;
}

export function requestOf(
  form: RecordForm,
  { homeFolder, workingFolder }: Pick<Startup, 'homeFolder' | 'workingFolder'>,
): JobRequest<'record'> {
  const withHome = (text: string): string => text.trim().replace(/^~(?=$|[\\/])/, () => homeFolder);
  const folderIn = (text: string, otherwise: string, base: string): string =>
    text.trim()
      ? pathBeside(base + (base.startsWith('/') ? '/' : '\\'), withHome(text))
      : otherwise;
  const program = withHome(form.program);
  const args = splitArguments(form.args, homeFolder);
  const folder = folderIn(form.folder, defaultFolder(program, args, workingFolder), workingFolder);
  const launches = form.kernel.split(/[\s,]+/).filter(Boolean).map(parseLaunchChoice);
  const capture = launches.length > 0
    ? { launches, folder: folderIn(form.captureFolder, folder, folder) }
    : undefined;
  return { program, args, folder, capture };
}
