/** What can be read off PTX, NVIDIA's assembly, whether it was made from CUDA or from OpenCL C. */
import { normalize } from 'node:path';
import type { SourceFile } from '#core/workload/program/model.ts';

export interface Entry {
  symbol: string;
  /** The size of each parameter. */
  parameters: number[];
  /** From its name to its body: the parameters, and directives such as `.maxntid`. */
  head: string;
  body: string;
  /** Where its head and its body begin in the text. The body is without its braces. */
  headAt: number;
  bodyAt: number;
}

/** For each of the user's files that the compiler names, by `keyOfFile`, its real path. */
export type UserFiles = Map<string, string>;

/** Nested blocks are indented, but for those of calls and of inline assembly, so braces are counted. */
function endOfBlock(text: string, open: number): number {
  const braces = /[{}]|\/\/.*/g;
  braces.lastIndex = open;
  for (let depth = 0, match; (match = braces.exec(text));) {
    if (match[0] === '{') depth++;
    else if (match[0] === '}' && --depth === 0) return match.index;
  }
  return text.length;
}

export function entriesOf(ptx: string): Entry[] {
  return Array.from(ptx.matchAll(/\.entry\s+([\w$]+)(\s*\([^)]*\)[^{;]*)\{/g), (match) => {
    const [whole, symbol, head] = match;
    const bodyAt = match.index + whole.length;
    const parameters = Array.from(
      head.matchAll(/\.param\b[^,)]*?\.[a-z](\d+)\s[^,)[]*(?:\[(\d+)\])?/g),
      ([, bits, count = 1]) => (Number(bits) / 8) * Number(count),
    );
    const body = ptx.slice(bodyAt, endOfBlock(ptx, bodyAt - 1));
    return { symbol, parameters, head, body, headAt: bodyAt - 1 - head.length, bodyAt };
  });
}

/** The sizes after a directive of an entry's head, such as `reqntid`. */
export function sizesAfter({ head }: Entry, directive: string): number[] | null {
  const sizes = new RegExp(String.raw`\.${directive}\s+([\d, ]+)`).exec(head)?.[1];
  return sizes ? sizes.split(',').map(Number) : null;
}

/** The bodies of the functions that are no kernels, by their symbols. */
export function functionsOf(ptx: string): Map<string, string> {
  return new Map(
    Array.from(ptx.matchAll(/\.func\s*(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{/g), (match) => {
      const open = match.index + match[0].length - 1;
      return [match[1], ptx.slice(open, endOfBlock(ptx, open))];
    }),
  );
}

/** Every word of the kernel, and of the functions that it may call. Through a pointer, that is any. */
export function wordsReachedBy({ body }: Entry, functions: Map<string, string>): Set<string> {
  const wordsOf = (text = ''): string[] => text.match(/[%.]?[\w$]+/g) ?? [];
  const words = new Set(wordsOf(body));
  for (const word of words) {
    const next = word === '.callprototype' ? functions.keys() : wordsOf(functions.get(word));
    for (const each of next) words.add(each);
  }
  return words;
}

export const instanceHolder = (index: number): string => `clscope_instance_${index}`;

export function symbolOfInstance(ptx: string, index: number): string | undefined {
  return new RegExp(String.raw`\b${instanceHolder(index)} = ([\w$]+)`).exec(ptx)?.[1];
}

/** Tools put their working folder before the names that `#line` gave. */
export const keyOfFile = (path: string): string => normalize(path).replace(/^.*\/(?=<\d+>)/, '');

/** By their numbers in `.loc` lines. */
export function filesOf(ptx: string): Map<number, string> {
  const lines = ptx.matchAll(/^\s*\.file\s+(\d+)\s+"(.*?)"/gm);
  return new Map(Array.from(lines, ([, number, path]) => [Number(number), keyOfFile(path)]));
}

export function userFilesOf(
  ptx: string,
  own: SourceFile[],
  restorePaths: (text: string) => string,
): UserFiles {
  const keys = Array.from(ptx.matchAll(/^\s*\.file\s+\d+\s+"(.*?)"/gm), ([, path]) =>
    keyOfFile(path),
  );
  const named = keys.map((key) => [key, normalize(restorePaths(key))] as const);
  return new Map(named.filter(([, real]) => own.some(({ path }) => path === real)));
}
