/** File paths as text, since core also runs in the window, which has no `node:path`. */
import { kindOfFile } from '../../base/file-kinds.ts';
import { fileName } from '../../base/paths.ts';

/** `path` as the file at the absolute path `from` means it. */
export function pathBeside(from: string, path: string): string {
  if (/^([\\/]|[A-Za-z]:[\\/])/.test(path)) return path;
  const separator = from.startsWith('/') ? '/' : '\\';
  const parts = from.split(separator).slice(0, -1);
  for (const part of path.split(/[\\/]/)) {
    if (part === '..' && parts.length > 1) parts.pop();
    else if (!['..', '.', ''].includes(part)) parts.push(part);
  }
  return parts.join(separator);
}

/** How the file at `from` should name `path`: relatively where it lies in or below its folder. */
export function pathAsSeenFrom(from: string, path: string): string {
  const folder = from.slice(0, from.length - fileName(from).length);
  return path.startsWith(folder) ? path.slice(folder.length).replaceAll('\\', '/') : path;
}

export type TargetKind = 'workload' | 'source' | 'spirv' | 'binary';

/** A file that is given to be run is a source, unless its name says otherwise. */
export function kindOfTarget(path: string): TargetKind {
  const kind = kindOfFile(path);
  if (kind === 'json') return 'workload';
  return kind === null || kind === 'header' || kind === 'data' || kind === 'text' ? 'source' : kind;
}
