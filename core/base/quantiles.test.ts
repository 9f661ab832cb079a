import { quantileSorted } from 'd3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { median, quantile } from './quantiles.ts';

test('a quantile is what sorting would give', () => {
  const values = fc.array(fc.nat(50), { minLength: 1, maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(values, fc.nat(100), (list, percent) => {
      const sorted = list.toSorted((a, b) => a - b);
      expect(quantile(list, percent / 100)).toBeCloseTo(quantileSorted(sorted, percent / 100)!, 9);
    }),
  );
});

test('values that rise and then fall, the worst for a middle pivot, have the right median', () => {
  const count = 200_001;
  expect(median(Array.from({ length: count }, (_, i) => Math.min(i, count - 1 - i)))).toBe(50_000);
});
