/** The temporary folders of one recording. Each names its owner, so that a later one can clear up. */
import { lstat, mkdtemp, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { errorCode, fileError } from '#system/file-errors.ts';

const PREFIX = 'clscope-record-';
const OWNER = 'owner';
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

/** Whether the dynamic linker's variables, which have no quoting, can carry this path. */
export function suitsLinker(path: string): boolean {
  return !/[\s:;$]/.test(path);
}

/** A process id means something only within it. */
export function pidNamespace(): Promise<string> {
  return readlink('/proc/self/ns/pid').catch(() => '');
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** Removes the folders of recordings that were killed. A temporary folder may serve many machines. */
async function removeAbandoned(parent: string, here: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    if (!name.startsWith(PREFIX)) continue;
    const folder = join(parent, name);
    try {
      const [place, pid] = (await readlink(join(folder, OWNER))).split('#');
      const isOurs = place === here && (await lstat(folder)).uid === process.getuid?.();
      if (isOurs && hasEnded(Number(pid))) await rm(folder, REMOVAL);
    } catch {
      // It is another user's, or has just gone.
    }
  }
}

async function makeFolder(parent: string): Promise<string> {
  const here = `${hostname()} ${await pidNamespace()}`;
  await removeAbandoned(parent, here);
  try {
    const folder = await mkdtemp(join(parent, PREFIX));
    await symlink(`${here}#${process.pid}`, join(folder, OWNER));
    return folder;
  } catch (error) {
    throw fileError(error, 'write', parent);
  }
}

export interface Folders {
  /** Where the recorder writes. */
  spool: string;
  /** Where the dynamic linker can be sent. Usually the same. */
  links: string;
}

export async function withFolders<T>(work: (folders: Folders) => Promise<T>): Promise<T> {
  // The program may change its working folder.
  const spool = await makeFolder(resolve(tmpdir()));
  let links = spool;
  try {
    if (!suitsLinker(spool)) links = await makeFolder('/tmp');
    return await work({ spool, links });
  } finally {
    // What cannot be removed now, a later recording removes.
    await Promise.allSettled([rm(spool, REMOVAL), links !== spool && rm(links, REMOVAL)]);
  }
}
