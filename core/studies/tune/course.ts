/** The order in which a tuning tries its configurations. */
import { least } from 'd3';
import type { Configuration, Skipped, SpaceFacts, Trial } from './model.ts';
import { keyOf, nextPoint, type Observation, type Point } from './search.ts';
import type { Space } from './space.ts';

interface CourseOptions extends Pick<SpaceFacts, 'mathFlags' | 'present'> {
  /** False where all will be tried, and the listed order saves builds. */
  searches: boolean;
  seed?: number;
}

export class Course {
  /** By the point's key. One that is being tried is here too, so that it is not chosen again. */
  private readonly observations = new Map<string, Observation>();
  private readonly triedWithMath = new Set<string>();
  private listedUpTo = 0;
  /** The point on which the flags were first tried, as the budget neared its end. */
  private lastBest: Point | undefined;

  constructor(
    private readonly space: Space,
    private readonly options: CourseOptions,
  ) {}

  /** How many of the space's configurations are dealt with. */
  get covered(): number {
    return this.observations.size;
  }

  /** False if it lies outside the space, as one of an earlier start may. */
  note(done: Trial | Skipped): boolean {
    const math = done.flags.find((flag) => this.options.mathFlags.includes(flag));
    const points = this.space.pointsOf(done, 'unbuilt' in done && done.unbuilt);
    const ns = 'status' in done && done.status === 'ok' ? done.medianNs : null;
    for (const point of points) {
      if (math) this.triedWithMath.add(`${keyOf(point)} ${math}`);
      else this.observations.set(keyOf(point), { point, ns });
    }
    return points.length > 0;
  }

  /**
   * Undefined once nothing is left. Flags are tried on the best at the end, or sooner if the budget
   * `isEnding`: a search avoids a flag that changes the output, and its gain would stay unknown.
   */
  take(isEnding = false): Configuration | undefined {
    if (isEnding) this.lastBest ??= this.best();
    return this.withAFlag(this.lastBest) ?? this.takeOfSpace() ?? this.withAFlag(this.best());
  }

  /** As `take`, but only what does not wait for the result of a trial that is under way. */
  takeOfSpace(): Configuration | undefined {
    const point = this.options.searches ? this.searched() : this.listed();
    return point && this.claim(point);
  }

  private isNew(point: Point): boolean {
    return !this.observations.has(keyOf(point));
  }

  private claim(point: Point): Configuration {
    this.observations.set(keyOf(point), { point, ns: undefined });
    return this.space.configurationAt(point);
  }

  private listed(): Point | undefined {
    const { points } = this.space;
    while (this.listedUpTo < points.length && !this.isNew(points[this.listedUpTo]))
      this.listedUpTo++;
    return points.at(this.listedUpTo);
  }

  /** What the user has is often good, so the search starts there. */
  private searched(): Point | undefined {
    const { space, options } = this;
    const present = space.pointsOf(options.present).find((point) => this.isNew(point));
    return present ?? nextPoint(space, [...this.observations.values()], options.seed);
  }

  private best(): Point | undefined {
    return least(this.observations.values(), ({ ns }) => ns ?? NaN)?.point;
  }

  private withAFlag(point: Point | undefined): Configuration | undefined {
    if (!point) return undefined;
    const { space, options } = this;
    const flagged = space.dimensions
      .flatMap(({ kind }, at) => (kind === 'flag' ? [point.with(at, 1)] : []))
      .find((each) => this.isNew(each));
    if (flagged) return this.claim(flagged);
    const math = options.mathFlags.findLast(
      (flag) => !this.triedWithMath.has(`${keyOf(point)} ${flag}`),
    );
    if (math === undefined) return undefined;
    this.triedWithMath.add(`${keyOf(point)} ${math}`);
    return { ...space.configurationAt(point), flags: [math] };
  }
}
