import { Numbering } from '../../trace/dictionary.ts';
import { GrowingTable } from '../../trace/growing-table.ts';
import { checkLimit, TRACE_LIMITS } from '../../trace/limits.ts';
import type { NDRange } from '../../trace/model.ts';
import type { JsonCursor } from '../json/cursor.ts';
import type { ChromeEvent } from './event.ts';

/** All that slices of one kind share, so that a dialect interprets it once. */
export interface SliceKind {
  name: string;
  category: string;
  /** From CUDA's `grid` and `block`. */
  range?: NDRange;
}

export interface Track {
  pid: string;
  tid: string;
}

const PHASE_NAMES: Record<string, string> = {
  i: 'instant',
  I: 'instant',
  C: 'counter',
  s: 'flow',
  t: 'flow',
  f: 'flow',
  n: 'async instant',
  P: 'sample',
};

function numberIn(value: unknown): number {
  return typeof value === 'number' || (typeof value === 'string' && value !== '')
    ? Number(value)
    : NaN;
}

function isSizes(value: unknown): value is number[] {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.length <= 3 &&
    value.every((size) => Number.isSafeInteger(size) && size > 0)
  );
}

/** A foreign Chrome trace, boiled down to its spans of time and the names of its tracks. */
export class Slices {
  readonly table = new GrowingTable(
    /** `link` joins a host call to its command. `end` is NaN for a slice that never ended. */
    {
      kind: Uint32Array,
      track: Uint32Array,
      start: Float64Array,
      end: Float64Array,
      link: Float64Array,
      bytes: Float64Array,
    },
    Uint32Array,
  );
  private readonly byKind = new Numbering<string, SliceKind>(TRACE_LIMITS.names, 'distinct names');
  private readonly byTrack = new Numbering<string, Track>(TRACE_LIMITS.names, 'threads');
  readonly kinds = this.byKind.entries;
  readonly tracks = this.byTrack.entries;
  readonly metadataNames = new Set<string>();
  readonly processNames = new Map<string, string>();
  readonly processLabels = new Map<string, string>();
  /** By pid, from the list of GPUs that PyTorch adds to the file. */
  readonly deviceNames = new Map<string, string>();
  /** By `trackKey`. */
  readonly threadNames = new Map<string, string>();
  /** How many events were left out, by what they were. */
  readonly skipped = new Map<string, number>();
  eventCount = 0;

  private readonly open = new Map<string, number[]>();
  /** Ends are paired last of all, because a file need not be in order of time. */
  private readonly ends: { key: string; time: number }[] = [];

  skip(what: string): void {
    this.skipped.set(what, (this.skipped.get(what) ?? 0) + 1);
  }

  add(event: ChromeEvent, cursor: JsonCursor): void {
    const { phase } = event;
    if (phase !== '') this.eventCount++;
    if (phase === 'M') return this.addMetadata(event, event.args(cursor));
    if (!['X', 'B', 'E', 'b', 'e'].includes(phase))
      return this.skip(
        phase ? `${PHASE_NAMES[phase] ?? 'other'} events` : 'entries without a phase',
      );
    if (Number.isNaN(event.start)) return this.skip('events without a time');
    if (phase === 'X') {
      if (event.duration >= 0)
        this.addSlice(event, event.args(cursor), event.start + event.duration);
      else this.skip('complete events without a usable duration');
      return;
    }
    const key =
      phase === 'B' || phase === 'E'
        ? trackKey(event)
        : `${event.pid} async ${event.category} ${event.id(cursor)}`;
    if (phase === 'E' || phase === 'e') this.ends.push({ key, time: event.start });
    else {
      const begun = this.open.get(key) ?? [];
      begun.push(this.addSlice(event, event.args(cursor), NaN));
      this.open.set(key, begun);
    }
  }

  /** Gives each end to the latest slice begun before it, and counts the ends that have none. */
  pairEnds(): number {
    const { start, end } = this.table.columns;
    const progress = new Map<string, { next: number; stack: number[] }>();
    for (const begun of this.open.values()) {
      begun.sort((a, b) => start[a] - start[b]);
      for (const row of begun) end[row] = NaN;
    }
    let unmatched = 0;
    for (const { key, time } of this.ends.sort((a, b) => a.time - b.time)) {
      const begun = this.open.get(key) ?? [];
      const state = progress.get(key) ?? { next: 0, stack: [] };
      progress.set(key, state);
      // At one instant an end closes what was open, before the next slice begins.
      for (; state.next < begun.length; state.next++) {
        const row = begun[state.next];
        if (start[row] > time || (start[row] === time && state.stack.length > 0)) break;
        state.stack.push(row);
      }
      const row = state.stack.pop();
      if (row === undefined) unmatched++;
      else end[row] = time;
    }
    return unmatched;
  }

  private addMetadata(event: ChromeEvent, args: Record<string, unknown>): void {
    this.metadataNames.add(event.name);
    if (event.name === 'process_labels' && typeof args.labels === 'string')
      this.processLabels.set(event.pid, args.labels);
    if (typeof args.name !== 'string') return;
    if (event.name === 'process_name') this.processNames.set(event.pid, args.name);
    if (event.name === 'thread_name') this.threadNames.set(trackKey(event), args.name.trim());
  }

  private addSlice(event: ChromeEvent, args: Record<string, unknown>, end: number): number {
    checkLimit(this.table.count + 1, TRACE_LIMITS.hostCalls, 'events');
    const row = this.table.addRow();
    const { columns } = this.table;
    columns.kind[row] = this.kindIndex(event, args);
    columns.track[row] = this.byTrack.of(trackKey(event), () => ({
      pid: event.pid,
      tid: event.tid,
    }));
    columns.start[row] = event.start;
    columns.end[row] = end;
    columns.link[row] = numberIn(args.correlation ?? args.id);
    const bytes = numberIn(args.bytes);
    columns.bytes[row] = Number.isSafeInteger(bytes) && bytes >= 0 ? bytes : NaN;
    return row;
  }

  private kindIndex(
    { name, category }: ChromeEvent,
    { grid, block }: Record<string, unknown>,
  ): number {
    const launch = isSizes(grid) && isSizes(block) && grid.length === block.length;
    const key = `${category}\n${name}${launch ? `\n${grid.join()}\n${block.join()}` : ''}`;
    return this.byKind.of(key, () => ({
      name,
      category,
      range: launch
        ? { global: grid.map((groups, axis) => groups * block[axis]), local: block }
        : undefined,
    }));
  }
}

export function trackKey({ pid, tid }: Track): string {
  return `${pid}\n${tid}`;
}
