/** What the Record dialog's fields mean. */
import * as z from 'zod/mini';
import { toFailure } from '#core/base/errors.ts';
import { fileName, folderOf } from '#core/base/paths.ts';
import type { Startup } from '#core/protocol/app/service.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { parseLaunchChoice } from '#core/workload/recorded/request.ts';
import { secondsOf, splitArguments, variablesOf } from './arguments.ts';

export const recordForm = z.object({
  program: z.string(),
  args: z.string(),
  folder: z.string(),
  kernel: z.string(),
  captureFolder: z.string(),
  // The first release stored none of these.
  env: z.optional(z.string()),
  delay: z.optional(z.string()),
  duration: z.optional(z.string()),
  stacks: z.optional(z.boolean()),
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

function launchesOf(form: RecordForm) {
  return form.kernel
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(parseLaunchChoice);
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
  const launches = launchesOf(form);
  const capture =
    launches.length > 0
      ? { launches, folder: folderIn(form.captureFolder, folder, folder) }
      : undefined;
  const env = variablesOf(form.env ?? '', homeFolder);
  const [delaySeconds, durationSeconds] = [form.delay, form.duration].map(secondsOf);
  return {
    program,
    args,
    folder,
    env,
    stacks: form.stacks,
    delaySeconds,
    durationSeconds,
    capture,
  };
}

export type FormProblems = Partial<Record<keyof RecordForm, string>>;

export function problemsOf(form: RecordForm): FormProblems {
  const problemIn = (name: keyof RecordForm, read: () => unknown): FormProblems => {
    try {
      read();
      return {};
    } catch (error) {
      return { [name]: toFailure(error).message };
    }
  };
  const isPart = Number(form.delay) > 0 || Number(form.duration) > 0;
  return {
    ...problemIn('args', () => splitArguments(form.args, '')),
    ...problemIn('env', () => variablesOf(form.env ?? '', '')),
    ...problemIn('delay', () => secondsOf(form.delay)),
    ...problemIn('duration', () => secondsOf(form.duration)),
    ...(form.duration?.trim() &&
      Number(form.duration) === 0 && { duration: 'Give a time above 0.' }),
    ...problemIn('kernel', () => launchesOf(form)),
    ...(isPart &&
      form.kernel.trim() && {
        kernel: 'A capture needs the whole run: clear the delay and the duration.',
      }),
  };
}
