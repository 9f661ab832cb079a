import { expect, test } from 'vitest';
import { joinMemoryText, kindOfContents, splitMemoryText } from './memory-text.ts';

test.each([
  ['4M:random', { size: '4M', contents: 'random' }, 'random'],
  ['100', { size: '100', contents: '' }, 'zeros'],
  [':ones', { size: '', contents: 'ones' }, 'ones'],
  ['8:random(-1,1,7)', { size: '8', contents: 'random(-1,1,7)' }, 'range'],
  ['4:[{"x":1}]', { size: '4', contents: '[{"x":1}]' }, 'list'],
  ['@C:\\data\\a.npy', { size: '', contents: '@C:\\data\\a.npy' }, 'file'],
  ['null', { size: 'null' }, 'null'],
  ['@/a.npz:a', { contents: '@/a.npz:a', order: '' }, 'file'],
  ['@/a.png:r', { contents: '@/a.png', order: 'r' }, 'file'],
  ['64x48:iota:rg:float', { size: '64x48', order: 'rg', channelType: 'float' }, 'iota'],
])('%s comes apart and goes together again', (text, parts, kind) => {
  const split = splitMemoryText(text, true);
  expect(split).toMatchObject(parts);
  expect(kindOfContents(split)).toBe(kind);
  expect(joinMemoryText(split)).toBe(text);
});

test('a file replaces the size that was typed', () => {
  expect(joinMemoryText({ ...splitMemoryText('64:ones', false), contents: '@/a.raw' })).toBe(
    '@/a.raw',
  );
});

test('a buffer has no channel order, and its size may be a whole argument', () => {
  const parts = splitMemoryText('64:r', false);
  expect(parts).toMatchObject({ contents: 'r', order: '' });
  for (const size of ['null', '[1,2]', 'int:8:ones'])
    expect(joinMemoryText({ ...parts, size })).toBe(size);
});
