import { extent } from 'd3';

export type Interval = [low: number, high: number];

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

/** The chance that of two equal things, measured `count` times each, one has all the shorter times. */
function chanceOfSeparation(count: number): number {
  let chance = 2;
  for (let taken = 1; taken <= count; taken++) chance *= taken / (count + taken);
  return chance;
}

/** The fewest samples of each that give an interval at this risk. */
export function fewestSamples(risk: number): number {
  let count = 1;
  while (chanceOfSeparation(count) > risk) count++;
  return count;
}

/** From the least to the greatest ratio of any sample to any of the base. */
export function extremeRatios(samples: number[], base: number[]): Interval {
  const [shortest = NaN, longest = NaN] = extent(samples);
  const [baseShortest = NaN, baseLongest = NaN] = extent(base);
  return [shortest / baseLongest, longest / baseShortest];
}

/** Samples pair up round by round. Of two unequal lists, the longer is thinned evenly. */
function pairsOf(samples: number[], base: number[]): [number, number][] {
  const count = Math.min(samples.length, base.length);
  const pick = (list: number[], index: number) => list[Math.floor((index * list.length) / count)];
  return Array.from({ length: count }, (_, index) => [pick(samples, index), pick(base, index)]);
}

/**
 * An interval that misses the true ratio with no more than this risk, or null if there are too few
 * samples. Timings have long tails and often two speeds, so it rests on ranks alone: those of the
 * rounds' ratios, or with fewer rounds than that takes, those of all the samples together.
 */
export function ratioInterval(samples: number[], base: number[], risk: number): Interval | null {
  const pairs = pairsOf(samples, base).filter((pair) => pair.every((ns) => ns > 0));
  const rank = signTestRank(pairs.length, risk);
  if (rank > 0) {
    const ratios = Float64Array.from(pairs, ([ns, baseNs]) => ns / baseNs).sort();
    return [ratios[rank - 1], ratios[pairs.length - rank]];
  }
  if (pairs.length < fewestSamples(risk)) return null;
  return extremeRatios(
    pairs.map(([ns]) => ns),
    pairs.map(([, baseNs]) => baseNs),
  );
}
