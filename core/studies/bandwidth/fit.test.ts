import { expect, test } from 'vitest';
import { fitSeries, rateAtSize } from './fit.ts';
import { DEFAULT_SIZES, notesOnFits } from './sweep.ts';

const timed = (nsOf: (bytes: number, place: number) => number, movedPerByte = 1) =>
  DEFAULT_SIZES.map((bytes, place) => {
    const medianNs = nsOf(movedPerByte * bytes, place);
    return { bytes, medianNs, bytesPerSecond: ((movedPerByte * bytes) / medianNs) * 1e9 };
  });
/** 10 µs, then 50 GB/s. */
const linkNs = (bytes: number) => 10_000 + bytes / 50;
const link = timed(linkNs);
const ofRates = (...gigabytes: number[]) => timed((bytes, place) => bytes / gigabytes[place]);

function expectTheLink(fit) {
  expect(fit.latencyNs).toBeCloseTo(10_000, 0);
  expect(fit.peakBytesPerSecond / 50e9).toBeCloseTo(1, 2);
  expect(fit.sustainedBytesPerSecond / 50e9).toBeCloseTo(1, 1);
  expect(fit.halfPeakBytes / 500_000).toBeCloseTo(1, 0);
}

test('the fit recovers the latency, the peak and the size that reaches half of it', () => {
  expectTheLink(fitSeries(link));
  expect(fitSeries(link)).toMatchObject({
    peakBytesPerSecond: link.at(-1)!.bytesPerSecond,
    strayBytes: [],
  });
  expect(fitSeries(timed(linkNs, 2))!.peakBytesPerSecond / 50e9).toBeCloseTo(1, 2);
});

test.each([1 / 10, 1 / 3, 3, 100])(
  'no one size decides, though it takes %d of its time',
  (factor) => {
    for (const odd of DEFAULT_SIZES) {
      const fit = fitSeries(timed((bytes) => linkNs(bytes) * (bytes === odd ? factor : 1)))!;
      expectTheLink(fit);
      expect(fit.strayBytes).toEqual([odd]);
    }
  },
);

test('a CPU’s curve, which rises in the caches and then falls, has both rates', () => {
  const fit = fitSeries(
    ofRates(9, 14, 22, 30, 35, 32, 39, 40, 26, 22, 22, 23, 22, 24, 15, 10, 8.4, 8.3, 3.6),
  )!;
  expect(fit.peakBytesPerSecond / 1e9).toBeCloseTo(40);
  expect(fit.sustainedBytesPerSecond! / 1e9).toBeCloseTo(8.3);
  // 1 KiB takes 114 ns, of which its bytes at 40 GB/s take 26.
  expect(fit.latencyNs! / 88).toBeCloseTo(1, 0);
});

test('two fast sizes are no strays: the peak is theirs', () => {
  const points = timed((bytes, place) => linkNs(bytes) / (place === 12 || place === 13 ? 3 : 1));
  expect(fitSeries(points)!.peakBytesPerSecond).toBe(points[13].bytesPerSecond);
});

test('a curve that no line describes keeps its measured rates only, and that is said', () => {
  const points = timed((bytes, place) => linkNs(bytes) * (place % 2 ? 4 : 1));
  const fit = fitSeries(points);
  expect(fit).toMatchObject({
    peakBytesPerSecond: points[18].bytesPerSecond,
    latencyNs: null,
    halfPeakBytes: null,
  });
  expect(notesOnFits([{ direction: 'to-host', memory: 'pinned', fit }])).toEqual([
    expect.stringMatching(/no line describes the curve: To host, pinned/),
  ]);
});

test('a short sweep claims nothing beyond its sizes', () => {
  const unknown = { sustainedBytesPerSecond: null, halfPeakBytes: null };
  expect(fitSeries(link.slice(0, 5))).toMatchObject({
    ...unknown,
    peakBytesPerSecond: link[4].bytesPerSecond,
  });
  expect(fitSeries(link.slice(0, 2))).toMatchObject({ ...unknown, latencyNs: null });
  expect(fitSeries(link.slice(-4))!.latencyNs).toBeNull();
  expect(fitSeries([])).toBeNull();
});

test('the curve is read between its points, and not below its first', () => {
  expect(rateAtSize(link, 3000)! / ((3000 / 10_060) * 1e9)).toBeCloseTo(1, 2);
  expect(rateAtSize(link, 100)).toBeNull();
});
