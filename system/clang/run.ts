import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ClscopeError } from '#core/base/errors.ts';
import { findClang, NO_CLANG } from './find.ts';

export interface ClangRun {
  succeeded: boolean;
  output: string;
  log: string;
}

/** Drivers accept much that a new clang takes for an error, so no warning counts. */
const ALWAYS = [
  '-x',
  'cl',
  '-fasm',
  '-Wno-everything',
  '-ferror-limit=0',
  '-fno-caret-diagnostics',
];

/** Runs clang on a text. `shorten` gets each piece of the output. */
export async function runClang(
  options: string[],
  text: string,
  signal?: AbortSignal,
  shorten = (piece: string): string => piece,
): Promise<ClangRun> {
  const clang = findClang();
  if (!clang) throw new ClscopeError(NO_CLANG);
  const child = spawn(clang.path, [...ALWAYS, ...options, '-'], { signal, windowsHide: true });
  const pieces: string[] = [];
  let log = '';
  child.stdout.setEncoding('utf8').on('data', (piece: string) => pieces.push(shorten(piece)));
  child.stderr.setEncoding('utf8').on('data', (piece: string) => (log += piece));
  // A write fails only where clang has ended, and its log tells why.
  child.stdin.on('error', () => undefined).end(text);
  await once(child, 'close');
  return { succeeded: child.exitCode === 0, output: pieces.join(''), log };
}
