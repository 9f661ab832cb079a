/** Every combination of the dimensions' values that meets the restrictions. */
import { randomLcg, rank, shuffler, range } from 'd3';
import { inputError } from '../../base/errors.ts';
import { productOf } from '../../workload/file/sizes.ts';
import type { Dimension } from './dimensions.ts';
import type { Configuration } from './model.ts';
import type { Restrictions } from './restrictions.ts';
import type { Point, SearchSpace } from './search.ts';

/** Listing takes about a second at these limits. Beyond them a random part stands for the whole. */
const MOST_LISTED = 200_000;
const MOST_VISITS = 2_000_000;
const DRAWS = 20_000;

/** For each value: numbers that put similar values near each other. */
function featuresOf(dimension: Dimension): number[][] {
  if (dimension.kind === 'local') {
    return dimension.values.map((local) =>
      local
        ? [local[0], local.at(1) ?? 1, local.at(2) ?? 1, productOf(local)].map(Math.log2)
        : [-1, -1, -1, -1],
    );
  }
  const numbers = dimension.values.map(Number);
  const order = numbers.some(Number.isNaN) ? numbers.keys() : rank(numbers);
  return Array.from(order, (place) => [place]);
}

export class Space implements SearchSpace {
  readonly sizes: number[];
  /** With the last dimension changing fastest. */
  readonly points: Point[];
  /** Null where they are too many to count. */
  readonly size: number | null;
  private readonly features: number[][][];

  constructor(
    readonly dimensions: readonly Dimension[],
    private readonly restrictions: Restrictions,
    /** Of every configuration, where the local size is no dimension. */
    private readonly local: Configuration['local'],
  ) {
    this.sizes = dimensions.map(({ values }) => values.length);
    this.features = dimensions.map(featuresOf);
    const listed = this.list();
    this.points = listed ?? this.draw();
    this.size = listed?.length ?? null;
    if (this.points.length > 0) return;
    const conditions = restrictions.texts.map((text) => `"${text}"`).join(' and ');
    throw (
      restrictions.fault ??
      inputError(`No configuration meets ${conditions}.`, 'Loosen it, or give other values.')
    );
  }

  allows(point: Point): boolean {
    return this.restrictions.hold(point);
  }

  featuresOf(point: Point): number[] {
    return point.flatMap((place, at) => this.features[at][place]);
  }

  configurationAt(point: Point): Configuration {
    const at: Configuration = { local: this.local, defines: {}, parameters: {}, flags: [] };
    for (const [index, dimension] of this.dimensions.entries()) {
      const { name } = dimension;
      const place = point[index];
      if (dimension.kind === 'local') at.local = dimension.values[place];
      else if (dimension.kind === 'define') at.defines[name] = dimension.values[place];
      else if (dimension.kind === 'flag') at.flags.push(...(dimension.values[place] ? [name] : []));
      else {
        at.parameters[name] = dimension.values[place];
        if (dimension.macro) at.defines[dimension.macro] = String(dimension.values[place]);
      }
    }
    return at;
  }

  /** Its allowed points: one, or one for each local size if `anyLocal`. None if it lies outside. */
  pointsOf({ local, defines, parameters, flags }: Configuration, anyLocal = false): Point[] {
    const point = this.dimensions.map(({ kind, name, values }) => {
      const own = {
        local,
        define: defines[name],
        parameter: parameters[name],
        flag: flags.includes(name),
      }[kind];
      return values.findIndex((value) => String(value) === String(own));
    });
    const at = this.dimensions.findIndex(({ kind }) => kind === 'local');
    const points =
      anyLocal && at >= 0 ? range(this.sizes[at]).map((place) => point.with(at, place)) : [point];
    return points.filter((each) => !each.includes(-1) && this.allows(each));
  }

  /** A branch is left as soon as a condition fails, so tight restrictions on a huge product are cheap. */
  private list(): Point[] | null {
    const points: Point[] = [];
    const point = this.sizes.map(() => 0);
    let visits = 0;
    const descend = (level: number): boolean => {
      if (++visits > MOST_VISITS) return false;
      if (!this.restrictions.holdAt(point, level - 1)) return true;
      if (level === point.length) return points.push([...point]) <= MOST_LISTED;
      for (point[level] = 0; point[level] < this.sizes[level]; point[level]++)
        if (!descend(level + 1)) return false;
      return true;
    };
    return descend(0) ? points : null;
  }

  private draw(): Point[] {
    const shuffle = shuffler(randomLcg(1));
    return range(DRAWS).flatMap(() => {
      const point = this.sizes.map(() => 0);
      const isWhole = this.sizes.every((size, level) =>
        shuffle(range(size)).some((place) => {
          point[level] = place;
          return this.restrictions.holdAt(point, level);
        }),
      );
      return isWhole ? [point] : [];
    });
  }
}
