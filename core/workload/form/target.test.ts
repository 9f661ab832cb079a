import { expect, test } from 'vitest';
import { parseRepeats } from './target.ts';

test('repeats are a whole number within the limit, or are refused in plain words', () => {
  expect([' ', ' 20 ', '1e3', '1K'].map((text) => parseRepeats(text))).toEqual([
    undefined,
    20,
    1000,
    1024,
  ]);
  for (const text of ['1e9', '10001', '0', '-1', '2.5', '1,000', 'Infinity'])
    expect(() => parseRepeats(text, 10_000)).toThrow('a whole number from 1 to 10,000');
});
