import { inputError } from '#core/base/errors.ts';

const PIECE = /\s+|'([^']*)'|"((?:\\.|[^"\\])*)"|\\([\s'"\\])|([^\s'"])|(.)/gs;

/**
 * Splits at spaces, minding quotes. No shell runs, so `$HOME`, `*`, `#` and `>` stay as typed, and
 * so does a backslash that escapes nothing, as in a Windows path.
 */
export function splitArguments(text: string): string[] {
  const words: string[] = [];
  let word: string | null = null;
  for (const match of text.matchAll(PIECE)) {
    const [, single, double, escaped, plain, stray] = match as (string | undefined)[];
    if (stray) throw inputError(`A quote (${stray}) is never closed.`);
    const piece = single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain;
    if (piece === undefined && word !== null) words.push(word);
    word = piece === undefined ? null : (word ?? '') + piece;
  }
  return word === null ? words : [...words, word];
}
