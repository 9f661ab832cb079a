import { Numbering } from '../../trace/dictionary.ts';
import { GrowingTable } from '../../trace/growing-table.ts';
import { checkLimit, TRACE_LIMITS } from '../../trace/limits.ts';
import type { JsonCursor } from '../json/cursor.ts';
import type { ChromeEvent } from './event.ts';

/** All that slices of one kind share, so that a dialect interprets it once. */
export interface SliceKind {
  name: string;
  category: string;
  sizes?: { grid: number[]; block: number[] };
}

/** One of PyTorch's `cuda_sync` slices. The source is the call that recorded the awaited event. */
export interface SyncRecord {
  stream: number;
  sourceStream: number;
  sourceLink: number;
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

export function listIn<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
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
  /** What PyTorch says of the one process that a file is from. */
  readonly writer: { rank?: number; host?: string } = {};
  /** By slice. */
  readonly syncs = new Map<number, SyncRecord>();
  /** By `trackKey`. */
  readonly threadNames = new Map<string, string>();
  /** How many events were left out, by what they were. */
  readonly skipped = new Map<string, number>();
  /** How many of those were spans whose start or length the file does not tell. */
  lostCount = 0;
  eventCount = 0;

  private readonly open = new Map<string, number[]>();
  /** The slices that are open in the file's own order, which decides only between equal times. */
  private readonly openInFile = new Map<string, number[]>();
  private readonly instants = new Set<number>();
  /** Ends are paired last of all, because a file need not be in order of time. */
  private readonly ends: { key: string; name: string; time: number }[] = [];

  skip(what: string): void {
    this.skipped.set(what, (this.skipped.get(what) ?? 0) + 1);
  }

  private lose(what: string): void {
    this.skip(what);
    this.lostCount++;
  }

  add(event: ChromeEvent, cursor: JsonCursor): void {
    const { phase } = event;
    if (phase !== '') this.eventCount++;
    if (phase === 'M') return this.addMetadata(event, event.args(cursor));
    if (!['X', 'B', 'E', 'b', 'e'].includes(phase))
      return this.skip(
        phase ? `${PHASE_NAMES[phase] ?? 'other'} events` : 'entries without a phase',
      );
    if (Number.isNaN(event.start)) return this.lose('events without a time');
    if (phase === 'X') {
      if (event.duration >= 0)
        this.addSlice(event, event.args(cursor), event.start + event.duration);
      else this.lose('complete events without a usable duration');
      return;
    }
    const key =
      phase === 'B' || phase === 'E'
        ? trackKey(event)
        : `${event.pid} async ${event.category} ${event.id(cursor)}`;
    if (phase === 'B' || phase === 'b') {
      const row = this.addSlice(event, event.args(cursor), NaN);
      listIn(this.open, key).push(row);
      listIn(this.openInFile, key).push(row);
      return;
    }
    const { start, end } = this.table.columns;
    const begun = this.openInFile.get(key)?.pop();
    const isInstant =
      begun !== undefined &&
      start[begun] === event.start &&
      (event.name === '' || event.name === this.nameOf(begun));
    if (!isInstant) return void this.ends.push({ key, name: event.name, time: event.start });
    end[begun] = event.start;
    this.instants.add(begun);
  }

  /** Gives each end to the latest slice begun before it, and counts the ends that have none. */
  pairEnds(): number {
    const { start, end } = this.table.columns;
    const tracks = new Map(
      [...this.open].map(([key, rows]) => {
        const toBegin = rows.filter((row) => !this.instants.has(row));
        // More of the file may have come since the last pairing.
        for (const row of toBegin) end[row] = NaN;
        toBegin.sort((a, b) => start[a] - start[b]).reverse();
        return [key, { toBegin, stack: [] as number[] }];
      }),
    );
    let unmatched = 0;
    for (const { key, name, time } of this.ends.sort((a, b) => a.time - b.time)) {
      const { toBegin, stack } = tracks.get(key) ?? { toBegin: [], stack: [] };
      for (
        let row = toBegin.at(-1);
        row !== undefined && start[row] <= time;
        row = toBegin.at(-1)
      ) {
        // At one instant an end closes what was open, unless it names the slice that begins.
        const top = stack.at(-1);
        const isNamed =
          top === undefined || (name === this.nameOf(row) && name !== this.nameOf(top));
        if (start[row] === time && !isNamed) break;
        stack.push(row);
        toBegin.pop();
      }
      const row = stack.pop();
      if (row === undefined) unmatched++;
      else end[row] = time;
    }
    return unmatched;
  }

  private nameOf(slice: number): string {
    return this.kinds[this.table.columns.kind[slice]].name;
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
    const bytes = numberIn(event.category === 'cuda_runtime' ? args.size : args.bytes);
    columns.bytes[row] = Number.isSafeInteger(bytes) && bytes >= 0 ? bytes : NaN;
    if (event.category === 'cuda_sync')
      this.syncs.set(row, {
        stream: numberIn(args.stream),
        sourceStream: numberIn(args.wait_on_stream),
        sourceLink: numberIn(args.wait_on_cuda_event_record_corr_id),
      });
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
      sizes: launch ? { grid, block } : undefined,
    }));
  }
}

export function trackKey({ pid, tid }: Track): string {
  return `${pid}\n${tid}`;
}
