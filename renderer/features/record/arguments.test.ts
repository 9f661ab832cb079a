import { expect, test } from 'vitest';
import { splitArguments } from './arguments.ts';

test.each([
  ['', []],
  ['  -n 5 ', ['-n', '5']],
  [`"a b" 'c "d"' e\\ f ""`, ['a b', 'c "d"', 'e f', '']],
  ['--name="x \\"y\\""z', ['--name=x "y"z']],
  ['~/a ~ "~/b" a~ ~x', ['/my home/a', '/my home', '~/b', 'a~', '~x']],
  ['$HOME *.cl > #1', ['$HOME', '*.cl', '>', '#1']],
  ['C:\\data\\in.bin', ['C:\\data\\in.bin']],
])('%s', (text, words) => {
  expect(splitArguments(text, '/my home')).toEqual(words);
});

test('an open quote is an error', () => {
  expect(() => splitArguments('a "b', '')).toThrow('never closed');
});
