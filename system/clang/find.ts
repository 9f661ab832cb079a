import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Failure } from '#core/base/errors.ts';

export interface Clang {
  path: string;
  version: number;
}

/** Earlier ones lack what reads OpenCL C 3.0 and its built-ins. */
const OLDEST = 14;

export const NO_CLANG = {
  kind: 'unsupported',
  message: `Explaining a kernel needs clang ${OLDEST} or later on this computer, and none was found.`,
  hint: 'Install it (on Debian and Ubuntu: sudo apt install clang), or set CLSCOPE_CLANG to its path.',
} as const satisfies Failure;

function clangsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => /^clang(-\d+)?(\.exe)?$/.test(name))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function versionOf(path: string): number {
  try {
    return parseInt(execFileSync(path, ['-dumpversion'], { encoding: 'utf8', stdio: 'pipe' }));
  } catch {
    return 0;
  }
}

let found: Clang | null = null;

/** The one that CLSCOPE_CLANG names, or else the first on the path that is new enough. */
export function findClang(): Clang | null {
  const { CLSCOPE_CLANG: named, PATH = '' } = process.env;
  if (found && (!named || named === found.path)) return found;
  for (const path of named ? [named] : PATH.split(delimiter).flatMap(clangsIn)) {
    const version = versionOf(path);
    if (version >= OLDEST) return (found = { path, version });
  }
  return null;
}
