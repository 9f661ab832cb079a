import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import { contractOf, targetsOf, type JobName, type JobRequest } from '#core/protocol/jobs/index.ts';
import type { Launch } from '#core/protocol/jobs/job.ts';
import { gzippedByName } from '#system/files.ts';
import { checkOutputs, descriptorAt, saveOutput, STDOUT } from '#system/outputs.ts';
import { filesNamedBy } from '#system/target-files.ts';
import { printToStderr } from './print.ts';
import { say, showStatus } from './status.ts';

const PROGRESS_EVERY_MS = 100;
/** Without a terminal there is no status line, so a longer save gets a line of its own. */
const QUIET_SAVE_MS = 2000;

/** As `checkOutputs`. Where stdout is one of them, all that is printed goes to stderr. */
export async function claimOutputs(outputs: string[], inputs: string[]): Promise<void> {
  await checkOutputs(outputs, inputs);
  for (const path of outputs) if ((await descriptorAt(path)) === STDOUT) printToStderr();
}

/** The program, wherever it may be found, its input, and each argument that could name a file. */
function namedByCommand({ command: [program, ...args], folder }: Launch): string[] {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((place) => join(place, program));
  const words = args.flatMap((word) => [word, word.slice(word.indexOf('=') + 1)]);
  // One argument may be a whole command line, as after `sh -c`.
  const inner = args
    .flatMap((word) => word.split(/[\s"'=,;|&<>@()]+/))
    .filter((word) => existsSync(resolve(folder, word)));
  return [...(program.includes('/') ? [program] : onPath), ...words, ...inner, '/dev/stdin'].map(
    (path) => resolve(folder, path),
  );
}

/** Claims the files that the command will save, with those that its job writes. */
export async function claimJobOutputs<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  saves: string[],
): Promise<void> {
  const contract = contractOf(name);
  const writes = contract.writes(request);
  for (const path of writes) {
    if ((await descriptorAt(path)) !== null)
      throw inputError(
        `Cannot write ${path}: a buffer or a binary goes to a file or a named pipe.`,
      );
  }
  if (saves.length + writes.length === 0) return;
  await claimOutputs(
    [...saves, ...writes],
    [
      ...contract.reads(request),
      ...(await Promise.all(targetsOf(name, request).map(filesNamedBy))).flat(),
      ...(contract.launches ? namedByCommand(contract.launches(request)) : []),
    ],
  );
}

export function* withProgress(path: string, pieces: Iterable<string>): Iterable<string> {
  const began = performance.now();
  let [written, shownAt, wasSaid] = [0, began, process.stderr.isTTY];
  for (const piece of pieces) {
    yield piece;
    written += piece.length;
    if (performance.now() - shownAt < PROGRESS_EVERY_MS) continue;
    shownAt = performance.now();
    showStatus(`Saving ${path}: ${formatBytes(written)}`);
    if (wasSaid || shownAt - began < QUIET_SAVE_MS) continue;
    wasSaid = true;
    say(`Saving ${path}…`);
  }
  showStatus('');
}

/** Gives the failure, if there is one, so that the command can still print what it measured. */
export function save(path: string, text: () => Iterable<string>): Promise<Failure | null> {
  const contents = () => gzippedByName(path, withProgress(path, text()));
  return saveOutput(path, contents).then(() => null, toFailure);
}
