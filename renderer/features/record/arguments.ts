import { inputError } from '#core/base/errors.ts';
import { LONGEST_SECONDS } from '#core/capture/recorder/part.ts';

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

/** `NAME=VALUE` words, as before a command in a shell. Undefined where there are none. */
export function variablesOf(text: string, home: string): Record<string, string> | undefined {
  const pairs = splitArguments(text, home).map((word): [string, string] => {
    const [, name, value] = /^([^=\s]+)=(.*)$/s.exec(word) ?? [];
    if (!name) throw inputError(`Write “${word}” as NAME=VALUE, with quotes around any spaces.`);
    return [name, value.replace(/(?<=^|:)~(?=$|[/:])/g, () => home)];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

export function secondsOf(text = ''): number | undefined {
  if (!text.trim()) return undefined;
  if (Number(text) >= 0 && Number(text) <= LONGEST_SECONDS) return Number(text);
  throw inputError('Give seconds, such as 2.5.');
}
