import { isAbsolute, resolve, sep } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { isOfKind } from '#core/base/file-kinds.ts';

const MOST_REMEMBERED = 500;

export function isSource(path: string): boolean {
  return isOfKind(path, 'source', 'header');
}

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(resolve(folder) + sep);
}

/** Knows which files the page may reach: those that the user chose, and the sources they name. */
export class FileAccess {
  /** Oldest first. */
  private readonly chosen: Set<string>;
  private readonly granted = new Set<string>();
  private readonly watchable = new Set<string>();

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

  /** For what a chosen file names. Other kinds can only be watched, as unsaved text can name any file. */
  grantSources(paths: string[]): void {
    for (const path of paths) (isSource(path) ? this.granted : this.watchable).add(resolve(path));
  }

  allows(path: string): boolean {
    const full = resolve(path);
    return (
      isAbsolute(path) && (this.chosen.has(full) || this.granted.has(full) || this.isBundled(full))
    );
  }

  /** Gives the path in the form that was checked. */
  forReading(path: string): string {
    if (this.allows(path)) return resolve(path);
    throw inputError(
      `clscope opens only files that you chose, and ${path} is not one of them.`,
      'Choose it in a file dialog, or drop it on the window.',
    );
  }

  forWatching(path: string): string {
    return this.watchable.has(path) ? path : this.forReading(path);
  }

  forWriting(path: string): string {
    const full = this.forReading(path);
    if (!this.isBundled(full)) return full;
    throw inputError('The samples cannot be overwritten.', 'Save a copy in a folder of your own.');
  }

  private isBundled(path: string): boolean {
    return this.bundledFolders.some((folder) => isInside(folder, path));
  }
}
