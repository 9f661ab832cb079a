/** Chooses what to try next in a space that is too large to try whole. */
import { greatest, randomLcg } from 'd3';
import { growForest } from './forest.ts';

/** For each dimension of a space, the place of one of its values. */
export type Point = readonly number[];

export interface SearchSpace {
  /** How many values each dimension has. */
  sizes: readonly number[];
  /** Those that are allowed, or a random part of them where they are too many to list. */
  points: readonly Point[];
  allows(point: Point): boolean;
  /** Numbers on which its time may depend. */
  featuresOf(point: Point): readonly number[];
}

export interface Observation {
  point: Point;
  /** Null if it was wrong or did not run, and undefined while it is being tried. */
  ns: number | null | undefined;
}

/** Tried at random, before there is anything to learn from. */
const FIRST_TRIALS = 10;
/** The candidates of a step: this many at random, and the neighbours of the fastest few. */
const DRAWN = 300;
const LEADERS = 5;
const DIAGONALS = 30;
/** The fastest this many are always learnt from, and about as many of the rest. It keeps a step short. */
const KEPT_EXAMPLES = 200;

export const keyOf = (point: Point): string => point.join();

/**
 * Those that differ from it in one dimension, and some that are a step away in two: a larger tile
 * often pays only with more work for each item.
 */
function neighboursOf(point: Point, { sizes }: SearchSpace, random: () => number): Point[] {
  const straight = sizes.flatMap((size, dimension) =>
    Array.from({ length: size }, (_, place) => point.with(dimension, place)),
  );
  function step(from: Point): Point {
    const dimension = Math.floor(random() * sizes.length);
    const place = from[dimension] + (random() < 0.5 ? -1 : 1);
    return place >= 0 && place < sizes[dimension] ? from.with(dimension, place) : from;
  }
  return [...straight, ...Array.from({ length: DIAGONALS }, () => step(step(point)))];
}

/**
 * The untried point that a model of the observations finds most promising. It depends on its
 * arguments alone, so a search that is started again with what it had goes on as it would have.
 */
export function nextPoint(
  space: SearchSpace,
  observations: readonly Observation[],
  seed = 0,
): Point | undefined {
  const { points } = space;
  const random = randomLcg(Math.imul(seed * 65_537 + observations.length + 1, 0x9e3779b1) >>> 0);
  const tried = new Set(observations.map(({ point }) => keyOf(point)));
  const isNew = (point: Point) => !tried.has(keyOf(point));
  const draw = () => points[Math.floor(random() * points.length)];
  const drawn = Array.from({ length: DRAWN }, draw).filter(isNew);
  // Speed, not time, is modelled: how slow the slow ones are does not matter, and a failure is 0.
  const ranked = observations
    .flatMap(({ point, ns }) =>
      ns === undefined ? [] : { point, speed: ns === null ? 0 : 1 / Math.max(1, ns) },
    )
    .sort((a, b) => b.speed - a.speed);
  const leaders = ranked.slice(0, LEADERS).filter(({ speed }) => speed > 0);
  if (ranked.length < FIRST_TRIALS || leaders.length === 0)
    return drawn.at(0) ?? points.find(isNew);

  const near = leaders
    .flatMap(({ point }) => neighboursOf(point, space, random))
    .filter((point) => isNew(point) && space.allows(point));
  const shareOfRest = KEPT_EXAMPLES / (ranked.length - KEPT_EXAMPLES);
  const examples = ranked
    .filter((_, rank) => rank < KEPT_EXAMPLES || random() < shareOfRest)
    .map(({ point, speed }) => ({
      features: space.featuresOf(point),
      value: speed / leaders[0].speed,
    }));
  const guess = growForest(examples, random);
  // Mostly small, which refines the best, and now and then large, which tries the unknown.
  const boldness = -Math.log(1 - random());
  const promiseOf = (point: Point): number => {
    const { mean, spread } = guess(space.featuresOf(point));
    return mean + boldness * spread;
  };
  return greatest([...near, ...drawn], promiseOf) ?? points.find(isNew);
}
