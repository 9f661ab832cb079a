import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheFolder } from '#system/installation/electron.js';

/** Below this, hashing again is as quick as looking it up. */
const REMEMBERED_FROM_BYTES = 4 * 1024 ** 2;
/** Some file systems stamp in whole seconds, so a later edit could leave a newer file's stamp as it is. */
const SETTLED_MS = 2000;

export function hashOf(contents: string | Uint8Array): string {
  return createHash('sha256').update(contents).digest('hex');
}

async function hashContents(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1024 ** 2 }))
    hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** A large file is read once, and then known by its size and times. */
export async function hashOfFile(path: string): Promise<string> {
  const { size, ino, mtimeMs, ctimeMs } = await stat(path);
  if (size < REMEMBERED_FROM_BYTES || Date.now() - ctimeMs < SETTLED_MS) return hashContents(path);
  const stamp = JSON.stringify([size, ino, mtimeMs, ctimeMs]);
  const note = join(cacheFolder(), 'hashes', hashOf(path));
  const [known, knownStamp] = (await readFile(note, 'utf8').catch(() => '')).split(' ');
  if (knownStamp === stamp) return known;
  const hash = await hashContents(path);
  await mkdir(dirname(note), { recursive: true })
    .then(() => writeFile(note, `${hash} ${stamp}`))
    .catch(() => undefined);
  return hash;
}
