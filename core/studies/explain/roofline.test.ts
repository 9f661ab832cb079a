import { expect, test } from 'vitest';
import { describeBound, isNearBound, rooflineOf, type Peaks } from './roofline.ts';

const H200: Peaks = {
  measuredAt: '2026-12-01T00:00:00Z',
  flopsPerSecond: { float: 65.1e12, double: 32e12 },
  bytesPerSecond: 4.29e12,
  launchNs: 1500,
  disturbed: false,
};
const MIB = 1024 ** 2;
const work = (durationNs: number, leastBytes: number, float = 0, double = 0) => ({
  durationNs,
  flops: { half: 0, float, double },
  leastBytes,
  countedBytes: 4.5 * leastBytes,
});

test('a transpose is held against the bytes that must move, not those that it asks for', () => {
  const placed = rooflineOf(work(17_200, 8 * MIB), H200);
  expect(describeBound(placed)).toBe('memory-bound, at 11% of the device’s 4.29 TB/s');
  expect(placed.flopsPerByte).toBe(0);
  expect(placed.countedBytesPerSecond).toBeCloseTo(4.5 * placed.bytesPerSecond!, -3);
  expect(isNearBound(placed)).toBe(false);
});

test('a matrix product is bound by arithmetic, at the peak of its own precisions', () => {
  const single = rooflineOf(work(474_000, 12 * MIB, 2 ** 31), H200);
  expect(describeBound(single)).toBe('arithmetic-bound, at 7% of the device’s 65.1 TFLOP/s');
  const mixed = rooflineOf(work(474_000, 12 * MIB, 2 ** 30, 2 ** 30), H200);
  expect(mixed.peakFlopsPerSecond! / 1e12).toBeCloseTo(2 / (1 / 65.1 + 1 / 32));
});

test('the launch’s own cost does not count against a kernel', () => {
  expect(isNearBound(rooflineOf(work(4800, 8 * MIB), H200))).toBe(true);
  const tiny = rooflineOf(work(1600, 4096), H200);
  expect([tiny.bound, isNearBound(tiny)]).toEqual(['launch', false]);
});

test('a kernel is not called near a bound that it passes, or that a busy device gave', () => {
  const cached = rooflineOf(work(3900, 32 * MIB), H200);
  expect(describeBound(cached)).toMatch(/2\.0 times .* stay in a cache/);
  expect(isNearBound(cached)).toBe(false);
  expect(isNearBound(rooflineOf(work(4800, 8 * MIB), { ...H200, disturbed: true }))).toBe(false);
});

test('without peaks or traffic, what is undefined is null', () => {
  expect(rooflineOf(work(1000, 0, 5000), null)).toMatchObject({
    flopsPerSecond: 5e9,
    flopsPerByte: null,
    peakBytesPerSecond: null,
    bound: null,
  });
});
