import { expect, test } from 'vitest';
import { makeTrace } from '#core/trace/testing/make-trace.ts';
import { countedRates } from './counted-rates.ts';

test('a rate is of the launch that was counted, not of later ones of its name', () => {
  const launch = (start, ns, size) => ({ name: 'k', start, end: start + ns, global: [size] });
  const trace = makeTrace({
    commands: [launch(0, 100, 64), launch(100, 1, 1), launch(200, 300, 64), launch(500, 1, 1)],
  });
  const counted = { step: 'k', global: [64], durationNs: 7, flops: 400, leastBytes: 200 };
  const [rate] = countedRates(trace, [0, 2], [counted]).values();
  expect(rate.flopsPerSecond).toBeCloseTo(2e9, 0);
  expect(rate.bytesPerSecond).toBeCloseTo(1e9, 0);
  expect(countedRates(trace, [0, 2], [{ ...counted, global: [128] }]).size).toBe(0);
});
