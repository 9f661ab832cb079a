/** Runs the search on a space whose every time is known, so that nothing needs a device. */
import { max, min, range } from 'd3';
import { keyOf, nextPoint, type Observation, type Point, type SearchSpace } from '../search.ts';

const NEAR_THE_BEST = 1.05;

function searchSpaceOf(points: Point[]): SearchSpace {
  const keys = new Set(points.map(keyOf));
  return {
    points,
    sizes: points[0].map((_, at) => 1 + (max(points, (point) => point[at]) ?? 0)),
    allows: (point) => keys.has(keyOf(point)),
    featuresOf: (point) => point,
  };
}

/**
 * With a tenth of the trials: the share of the seeds with which the search comes within 5% of the
 * best, and the exact chance that a random sample of that size does.
 */
export function chancesOn(
  measured: Observation[],
  seeds: number,
): { search: number; random: number } {
  const space = searchSpaceOf(measured.map(({ point }) => point));
  const times = new Map(measured.map(({ point, ns }) => [keyOf(point), ns]));
  const bestNs = min(measured, ({ ns }) => ns) ?? 0;
  const isGood = (ns: Observation['ns']) => (ns ?? Infinity) <= bestNs * NEAR_THE_BEST;
  const trials = Math.floor(measured.length / 10);
  function succeeds(seed: number): boolean {
    const tried: Observation[] = [];
    while (tried.length < trials && !isGood(tried.at(-1)?.ns)) {
      const point = nextPoint(space, tried, seed) ?? [];
      tried.push({ point, ns: times.get(keyOf(point)) });
    }
    return isGood(tried.at(-1)?.ns);
  }
  const poor = measured.filter(({ ns }) => !isGood(ns)).length;
  const miss = range(trials).reduce(
    (chance, drawn) => (chance * Math.max(0, poor - drawn)) / (measured.length - drawn),
    1,
  );
  return { search: range(seeds).filter(succeeds).length / seeds, random: 1 - miss };
}
