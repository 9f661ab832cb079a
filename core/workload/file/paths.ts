/** File paths as text, since core also runs in the window, which has no `node:path`. */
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

export type TargetKind = 'workload' | 'source' | 'spirv' | 'binary' | 'cuda';

export function kindOfTarget(path: string): TargetKind {
  if (/\.jsonc?$/i.test(path)) return 'workload';
  if (/\.spv$/i.test(path)) return 'spirv';
  if (/\.(bin|ptx|pocl)$/i.test(path)) return 'binary';
  if (/\.cuh?$/i.test(path)) return 'cuda';
  return 'source';
}
