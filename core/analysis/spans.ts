import { withRoom } from '../trace/columns.ts';
import type { TimeSpan } from '../trace/model.ts';

/** Adds up the time that spans cover once, and twice or more. They must come in order of start. */
export class Coverage {
  onceNs = 0;
  twiceNs = 0;
  /** The latest end so far. */
  until = -Infinity;
  private twiceUntil = -Infinity;

  add(start: number, end: number): void {
    const sharedEnd = Math.min(end, this.until);
    if (sharedEnd > start && sharedEnd > this.twiceUntil) {
      this.twiceNs += sharedEnd - Math.max(start, this.twiceUntil);
      this.twiceUntil = sharedEnd;
    }
    if (end > this.until) {
      this.onceNs += end - Math.max(start, this.until);
      this.until = end;
    }
  }
}

/** The union of spans that come in order of start. */
export class SpanSet {
  totalNs = 0;
  private count = 0;
  private cursor = 0;
  private starts: Float64Array;
  /** Entry i is the time covered before span i. */
  private before: Float64Array;
  private until = -Infinity;

  /** It grows beyond `capacity` if it must. */
  constructor(capacity = 0) {
    this.starts = new Float64Array(capacity);
    this.before = new Float64Array(capacity + 1);
  }

  static of(spans: TimeSpan[]): SpanSet {
    const set = new SpanSet(spans.length);
    for (const [start, end] of spans) set.add(start, end);
    return set;
  }

  list(): TimeSpan[] {
    return Array.from({ length: this.count }, (_, span) => [this.starts[span], this.endOf(span)]);
  }

  add(start: number, end: number): void {
    if (end <= this.until) return;
    if (start > this.until) {
      if (this.count === this.starts.length) this.starts = withRoom(this.starts, this.count + 1);
      this.starts[this.count++] = start;
      if (this.count === this.before.length) this.before = withRoom(this.before, this.count + 1);
    }
    this.totalNs += end - Math.max(start, this.until);
    this.before[this.count] = this.totalNs;
    this.until = end;
  }

  union(other: SpanSet): SpanSet {
    if (this.count === 0) return other;
    const both = new SpanSet(this.count + other.count);
    for (let own = 0, theirs = 0; own < this.count || theirs < other.count;) {
      const takesOwn =
        theirs === other.count || (own < this.count && this.starts[own] < other.starts[theirs]);
      if (takesOwn) both.add(this.starts[own], this.endOf(own++));
      else both.add(other.starts[theirs], other.endOf(theirs++));
    }
    return both;
  }

  /** Visits the parts of the time from `from` to `to` that are not covered. */
  forEachGap(from: number, to: number, visit: (from: number, to: number) => void): void {
    let span = this.count === 0 || from <= this.starts[0] ? 0 : this.seek(from);
    for (; span < this.count && this.starts[span] < to; span++) {
      if (this.starts[span] > from) visit(from, this.starts[span]);
      from = Math.max(from, this.endOf(span));
    }
    if (to > from) visit(from, to);
  }

  /** When the cover last ended before `time`: `time` itself inside it, and -Infinity before all. */
  lastCoveredBy(time: number): number {
    if (this.count === 0 || time <= this.starts[0]) return -Infinity;
    const span = this.seek(time);
    return Math.min(time, this.endOf(this.starts[span] === time ? span - 1 : span));
  }

  /** When the last span to start by `time` started, or -Infinity. */
  lastStartBy(time: number): number {
    return this.count === 0 || time < this.starts[0] ? -Infinity : this.starts[this.seek(time)];
  }

  /** How much of the time from `from` to `to` is covered. */
  within(from: number, to: number): number {
    if (to <= from || this.count === 0) return 0;
    return this.coveredBefore(to) - this.coveredBefore(from);
  }

  private endOf(span: number): number {
    return this.starts[span] + this.before[span + 1] - this.before[span];
  }

  private coveredBefore(time: number): number {
    const { starts, before } = this;
    if (time <= starts[0]) return 0;
    const span = this.seek(time);
    return Math.min(before[span] + time - starts[span], before[span + 1]);
  }

  /** The last span to start by `time`, of which there must be one. */
  private seek(time: number): number {
    const { starts } = this;
    // Callers walk through time, so the search widens outwards from the previous answer.
    let low = this.cursor;
    let high = low + 1;
    for (let step = 1; starts[low] > time; step *= 2) {
      high = low;
      low = Math.max(0, low - step);
    }
    for (let step = 1; high < this.count && starts[high] <= time; step *= 2) {
      low = high;
      high = Math.min(this.count, high + step);
    }
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (starts[middle] <= time) low = middle;
      else high = middle;
    }
    return (this.cursor = low);
  }
}
