import { resized, sharedColumn } from './columns.ts';
import { listAt, type RowLists, type Trace } from './model.ts';
import { rowsByTrack, type Tracks } from './tracks.ts';

/** A missing start leaves the row out. A missing end means that it never ended. */
export interface Spans {
  start: Float64Array;
  end: Float64Array;
}

/** Spans dealt into lanes, within each of which no two overlap. */
export interface Lanes {
  /** For each row, its lane within its track; 0 for a row without times. */
  lane: Uint8Array | Uint32Array;
  /** Track t owns the lanes numbered from `trackStarts[t]` up to `trackStarts[t + 1]`. */
  trackStarts: Uint32Array;
  /** The lane numbered l holds `rows[laneStarts[l]]` up to `rows[laneStarts[l + 1]]`. */
  laneStarts: Uint32Array;
  /** Lane by lane, earliest first. */
  rows: Uint32Array;
}

export function laneCount({ trackStarts }: Lanes, track: number): number {
  return trackStarts[track + 1] - trackStarts[track];
}

/** A track for each of `trace.queues`, and one more for user events. */
export function commandTracks(trace: Trace): Tracks {
  return { of: trace.commands.queue, count: trace.queues.length + 1 };
}

export function packLanes(trace: Trace): Lanes {
  return packSpans(trace.commands, commandTracks(trace));
}

/** A track for each of `trace.threads`. */
export function callTracks({ hostCalls, threads }: Trace): Tracks {
  return { of: hostCalls.thread, count: threads.length };
}

export function packCallLanes(trace: Trace): Lanes {
  return packSpans(trace.hostCalls, callTracks(trace));
}

export function packSpans(spans: Spans, tracks: Tracks): Lanes {
  return packSorted(spans, rowsByTrack(tracks, spans.start));
}

/** Each span takes the first lane that is free, which uses as few lanes as can be. */
export function packSorted(spans: Spans, byStart: RowLists): Lanes {
  const trackStarts = sharedColumn(Uint32Array, byStart.starts.length);
  const laneStarts = [0];
  let lane: Lanes['lane'] = sharedColumn(Uint8Array, spans.start.length);
  let rows = byStart.values;

  for (let track = 0; track + 1 < trackStarts.length; track++) {
    const own = listAt(byStart, track);
    if (!isSerial(own, spans)) {
      if (rows === byStart.values) rows = resized(rows, rows.length);
      const ordered = withInstantsFirst(own, spans);
      const { taken, sizes } = takeLanes(ordered, spans);
      if (sizes.length > 256 && lane instanceof Uint8Array) lane = widened(lane);
      const next = laneStarts.slice(-1);
      sizes.forEach((size, at) => laneStarts.push((next[at + 1] = next[at] + size)));
      for (let at = 0; at < ordered.length; at++) {
        lane[ordered[at]] = taken[at];
        rows[next[taken[at]]++] = ordered[at];
      }
    } else if (own.length > 0) {
      laneStarts.push(byStart.starts[track + 1]);
    }
    trackStarts[track + 1] = laneStarts.length - 1;
  }
  return { lane, trackStarts, laneStarts: Uint32Array.from(laneStarts), rows };
}

/** True of in-order queues and of most threads, which then need no packing. */
function isSerial(rows: Uint32Array, { start, end }: Spans): boolean {
  for (let at = 1; at < rows.length; at++)
    if (!(end[rows[at - 1]] <= start[rows[at]])) return false;
  return true;
}

function takeLanes(
  rows: Uint32Array,
  { start, end }: Spans,
): { taken: Uint32Array; sizes: number[] } {
  const free = new FreeLanes();
  const taken = new Uint32Array(rows.length);
  const sizes: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    taken[at] = free.take(start[rows[at]], end[rows[at]]);
    if (taken[at] === sizes.length) sizes.push(1);
    else sizes[taken[at]]++;
  }
  return { taken, sizes };
}

function widened(lane: Uint8Array): Uint32Array {
  const wide = sharedColumn(Uint32Array, lane.length);
  wide.set(lane);
  return wide;
}

/** A marker that shares its start with a kernel fits before it, and needs no lane of its own. */
function withInstantsFirst(byStart: Uint32Array, { start, end }: Spans): Uint32Array {
  const rows = byStart.slice();
  for (let at = 0, place = 0; at < rows.length; at++) {
    const row = rows[at];
    if (start[rows[place]] !== start[row]) place = at;
    if (end[row] !== start[row]) continue;
    rows[at] = rows[place];
    rows[place++] = row;
  }
  return rows;
}

/** A tournament tree over the times at which lanes fall free: the first free one in log time. */
class FreeLanes {
  private capacity = 1;
  private earliest = new Float64Array(2).fill(-Infinity);

  take(start: number, end: number): number {
    if (this.earliest[1] > start) this.grow();
    const { earliest, capacity } = this;
    let node = 1;
    while (node < capacity) node = earliest[2 * node] <= start ? 2 * node : 2 * node + 1;
    const lane = node - capacity;
    earliest[node] = Number.isNaN(end) ? Infinity : end;
    for (node >>= 1; node > 0; node >>= 1) this.settle(node);
    return lane;
  }

  private settle(node: number): void {
    this.earliest[node] = Math.min(this.earliest[2 * node], this.earliest[2 * node + 1]);
  }

  private grow(): void {
    const leaves = this.earliest.subarray(this.capacity);
    this.capacity *= 2;
    this.earliest = new Float64Array(2 * this.capacity).fill(-Infinity);
    this.earliest.set(leaves, this.capacity);
    for (let node = this.capacity - 1; node > 0; node--) this.settle(node);
  }
}
