import { deviation, mean } from 'd3';

export type Interval = [low: number, high: number];

/** The chance that Student's t with whole `degrees` of freedom lies within ±t. */
function studentWithin(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const odd = degrees % 2;
  let sum = 0;
  for (let power = odd, term = Math.cos(angle) ** odd; power < degrees; power += 2) {
    sum += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
}

/** The ±t outside which the share `risk` of Student's distribution lies. */
export function studentLimit(risk: number, degrees: number): number {
  let [low, high] = [0, 1e9];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (studentWithin(middle, degrees) < 1 - risk) low = middle;
    else high = middle;
  }
  return high;
}

/**
 * The largest k for which the true median lies outside the k-th smallest and the k-th largest of
 * `count` samples with no more than this risk; 0 where even the extremes are too risky.
 */
export function signTestRank(count: number, risk: number): number {
  // In logarithms, since 2^-count underflows from 1,075 samples on.
  let logChance = -count * Math.LN2;
  let tail = 0;
  for (let rank = 0; ; rank++) {
    tail += Math.exp(logChance);
    if (2 * tail > risk) return rank;
    logChance += Math.log((count - rank) / (rank + 1));
  }
}

/**
 * An interval that misses the true median of the ratios with no more than this risk. Timings have
 * long tails, so it is taken from ranks, which assume no distribution. Too few rounds for that (five
 * or fewer at a risk of 5%) get Student's interval on the logarithms.
 */
export function medianRatioInterval(ratios: number[], risk: number): Interval | null {
  const count = ratios.length;
  if (count < 2) return null;
  const rank = signTestRank(count, risk);
  if (rank > 0) {
    const sorted = Float64Array.from(ratios).sort();
    return [sorted[rank - 1], sorted[count - rank]];
  }
  const logs = ratios.map(Math.log);
  const centre = mean(logs) ?? 0;
  const reach = (studentLimit(risk, count - 1) * (deviation(logs) ?? 0)) / Math.sqrt(count);
  return [Math.exp(centre - reach), Math.min(Math.exp(centre + reach), Number.MAX_VALUE)];
}
