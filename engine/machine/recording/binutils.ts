/** Asks GNU binutils what lies at addresses of an executable or a library. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { normalize } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import type { StackFrame } from '#core/trace/host-model.ts';
import { firstFilesAt } from './first-files.ts';

const PATIENCE_MS = 120_000;
const MOST_OUTPUT_BYTES = 400 << 20;

const toolOptions = () => ({
  // With a server named, the tools would download the system's debug information.
  env: { ...process.env, LC_ALL: 'C', DEBUGINFOD_URLS: '' },
  timeout: PATIENCE_MS,
});

async function linesOf(tool: string, args: string[], input = ''): Promise<string[]> {
  const options = { ...toolOptions(), maxBuffer: MOST_OUTPUT_BYTES };
  const running = promisify(execFile)(tool, args, options);
  // A tool that refuses the file reads nothing, and its exit status tells.
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout.split('\n');
}

/** `ns::f(int) const [clone .isra.0]` is `ns::f`. */
export function shortName(symbol: string): string {
  const name = symbol.replace(/@.*| \[clone .*|\.(cold|constprop|isra|part|lto_priv)\b.*/, '');
  const close = /\)( const| volatile| &&?)*$/.exec(name)?.index ?? -1;
  for (let at = close, depth = 0; at > 0; at--) {
    depth += Number(name[at] === ')') - Number(name[at] === '(');
    if (depth === 0) return name.slice(0, at).endsWith('operator') ? name : name.slice(0, at);
  }
  return name;
}

/** For each offset that has debug information: its function, and then those inlined there. */
async function linesAt(module: string, offsets: number[]): Promise<Map<number, StackFrame[]>> {
  const input = offsets.map((offset) => `0x${offset.toString(16)}\n`).join('');
  const lines = await linesOf('addr2line', ['-a', '-f', '-i', '-C', '-e', module], input);
  const found = new Map<number, StackFrame[]>();
  for (let at = 0; lines[at];) {
    const offset = Number(lines[at++]);
    const frames: StackFrame[] = [];
    for (; lines[at] && !/^0x[\da-f]+$/.test(lines[at]); at += 2) {
      const [, file, line] = /^(.*):([1-9]\d*)( \(discriminator \d+\))?$/.exec(lines[at + 1]) ?? [];
      if (!file || file === '??') continue;
      const name = lines[at] !== '??' && { function: shortName(lines[at]) };
      frames.unshift({ ...name, file: normalize(file), line: Number(line), module });
    }
    for (const frame of frames.slice(1)) frame.inlined = true;
    if (frames.length > 0) found.set(offset, frames);
  }
  return found;
}

/** A line table's dump is some 30 times its size, so it is read only where it is needed. */
async function correctFiles(module: string, found: Map<number, StackFrame[]>): Promise<void> {
  if (found.size === 0) return;
  const [version] = await linesOf('addr2line', ['--version']);
  if (!/\b2\.4[0-2]\b/.test(version)) return;
  const readelf = spawn('readelf', ['--debug-dump=rawline', module], {
    ...toolOptions(),
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(readelf, 'spawn');
  const files = await firstFilesAt(createInterface(readelf.stdout), [...found.keys()]);
  for (const [offset, frames] of found) {
    const innermost = frames[frames.length - 1];
    innermost.file = files.get(offset) ?? innermost.file;
  }
}

/** addr2line names the nearest symbol below an address, which in a stripped library is a stranger. */
async function functionsAt(module: string, offsets: number[]): Promise<Map<number, string>> {
  const symbols = (...more: string[]): Promise<string[]> =>
    linesOf('nm', ['-C', '-S', '-n', '--defined-only', ...more, module]);
  const all = await symbols();
  const left = offsets.toSorted((a, b) => b - a);
  const found = new Map<number, string>();
  for (const line of all.length > 1 ? all : await symbols('-D')) {
    const [, start, size, name] = /^([\da-f]+) ([\da-f]+) [tTwWi] (.+)$/.exec(line) ?? [];
    if (!name) continue;
    const from = parseInt(start, 16);
    while (left.length > 0 && left[left.length - 1] < from + parseInt(size, 16)) {
      const offset = left.pop() ?? 0;
      if (offset >= from) found.set(offset, shortName(name));
    }
  }
  return found;
}

/** The frames at each offset, outermost first. */
export async function framesAt(
  module: string,
  offsets: number[],
): Promise<Map<number, StackFrame[]>> {
  const found = await linesAt(module, offsets);
  await correctFiles(module, found);
  const rest = offsets.filter((offset) => !found.has(offset));
  if (rest.length === 0) return found;
  for (const [offset, name] of await functionsAt(module, rest))
    found.set(offset, [{ function: name, module, offset }]);
  return found;
}
