import { sharedColumn } from '../trace/columns.ts';
import { listAt, type Trace } from '../trace/model.ts';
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

/** Each span takes the first lane that is free, which uses as few lanes as can be. */
export function packSpans(spans: Spans, tracks: Tracks): Lanes {
  const byStart = rowsByTrack(tracks, spans.start);
  const trackStarts = sharedColumn(Uint32Array, tracks.count + 1);
  const laneSizes: number[] = [];
  let lane: Lanes['lane'] = sharedColumn(Uint8Array, spans.start.length);

  for (let track = 0; track < tracks.count; track++) {
    const rows = listAt(byStart, track);
    putInstantsFirst(rows, spans);
    const free = new FreeLanes();
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      const taken = free.take(spans.start[row], spans.end[row]);
      if (taken === 256 && lane instanceof Uint8Array) lane = widened(lane);
      lane[row] = taken;
      const number = trackStarts[track] + taken;
      if (number === laneSizes.length) laneSizes.push(1);
      else laneSizes[number]++;
    }
    trackStarts[track + 1] = laneSizes.length;
  }

  const laneStarts = sharedColumn(Uint32Array, laneSizes.length + 1);
  laneSizes.forEach((size, number) => (laneStarts[number + 1] = laneStarts[number] + size));
  const next = laneStarts.slice();
  for (let track = 0; track < tracks.count; track++) {
    if (trackStarts[track + 1] - trackStarts[track] < 2) continue;
    const rows = listAt(byStart, track).slice();
    for (let at = 0; at < rows.length; at++) {
      byStart.values[next[trackStarts[track] + lane[rows[at]]]++] = rows[at];
    }
  }
  return { lane, trackStarts, laneStarts, rows: byStart.values };
}

function widened(lane: Uint8Array): Uint32Array {
  const wide = sharedColumn(Uint32Array, lane.length);
  wide.set(lane);
  return wide;
}

/** A marker that shares its start with a kernel fits before it, and needs no lane of its own. */
function putInstantsFirst(rows: Uint32Array, { start, end }: Spans): void {
  for (let at = 0, place = 0; at < rows.length; at++) {
    const row = rows[at];
    if (start[rows[place]] !== start[row]) place = at;
    if (end[row] !== start[row]) continue;
    rows[at] = rows[place];
    rows[place++] = row;
  }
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
