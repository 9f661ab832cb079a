/** Where a tuning that did not reach its end waits for the next start. */
import { createHash } from 'node:crypto';
import { mkdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toGoOnFrom, type EarlierTuning } from '#core/studies/tune/model.ts';
import { cacheFolder } from '#system/installation/electron.js';
import { readSavedFile } from '#system/trace-files.ts';

/** For a command without an output file. `asked` is all that tells it from another command. */
export function keptPathFor(asked: object): string {
  const digest = createHash('sha256').update(JSON.stringify(asked)).digest('hex').slice(0, 32);
  return join(cacheFolder(), 'tunings', `${digest}.tuning.json`);
}

export async function makeRoomFor(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
}

export function forget(path: string): Promise<void> {
  return rm(path, { force: true });
}

/** Anything else under that name is about to be replaced, as any output is, and so is no error. */
export async function earlierTuningIn(path: string): Promise<EarlierTuning | undefined> {
  try {
    // Reading a pipe or a terminal would never end.
    const saved = (await stat(path)).isFile() ? await readSavedFile(path) : undefined;
    return saved?.kind === 'tune' ? toGoOnFrom(saved.tuning) : undefined;
  } catch {
    return undefined;
  }
}
