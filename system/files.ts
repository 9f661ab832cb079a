import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import {
  access,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { inputError } from '#core/base/errors.ts';
import { decodeText } from '#core/base/decode.ts';
import { formatBytes } from '#core/base/units.ts';
import { fileError } from './file-errors.ts';

type Piece = string | Uint8Array;
export type FileContents = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const MAX_TEXT_BYTES = 64 * 1024 ** 2;
const TEMPORARY_NAME = /^\.clscope-[\da-f-]{36}\.tmp$/;
/** A write that is under way touches its file far more often than this. */
const ABANDONED_MS = 60 * 60 * 1000;

/** A source or a workload, however its editor encoded it. */
export async function readTextFile(path: string): Promise<string> {
  return decodeText(await readBytesOfText(path));
}

export async function readBytesOfText(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size > MAX_TEXT_BYTES) {
      throw inputError(
        `${path} is larger than ${formatBytes(MAX_TEXT_BYTES)}, the limit for a source or a workload.`,
      );
    }
    return await readFile(path);
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** A name that ends in `.gz` gives a gzipped file. */
export function gzippedByName(path: string, pieces: Iterable<string>): FileContents {
  // An error in the pipeline reaches the writer through the stream that it reads.
  return /\.gz$/i.test(path)
    ? pipeline(Readable.from(pieces), createGzip(), () => undefined)
    : pieces;
}

/** Lets a command refuse a bad destination before it spends minutes making the contents. */
export async function checkWritable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (existing?.isDirectory()) throw inputError(`Cannot write ${path}: it is a folder.`);
  try {
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw fileError(error, 'write', path);
  }
}

/** Whatever happens, `path` holds either all of its old contents or all of the new. */
export async function writeFileAtomically(path: string, contents: FileContents): Promise<void> {
  await checkWritable(path);
  try {
    const existing = await stat(path).catch(() => null);
    // A rename would replace a pipe or /dev/stdout, rather than write to it.
    if (existing && !existing.isFile()) await writeFile(path, contents);
    else await replaceFile(existing ? await realpath(path) : path, contents, existing?.mode);
  } catch (error) {
    throw fileError(error, 'write', path);
  }
}

/** A process that was killed in mid-write left these, hidden and perhaps gigabytes long. */
async function removeAbandonedFiles(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  const paths = names.filter((name) => TEMPORARY_NAME.test(name)).map((name) => join(folder, name));
  await Promise.allSettled(
    paths.map(async (path) => {
      if (Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await rm(path);
    }),
  );
}

async function replaceFile(
  path: string,
  contents: FileContents,
  mode: number | undefined,
): Promise<void> {
  await removeAbandonedFiles(dirname(path));
  const temporary = join(dirname(path), `.clscope-${randomUUID()}.tmp`);
  const file = await open(temporary, 'wx', mode);
  try {
    await writeFile(file, contents);
    await file.sync();
    await file.close();
    await rename(temporary, path);
  } catch (error) {
    await file.close().catch(() => undefined);
    await rm(temporary, { force: true });
    throw error;
  }
}
