import { NONE, type CommandRow, type RowLists, type Trace } from '../trace/model.ts';
import type { TimeRange } from './detail.ts';
import type { TimelineIndex } from './index.ts';
import type { Lanes, Spans } from '../trace/lanes.ts';
import { firstAfter, firstFrom } from '../base/sorted-rows.ts';

export type Step = -1 | 1;

/** The first position in a rising list whose value is above `value`. */
function bisect(values: Uint32Array, value: number): number {
  let from = 0;
  for (let to = values.length; from < to;) {
    const middle = (from + to) >>> 1;
    if (values[middle] <= value) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** The rows whose lists hold `row`: given wait lists, the commands that wait for it. */
export function rowsListing({ starts, values }: RowLists, row: CommandRow): CommandRow[] {
  const rows = new Set<CommandRow>();
  for (let at = values.indexOf(row); at >= 0; at = values.indexOf(row, at + 1)) {
    rows.add(bisect(starts, at) - 1);
  }
  return [...rows];
}

/** The host call that enqueued the command, or NONE. */
export function callOf({ hostCalls }: Trace, row: CommandRow): number {
  return hostCalls.command.indexOf(row);
}

/** Where the command is drawn: while it ran, or else at the instant of its mark. */
export function placeOf(trace: Trace, { timeless }: TimelineIndex, row: CommandRow): TimeRange {
  const { start, end } = trace.commands;
  if (!Number.isNaN(start[row])) return { start: start[row], end: end[row] };
  const time = timeless.spans.start[bisect(timeless.commands, row) - 1];
  return { start: time, end: time };
}

/** A call that never returned reaches to the end of the trace. */
export function placeOfCall({ hostCalls }: Trace, index: TimelineIndex, call: number): TimeRange {
  const end = hostCalls.end[call];
  return { start: hostCalls.start[call], end: Number.isNaN(end) ? index.extent.end : end };
}

function* lanesOfTrack(
  { trackStarts, laneStarts, rows }: Lanes,
  track: number,
): Generator<Uint32Array> {
  for (let lane = trackStarts[track]; lane < trackStarts[track + 1]; lane++) {
    yield rows.subarray(laneStarts[lane], laneStarts[lane + 1]);
  }
}

/** The span of the track that starts next after or before `row`, in any lane, or NONE. */
export function neighbourOnTrack(
  lanes: Lanes,
  { start }: Spans,
  track: number,
  row: number,
  step: Step,
): number {
  const order = (a: number, b: number): number => step * (start[a] - start[b] || a - b);
  let nearest = NONE;
  for (const rows of lanesOfTrack(lanes, track)) {
    // Spans that share a start lie in no order of rows, so all of them are candidates.
    const before = rows[Math.max(0, firstFrom(rows, start, start[row]) - 1)];
    const after = rows[Math.min(rows.length - 1, firstAfter(rows, start, start[row]))];
    const from = firstFrom(rows, start, start[before]);
    for (const other of rows.subarray(from, firstAfter(rows, start, start[after]))) {
      if (order(other, row) > 0 && (nearest === NONE || order(other, nearest) < 0)) nearest = other;
    }
  }
  return nearest;
}

/** The track's span whose start is nearest to `time`, or NONE. */
export function nearestOnTrack(
  lanes: Lanes,
  { start }: Spans,
  track: number,
  time: number,
): number {
  const distance = (row: number): number => Math.abs(start[row] - time);
  let nearest = NONE;
  for (const rows of lanesOfTrack(lanes, track)) {
    const at = firstFrom(rows, start, time);
    for (const row of rows.subarray(Math.max(0, at - 1), at + 1)) {
      if (nearest === NONE || distance(row) < distance(nearest)) nearest = row;
    }
  }
  return nearest;
}

/** The span that starts first from `time` on, on any track, or NONE. */
export function firstStartingFrom(lanes: Lanes, { start }: Spans, time: number): number {
  let first = NONE;
  for (let lane = 0; lane + 1 < lanes.laneStarts.length; lane++) {
    const to = lanes.laneStarts[lane + 1];
    const at = firstFrom(lanes.rows, start, time, lanes.laneStarts[lane], to);
    if (at < to && (first === NONE || start[lanes.rows[at]] < start[first])) first = lanes.rows[at];
  }
  return first;
}
