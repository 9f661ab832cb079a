export interface Measured {
  bytes: number;
  bytesPerSecond: number;
  medianNs: number;
}

/** The line `time = latency + bytes / peak`. */
export interface Fit {
  latencyNs: number;
  peakBytesPerSecond: number;
  /** Where the measured curve first reaches half of the peak; null if the sweep does not cross it. */
  halfPeakBytes: number | null;
}

const LEAST_POINTS = 3;

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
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

/**
 * `points` are smallest first. The slope is by least squares, which the largest sizes decide, so
 * the peak is the sustained rate and not a cache's. The latency comes from the smallest sizes,
 * because the intercept of that same fit would drown in the noise of the large ones.
 */
export function fitSeries(points: readonly Measured[]): Fit | null {
  if (points.length < LEAST_POINTS) return null;
  // Both directions at once move twice their size, and the rate knows that.
  const moved = points.map(({ bytesPerSecond, medianNs }) => (bytesPerSecond * medianNs) / 1e9);
  const times = points.map(({ medianNs }) => medianNs);
  const [meanMoved, meanTime] = [mean(moved), mean(times)];
  const nsPerByte =
    mean(moved.map((bytes, i) => (bytes - meanMoved) * (times[i] - meanTime))) /
    mean(moved.map((bytes) => (bytes - meanMoved) ** 2));
  if (!(nsPerByte > 0)) return null;

  const smallest = times.slice(0, Math.ceil(points.length / 6));
  // Small sizes may fit in a cache, and then move faster than the sustained rate.
  const leastNsPerByte = Math.min(nsPerByte, ...times.map((ns, i) => ns / moved[i]));
  const latencyNs = Math.max(0, mean(smallest.map((ns, i) => ns - moved[i] * leastNsPerByte)));
  const peakBytesPerSecond = 1e9 / nsPerByte;
  return {
    latencyNs,
    peakBytesPerSecond,
    halfPeakBytes: sizeReaching(peakBytesPerSecond / 2, points),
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
