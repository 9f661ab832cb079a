import { inputError } from '#core/base/errors.ts';

const PIECE = /\s+|'([^']*)'|"((?:\\.|[^"\\])*)"|\\([\s'"\\])|([^\s'"])|(.)/gs;

/**
 * Splits at spaces, minding quotes. No shell runs, so `$HOME`, `*`, `#` and `>` stay as typed, and
 * so does a backslash that escapes nothing, as in a Windows path. Only a leading `~` is replaced.
 */
export function splitArguments(text: string, home: string): string[] {
  const words: string[] = [];
  let word: string | null = null;
  for (const match of text.matchAll(PIECE)) {
    const [, single, double, escaped, plain, stray] = match as (string | undefined)[];
    if (stray) throw inputError(`A quote (${stray}) is never closed.`);
    const isHome: boolean =
      word === null && /^~($|[\s/])/.test(text.slice(match.index, match.index + 2));
    const piece: string | undefined = isHome
      ? home
      : (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain);
    if (piece === undefined && word !== null) words.push(word);
    word = piece === undefined ? null : (word ?? '') + piece;
  }
  return word === null ? words : [...words, word];
}
