import { deviation, mean, sum } from 'd3';

/** Pearson's. */
export function correlation(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const [xs, ys] = [Array.from(a), Array.from(b)];
  const [meanX, meanY] = [mean(xs)!, mean(ys)!];
  const covariance = sum(xs, (x, i) => (x - meanX) * (ys[i] - meanY)) / (xs.length - 1);
  return covariance / (deviation(xs)! * deviation(ys)!);
}
