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
  private readonly starts: Float64Array;
  /** Entry i is the time covered before span i. */
  private readonly before: Float64Array;
  private until = -Infinity;

  constructor(capacity: number) {
    this.starts = new Float64Array(capacity);
    this.before = new Float64Array(capacity + 1);
  }

  add(start: number, end: number): void {
    if (end <= this.until) return;
    if (start > this.until) this.starts[this.count++] = start;
    this.totalNs += end - Math.max(start, this.until);
    this.before[this.count] = this.totalNs;
    this.until = end;
  }

  /** How much of the time from `from` to `to` is covered. */
  within(from: number, to: number): number {
    if (to <= from || this.count === 0) return 0;
    return this.coveredBefore(to) - this.coveredBefore(from);
  }

  private coveredBefore(time: number): number {
    const { starts, before } = this;
    if (time <= starts[0]) return 0;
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
    this.cursor = low;
    return Math.min(before[low] + time - starts[low], before[low + 1]);
  }
}
