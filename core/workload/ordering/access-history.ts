import { NONE } from '../../trace/model.ts';

/** A step that read a run of cells, and the steps that had written them. */
export interface Read {
  reader: number;
  writers: readonly number[];
}

/** A run of cells. One that is not divided was last written, all of it, by `writer`. */
interface Span {
  writer: number;
  /** The steps that have read all of it since its latest write. */
  readers: number[];
  halves: [Span, Span] | null;
  /** Its latest read, for as long as no part of it has been written since. */
  latestRead: Read | null;
}

function undivided(writer: number): Span {
  return { writer, readers: [], halves: null, latestRead: null };
}

function divide(span: Span): [Span, Span] {
  return (span.halves ??= [undivided(span.writer), undivided(span.writer)]);
}

function collectWriters(span: Span, found: number[]): void {
  if (span.halves) for (const half of span.halves) collectWriters(half, found);
  else if (span.writer !== NONE) found.push(span.writer);
}

/** A writer that was read since is left out, because its readers already follow it. */
function collectLatest(span: Span, found: number[], wasRead: boolean): void {
  for (const reader of span.readers) found.push(reader);
  wasRead ||= span.readers.length > 0;
  if (span.halves) for (const half of span.halves) collectLatest(half, found, wasRead);
  else if (!wasRead && span.writer !== NONE) found.push(span.writer);
}

/**
 * Who last wrote, and has since read, each part of one memory object. It is a segment tree over
 * cells, so an access costs the logarithm of their number, plus the conflicts that it finds.
 */
export class AccessHistory {
  private readonly root = undivided(NONE);
  private readonly cells: number;

  constructor(cells: number) {
    this.cells = cells;
  }

  /**
   * Records a read of cells `from` up to `to`, and adds the steps that it must follow to `found`.
   * Where many steps wrote the cells and another has read them, that read goes to `repeated`
   * instead: a step that follows its reader need not look at its writers.
   */
  read(from: number, to: number, step: number, found: number[], repeated: Read[]): void {
    const visit = (span: Span, low: number, high: number): void => {
      if (from <= low && high <= to) {
        span.readers.push(step);
        if (span.latestRead) {
          repeated.push(span.latestRead);
          span.latestRead = { ...span.latestRead, reader: step };
        } else {
          const before = found.length;
          collectWriters(span, found);
          if (span.halves) span.latestRead = { reader: step, writers: found.slice(before) };
        }
        return;
      }
      const middle = (low + high) >>> 1;
      const [left, right] = divide(span);
      if (from < middle) visit(left, low, middle);
      if (to > middle) visit(right, middle, high);
    };
    visit(this.root, 0, this.cells);
  }

  write(from: number, to: number, step: number, found: number[]): void {
    const visit = (span: Span, low: number, high: number): void => {
      span.latestRead = null;
      if (from <= low && high <= to) {
        collectLatest(span, found, false);
        span.writer = step;
        span.readers.length = 0;
        span.halves = null;
        return;
      }
      const middle = (low + high) >>> 1;
      const [left, right] = divide(span);
      for (const reader of span.readers.splice(0)) {
        left.readers.push(reader);
        right.readers.push(reader);
      }
      if (from < middle) visit(left, low, middle);
      if (to > middle) visit(right, middle, high);
    };
    visit(this.root, 0, this.cells);
  }
}
