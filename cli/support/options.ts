import { InvalidArgumentError, Option } from 'commander';

export function positiveInteger(text: string): number {
  const value = Number(text);
  if (!Number.isSafeInteger(value) || value < 1)
    throw new InvalidArgumentError('Give a whole number of 1 or more.');
  return value;
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!Number.isFinite(value) || value <= 0)
    throw new InvalidArgumentError('Give a number above 0.');
  return value;
}

/** The parser of an option that is given as NAME=VALUE, any number of times. */
export function collectPairs(
  text: string,
  pairs: Record<string, string> = {},
): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Give it as NAME=VALUE.');
  return { ...pairs, [text.slice(0, equals).trim()]: text.slice(equals + 1) };
}

export function deviceOption(): Option {
  return new Option(
    '--device <index|name>',
    'an index from `clscope devices`, or a part of a device’s or platform’s name (default: the first GPU)',
  );
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON value, and nothing else on stdout');
}

export function timeoutOption(): Option {
  return new Option('--timeout <seconds>', 'stop if it has not finished by then').argParser(
    positiveNumber,
  );
}

export function relativeError(text: string): number {
  if (text.trim() === '' || !(Number(text) >= 0))
    throw new InvalidArgumentError('Give a number such as 1e-5.');
  return Number(text);
}
