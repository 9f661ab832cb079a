import { stat } from 'node:fs/promises';
import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { isOfKind } from '#core/base/file-kinds.ts';
import { readTextFile } from '#system/files.ts';

const QUOTED = /"([^"\n]+)"/g;
const MOST_SOURCE_BYTES = 16 << 20;
const MOST_REMEMBERED = 500;

export function isSource(path: string): boolean {
  return isOfKind(path, 'source', 'header');
}

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(resolve(folder) + sep);
}

/** The sources that a workload lists or a source includes, as it is on disk. */
async function sourcesNamedBy(path: string): Promise<string[]> {
  if (!isOfKind(path, 'source', 'header', 'workload')) return [];
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MOST_SOURCE_BYTES) return [];
    return [...(await readTextFile(path)).matchAll(QUOTED)]
      .filter(([, name]) => isSource(name))
      .map(([, name]) => resolve(dirname(path), name));
  } catch {
    return [];
  }
}

/** Knows which files the page may reach: those that the user chose, and the sources they name. */
export class FileAccess {
  /** Oldest first. */
  private readonly chosen: Set<string>;
  private readonly granted = new Set<string>();

  constructor(
    private readonly bundledFolders: string[],
    remembered: string[],
    private readonly remember: (paths: string[]) => void,
  ) {
    this.chosen = new Set(remembered);
  }

  /** Remembered, so that an argument's file still works after a restart. */
  choose(paths: string[]): void {
    for (const path of paths.map((path) => resolve(path))) {
      this.chosen.delete(path);
      this.chosen.add(path);
    }
    this.remember([...this.chosen].slice(-MOST_REMEMBERED));
  }

  /** For as long as the app runs. */
  grant(path: string): void {
    this.granted.add(resolve(path));
  }

  /** For the files that a build read. Other kinds stay shut, as unsaved text can name any file. */
  grantSources(paths: string[]): void {
    paths.filter(isSource).forEach((path) => this.grant(path));
  }

  async allows(path: string): Promise<boolean> {
    if (!isAbsolute(path)) return false;
    const full = resolve(path);
    if (this.chosen.has(full) || this.granted.has(full) || this.isBundled(full)) return true;
    return isSource(full) && this.isNamed(full);
  }

  /** Gives the path in the form that was checked. */
  async forReading(path: string): Promise<string> {
    if (await this.allows(path)) return resolve(path);
    throw inputError(
      `clscope opens only files that you chose, and ${path} is not one of them.`,
      'Choose it in a file dialog, or drop it on the window.',
    );
  }

  async forWriting(path: string): Promise<string> {
    const full = await this.forReading(path);
    if (!this.isBundled(full)) return full;
    throw inputError('The samples cannot be overwritten.', 'Save a copy in a folder of your own.');
  }

  private isBundled(path: string): boolean {
    return this.bundledFolders.some((folder) => isInside(folder, path));
  }

  private async isNamed(wanted: string): Promise<boolean> {
    // A set's loop also visits what is added during it.
    const reached = new Set([...this.chosen].reverse());
    for (const path of reached) {
      for (const named of await sourcesNamedBy(path)) reached.add(named);
      if (reached.has(wanted)) break;
    }
    if (reached.has(wanted)) this.granted.add(wanted);
    return reached.has(wanted);
  }
}
