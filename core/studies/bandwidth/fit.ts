import { least, range, sum } from 'd3';
import { median } from '../../base/quantiles.ts';

export interface Measured {
  bytes: number;
  bytesPerSecond: number;
  medianNs: number;
}

/** A curve in a few figures. The last three rest on a line, and are null where none describes it. */
export interface Fit {
  /** The highest rate that was measured, strays aside. */
  peakBytesPerSecond: number;
  /** The median rate of the largest sizes; null if the sweep has too few large ones. */
  sustainedBytesPerSecond: number | null;
  latencyNs: number | null;
  /** Where the measured curve first reaches half of the peak. */
  halfPeakBytes: number | null;
  /** The sizes that lie far off the line, and were left out. */
  strayBytes: number[] | null;
}

/** `time = latency + moved bytes × nsPerByte` */
interface Line {
  latencyNs: number;
  nsPerByte: number;
}

const LEAST_POINTS = 3;
/** A time that differs from the line's by more than this factor is a stray. */
const STRAY_FACTOR = 1.5;
const MOST_STRAY_SHARE = 1 / 5;
/** Lines are tried through pairs of at most this many points. */
const MOST_ANCHORS = 32;
/** Below this share of the smallest size's time, a latency cannot be told from noise. */
const LEAST_LATENCY_SHARE = 1 / 4;
/** A curve that ends below this share of the line's rate is still rising, and has no half peak yet. */
const LEVELLED_SHARE = 3 / 4;
const SUSTAINED = { sizes: 3, leastBytes: 16 * 2 ** 20 };

/** Both directions at once move twice their size, and the rate knows that. */
function movedBy({ bytesPerSecond, medianNs }: Measured): number {
  return (bytesPerSecond * medianNs) / 1e9;
}

function highestRate(points: readonly Measured[]): number {
  return points.reduce((highest, { bytesPerSecond }) => Math.max(highest, bytesPerSecond), 0);
}

/** As a logarithm, so that 1 KiB weighs as much as 256 MiB. */
function misfit({ latencyNs, nsPerByte }: Line, point: Measured): number {
  return Math.abs(Math.log(point.medianNs / (latencyNs + movedBy(point) * nsPerByte)));
}

function lineThrough(a: Measured, b: Measured): Line {
  const nsPerByte = (b.medianNs - a.medianNs) / (movedBy(b) - movedBy(a));
  return { nsPerByte, latencyNs: Math.max(0, a.medianNs - movedBy(a) * nsPerByte) };
}

/**
 * The line with the least sum of misfits, if it describes the points. Under least squares the
 * largest size would decide alone.
 */
function describe(points: readonly Measured[]): (Line & { strays: Measured[] }) | null {
  if (points.length < LEAST_POINTS) return null;
  const anchors = range(0, points.length, Math.ceil(points.length / MOST_ANCHORS)).map(
    (at) => points[at],
  );
  const lines = anchors
    .flatMap((a, at) => anchors.slice(at + 1).map((b) => lineThrough(a, b)))
    .filter(({ nsPerByte }) => nsPerByte > 0 && nsPerByte < Infinity);
  const line = least(lines, (each: Line) => sum(points, (point) => misfit(each, point)));
  if (!line) return null;
  const strays = points.filter((point) => misfit(line, point) > Math.log(STRAY_FACTOR));
  const highest = highestRate(points.filter((point) => !strays.includes(point)));
  // Several sizes that beat the rest are no accident, but a cache.
  const faster = strays.filter(({ bytesPerSecond }) => bytesPerSecond > highest);
  return strays.length <= points.length * MOST_STRAY_SHARE && faster.length <= 1
    ? { ...line, strays }
    : null;
}

/** Interpolates on log axes, where these curves are nearly straight. */
function between(at: number, [x0, x1]: number[], [y0, y1]: number[]): number {
  return y0 * (y1 / y0) ** (Math.log(at / x0) / Math.log(x1 / x0));
}

function sizeReaching(rate: number, points: readonly Measured[]): number | null {
  const above = points.findIndex(({ bytesPerSecond }) => bytesPerSecond >= rate);
  if (above < 1) return null;
  const [a, b] = [points[above - 1], points[above]];
  return Math.round(between(rate, [a.bytesPerSecond, b.bytesPerSecond], [a.bytes, b.bytes]));
}

function sustainedRate(points: readonly Measured[]): number | null {
  const large = points.filter(({ bytes }) => bytes >= SUSTAINED.leastBytes).slice(-SUSTAINED.sizes);
  return large.length < SUSTAINED.sizes
    ? null
    : median(large.map(({ bytesPerSecond }) => bytesPerSecond));
}

/** `points` are smallest first. */
export function fitSeries(points: readonly Measured[]): Fit | null {
  if (points.length === 0) return null;
  const highest = highestRate(points);
  // Where sizes outgrow a cache the curve falls again, and a line can describe only its rise.
  const rise = points.slice(0, points.findIndex((point) => point.bytesPerSecond === highest) + 1);
  const line = describe(points) ?? describe(rise);
  const kept = points.filter((point) => !line?.strays.includes(point));
  const peak = highestRate(kept);
  const showsLatency = line && line.latencyNs >= kept[0].medianNs * LEAST_LATENCY_SHARE;
  const hasLevelled = line && peak >= (1e9 / line.nsPerByte) * LEVELLED_SHARE;
  return {
    peakBytesPerSecond: peak,
    sustainedBytesPerSecond: sustainedRate(points),
    latencyNs: showsLatency ? Math.min(line.latencyNs, kept[0].medianNs) : null,
    halfPeakBytes: hasLevelled ? sizeReaching(peak / 2, kept) : null,
    strayBytes: line?.strays.map(({ bytes }) => bytes) ?? null,
  };
}

/** The measured curve at any size within it, and its last rate beyond. Null below its first size. */
export function rateAtSize(points: readonly Measured[], bytes: number): number | null {
  const above = points.findIndex((point) => point.bytes > bytes);
  if (above < 0) return points.at(-1)?.bytesPerSecond ?? null;
  if (above === 0) return null;
  const [a, b] = [points[above - 1], points[above]];
  return between(bytes, [a.bytes, b.bytes], [a.bytesPerSecond, b.bytesPerSecond]);
}
