/** What the user asks a tuning to try, from the text of the command line or the form. */
import { inputError } from '../../base/errors.ts';
import { splitOutsideParentheses } from '../../workload/file/expression-syntax.ts';
import { defineName, defineValue, flag } from './model.ts';

export type Lists = Record<string, string[]>;

/** Each of `lists` reads `NAME=A,B,...`. */
export function parseLists(lists: readonly string[], what: 'macro' | 'parameter'): Lists {
  const isValue = (value: string) =>
    what === 'macro' ? defineValue.safeParse(value).success : value !== '';
  const entries = lists.map((list): [string, string[]] => {
    const [, name = '', values = ''] = /^(?:-D\s*)?([^=]*?)\s*=(.*)$/.exec(list.trim()) ?? [];
    const distinct = [...new Set(splitOutsideParentheses(values, ','))];
    if (!defineName.safeParse(name).success || !distinct.every(isValue)) {
      throw inputError(
        `"${list}" is not a list of values for a ${what}.`,
        'Write NAME=A,B,... such as TILE=8,16,32, with no spaces or quotes in a value.',
      );
    }
    return [name, distinct];
  });
  const twice = entries.find(
    ([name], index) => entries.findIndex(([other]) => other === name) < index,
  );
  if (twice)
    throw inputError(`The ${what} ${twice[0]} is given twice.`, 'Put all its values in one list.');
  return Object.fromEntries(entries);
}

export function parseFlags(texts: readonly string[]): string[] {
  const flags = texts.map((text) => text.trim().replace(/\s+/g, ' '));
  const bad = flags.find((text) => !flag.safeParse(text).success);
  if (bad === undefined) return [...new Set(flags)];
  throw inputError(
    `"${bad}" is not a build option.`,
    'An option starts with a dash, as -cl-fast-relaxed-math does.',
  );
}
