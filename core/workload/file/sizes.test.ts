import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClscopeError } from '../../base/errors.ts';
import { Scope } from './scope.ts';
import { parseRange, parseSize } from './sizes.ts';

test.each([
  ['1000', [1000]],
  ['1e6', [1_000_000]],
  ['4M', [4 * 2 ** 20]],
  ['1.5k', [1536]],
  ['2 GiB', [2 ** 31]],
  ['1024x768', [1024, 768]],
  ['1024,768', [1024, 768]],
  [' 1024 × 768 ', [1024, 768]],
  ['4Kx2Kx3', [4096, 2048, 3]],
])('%s is the range %j', (text, sizes) => {
  expect(parseRange(text)).toEqual(sizes);
});

test.each([
  ['1,000,000', /ambiguous/],
  ['1,024', /ambiguous/],
  ['1.000', /ambiguous/],
  ['0x100', /at least 1|not a size/],
  ['2.5', /not a whole number/],
  ['0', /at least 1/],
  ['-4', /not a size/],
  ['1e30', /too large/],
  ['8x', /lacks a size/],
  ['1,2,3,4', /at most 3/],
])('%s is refused', (text, message) => {
  expect(() => parseRange(text)).toThrow(message);
});

test('a count may be a product', () => {
  expect(parseSize('1920x1080')).toBe(2_073_600);
});

test.each([
  ['2 + 3 * 4', 14],
  ['(2 + 3) * 4', 20],
  ['10 - 4 - 3', 3],
  ['4M / 1K', 4096],
  ['-n % 4', -2],
  ['n > 5 && !0 ? 1 : 2', 1],
  ['0 ? 1 : 0 ? 2 : 3', 3],
  ['roundUp(1000, 16)', 1008],
  ['max(floor(n / 4), pow(2, 0))', 2],
  ['1e-3', 0.001],
])('%s is %d', (text, value) => {
  const scope = new Scope();
  scope.define('n', 10);
  expect(scope.number(text)).toBe(value);
});

test('any text gives sizes, a number or a clear error', () => {
  const piece = fc.constantFrom(
    ...'0 1 9 . e K M x , - + * / % ( ) ? : ! < n min constructor é'.split(' '),
    ' ',
  );
  const scope = new Scope();
  scope.define('n', 3);
  const isSize = (size: number) => Number.isSafeInteger(size) && size > 0;
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 12 }), (text) => {
      for (const isSound of [
        () => isSize(parseSize(text)),
        () => parseRange(text).every(isSize),
        () => Number.isFinite(scope.number(text)),
      ]) {
        try {
          if (!isSound()) return false;
        } catch (error) {
          if (!(error instanceof ClscopeError)) throw error;
        }
      }
      return true;
    }),
    { seed: 1, numRuns: 5000 },
  );
});
