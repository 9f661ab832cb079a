/** The files that the user's computer has sent, each kept once under its hash. */
import { createHash, randomUUID, type Hash } from 'node:crypto';
import { appendFile, mkdir, readdir, rename, rm, stat, symlink, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { errorCode } from '#system/file-errors.ts';

const KEPT_MS = 14 * 24 * 3600 * 1000;
const REMOVAL = { recursive: true, force: true };

/** Marks it as used, and tells whether it is there. */
export function touch(path: string): Promise<boolean> {
  const now = new Date();
  return utimes(path, now, now).then(
    () => true,
    () => false,
  );
}

/** A file on its way in. It gets its name only if its contents have that hash. */
export class Arrival {
  private readonly part: string;
  private readonly digest: Hash = createHash('sha256');

  constructor(
    private readonly folder: string,
    private readonly hash: string,
  ) {
    this.part = join(folder, `incoming-${randomUUID()}`);
  }

  async add(bytes: Uint8Array): Promise<void> {
    this.digest.update(bytes);
    await appendFile(this.part, bytes, { mode: 0o600 });
  }

  async finish(path: string): Promise<void> {
    await this.add(new Uint8Array());
    if (this.digest.digest('hex') !== this.hash)
      throw inputError(`${path} changed while it was being sent.`, 'Run it again.');
    await rename(this.part, join(this.folder, this.hash));
  }

  discard(): Promise<void> {
    return rm(this.part, REMOVAL);
  }
}

export class FileStore {
  readonly trees: string;
  private readonly files: string;

  constructor(readonly cache: string) {
    this.files = join(cache, 'files');
    this.trees = join(cache, 'trees');
  }

  async lacking(hashes: string[]): Promise<Map<string, Arrival>> {
    await mkdir(this.files, { recursive: true });
    const arrivals = new Map<string, Arrival>();
    for (const hash of hashes)
      if (!(await touch(join(this.files, hash)))) arrivals.set(hash, new Arrival(this.files, hash));
    return arrivals;
  }

  /** A tree's name tells its contents, so a link that is there already is the right one. */
  async link(files: { path: string; hash: string }[]): Promise<void> {
    for (const { path, hash } of files) {
      await mkdir(dirname(path), { recursive: true });
      await symlink(join(this.files, hash), path).catch((error: unknown) => {
        if (errorCode(error) !== 'EEXIST') throw error;
      });
    }
  }

  touchTreeOf(path: string): Promise<boolean> {
    return touch(join(this.trees, path.slice(this.trees.length).split('/')[1]));
  }

  /** Removes the files, trees and versions of clscope that nothing has used for two weeks. */
  async removeUnused(): Promise<void> {
    for (const folder of [this.cache, this.files, this.trees]) {
      const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
      for (const path of paths.filter((each) => each !== this.files && each !== this.trees)) {
        const used = await stat(path).catch(() => null);
        if (used && Date.now() - used.mtimeMs > KEPT_MS)
          await rm(path, REMOVAL).catch(() => undefined);
      }
    }
  }
}
