/** The two promises about what a command writes: it replaces no input, and it is not lost. */
import { createWriteStream, fstatSync, type BigIntStats } from 'node:fs';
import { mkdir, mkdtemp, readlink, realpath, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ClscopeError, inputError, toFailure } from '#core/base/errors.ts';
import { fileError } from './file-errors.ts';
import { checkWritable, writeFileAtomically, type FileContents } from './files.ts';
import { cacheFolder } from './installation/electron.js';

export const STDOUT = 1;
const NAMED_DESCRIPTORS = new Map([
  ['-', STDOUT],
  ['/dev/stdout', STDOUT],
  ['/dev/stderr', 2],
]);
/** The last two are often on another disk than the first two, and the very last is memory. */
const rescueFolders = (): string[] => [cacheFolder(), tmpdir(), '/var/tmp', '/dev/shm'];

const identityOf = (file: BigIntStats): string | null =>
  file.isFile() ? `${file.dev}:${file.ino}` : null;

/** The same for every name of one file, whether or not it exists yet. Null for a pipe or a device. */
async function identityAt(path: string, linksLeft = 40): Promise<string | null> {
  if (path === '-') return identityOf(fstatSync(STDOUT, { bigint: true }));
  const file = await stat(path, { bigint: true }).catch(() => null);
  if (file) return identityOf(file);
  const folder = await realpath(dirname(path)).catch(() => resolve(dirname(path)));
  const link = await readlink(path).catch(() => null);
  if (link === null || linksLeft === 0) return join(folder, basename(path));
  return identityAt(resolve(folder, link), linksLeft - 1);
}

/** The descriptor that `path` stands for. What the shell has opened, perhaps to append, is not replaced. */
export async function descriptorAt(path: string): Promise<number | null> {
  const numbered = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path);
  const named = numbered ? Number(numbered[1]) : NAMED_DESCRIPTORS.get(path);
  if (named !== undefined) return named;
  const identity = await identityAt(path);
  return identity !== null && identity === (await identityAt('-')) ? STDOUT : null;
}

/** The one of `files` that writing to `path` would replace. */
export async function sameFileAs(path: string, files: string[]): Promise<string | undefined> {
  const [own, ...others] = await Promise.all(
    [path, ...files].map((each) => identityAt(resolve(each))),
  );
  return own === null ? undefined : files.find((_, place) => others[place] === own);
}

/** Refuses, before any work is done, what cannot be written or would replace another of these files. */
export async function checkOutputs(outputs: string[], inputs: string[]): Promise<void> {
  const taken = new Map<string | null, { path: string; role: string }>();
  for (const path of inputs) taken.set(await identityAt(resolve(path)), { path, role: 'an input' });
  taken.delete(null);
  for (const path of outputs) {
    if (path === '') throw inputError('The name of an output file is empty.');
    const descriptor = await descriptorAt(path);
    if (descriptor === null) await checkWritable(path);
    const identity = (await identityAt(path)) ?? descriptor?.toString();
    if (identity === undefined) continue;
    const other = taken.get(identity);
    if (other) {
      const alias = resolve(other.path) === resolve(path) ? '' : ` the same file as ${other.path},`;
      throw inputError(
        `Cannot write ${path}: it is${alias} ${other.role} of this command.`,
        'Give the output a name of its own.',
      );
    }
    taken.set(identity, { path, role: 'another output' });
  }
}

/** As `writeFileAtomically`, and `-` is the standard output. */
export async function writeOutput(path: string, contents: FileContents): Promise<void> {
  const fd = await descriptorAt(path);
  if (fd === null) return writeFileAtomically(path, contents);
  const whole = typeof contents === 'string' || contents instanceof Uint8Array;
  const standard = [undefined, process.stdout, process.stderr].at(fd);
  try {
    await pipeline(
      Readable.from(whole ? [contents] : contents),
      standard ?? createWriteStream(path, { fd, autoClose: false }),
      { end: !standard },
    );
  } catch (error) {
    throw fileError(error, 'write', path === '-' ? 'to the standard output' : path);
  }
}

async function rescue(name: string, contents: () => FileContents): Promise<string | null> {
  for (const place of rescueFolders()) {
    let folder: string | undefined;
    try {
      if (place === cacheFolder()) await mkdir(place, { recursive: true });
      folder = await mkdtemp(resolve(place, 'clscope-rescued-'));
      await writeFileAtomically(join(folder, name), contents());
      return join(folder, name);
    } catch {
      if (folder) await rm(folder, { recursive: true, force: true });
    }
  }
  return null;
}

/**
 * Writes what was measured. Where that fails it is written elsewhere, and the failure says where.
 * `contents` is called for each attempt.
 */
export async function saveOutput(path: string, contents: () => FileContents): Promise<void> {
  try {
    await writeOutput(path, contents());
  } catch (error) {
    const failure = toFailure(error);
    if (failure.kind === 'internal') throw error;
    const name = (await descriptorAt(path)) === null ? basename(path).slice(-100) : 'output';
    const kept = await rescue(name, contents);
    const fate = kept ? `It is saved as ${kept} instead.` : 'No other folder would take it either.';
    throw new ClscopeError({ ...failure, message: `${failure.message} ${fate}` });
  }
}
