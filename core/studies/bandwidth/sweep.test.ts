import { expect, test } from 'vitest';
import { fitSeries, rateAtSize } from './fit.ts';
import { DEFAULT_SIZES, parseSweep, sweepToText, type Sweep } from './sweep.ts';

/** 10 µs, then 50 GB/s. */
function link(movedPerByte = 1) {
  return DEFAULT_SIZES.map((bytes) => {
    const medianNs = 10_000 + (movedPerByte * bytes) / 50;
    return { bytes, medianNs, bytesPerSecond: ((movedPerByte * bytes) / medianNs) * 1e9 };
  });
}

test('the fit recovers the latency, the peak and the size that reaches half of it', () => {
  const { latencyNs, peakBytesPerSecond, halfPeakBytes } = fitSeries(link())!;
  expect(latencyNs).toBeCloseTo(10_000, 0);
  expect(peakBytesPerSecond / 50e9).toBeCloseTo(1, 6);
  expect(halfPeakBytes! / 500_000).toBeCloseTo(1, 1);
  expect(fitSeries(link(2))!.peakBytesPerSecond / 50e9).toBeCloseTo(1, 6);
});

test('noise at the largest size does not reach the latency', () => {
  const points = link();
  const last = points.at(-1)!;
  [last.medianNs, last.bytesPerSecond] = [last.medianNs * 1.1, last.bytesPerSecond / 1.1];
  expect(fitSeries(points)!.latencyNs / 10_000).toBeCloseTo(1, 2);
});

test('a cache that beats the sustained rate does not cancel the latency', () => {
  const points = DEFAULT_SIZES.map((bytes) => {
    const medianNs = 50 + bytes / (bytes <= 2 ** 20 ? 50 : 10);
    return { bytes, medianNs, bytesPerSecond: (bytes / medianNs) * 1e9 };
  });
  expect(fitSeries(points)!.latencyNs).toBeCloseTo(50, 0);
});

test('too few sizes give no fit, and sizes that stop short of half the peak give no such size', () => {
  expect(fitSeries(link().slice(0, 2))).toBeNull();
  expect(fitSeries(link().slice(0, 5))!.halfPeakBytes).toBeNull();
});

test('the curve is read between its points, and not below its first', () => {
  expect(rateAtSize(link(), 3000)! / ((3000 / 10_060) * 1e9)).toBeCloseTo(1, 2);
  expect(rateAtSize(link(), 100)).toBeNull();
});

const figures = {
  lowBytesPerSecond: null,
  highBytesPerSecond: null,
  samples: 7,
  medianNs: 5,
  bytes: 1024,
};
const sweep: Sweep = {
  device: { name: 'd', platform: 'p', driver: '1', timing: 'device' },
  measuredAt: '2026-01-01T00:00:00.000Z',
  notes: [],
  points: [
    { direction: 'to-host', memory: 'mapped', bytesPerSecond: null, zeroCopy: true, ...figures },
    { direction: 'both', memory: 'pinned', bytesPerSecond: 4e9, zeroCopy: false, ...figures },
  ],
};

test('a saved sweep opens unchanged, and its points hold only the three plain directions', () => {
  const text = sweepToText(sweep);
  expect(parseSweep(text)).toEqual(sweep);
  expect(JSON.parse(text).points).toHaveLength(1);
});

test.each([
  ['{', 'not JSON'],
  ['{"format":"clscope-trace","version":1}', '"format"'],
  [sweepToText(sweep).replace('"version": 1', '"version": 2'), 'newer'],
  [sweepToText(sweep).replace('1024', '-1'), 'points.0.bytes'],
])('another file is refused with the reason', (text, reason) => {
  expect(() => parseSweep(text)).toThrow(reason);
});
