import { bisectRight } from 'd3';
import type { TimeRange } from '../../timeline/detail.ts';
import { sortRows } from '../../base/sorted-rows.ts';
import { sharedColumn } from '../../trace/columns.ts';
import type { CommandTable } from '../../trace/model.ts';

/**
 * The bytes moved up to each moment, taking each transfer to run at an even rate. It is a straight
 * line between two moments, so the throughput of any stretch of time costs two binary searches.
 */
export interface MovedCurve {
  times: Float64Array;
  bytes: Float64Array;
  /** How long any transfer has been running, up to each moment. */
  busyNs: Float64Array;
}

/** `rows` are transfers of some duration. They are sorted in place. */
export function movedCurveOf({ start, end, bytes }: CommandTable, rows: Uint32Array): MovedCurve {
  const byEnd = rows.slice();
  sortRows(rows, start);
  sortRows(byEnd, end);
  const curve = {
    times: sharedColumn(Float64Array, 2 * rows.length),
    bytes: sharedColumn(Float64Array, 2 * rows.length),
    busyNs: sharedColumn(Float64Array, 2 * rows.length),
  };
  let bytesPerNs = 0;
  for (let started = 0, ended = 0; ended < rows.length;) {
    const at = started + ended;
    const wasBusy = started > ended;
    const isStart = started < rows.length && start[rows[started]] < end[byEnd[ended]];
    const row = isStart ? rows[started++] : byEnd[ended++];
    curve.times[at] = isStart ? start[row] : end[row];
    if (at > 0) {
      const passedNs = curve.times[at] - curve.times[at - 1];
      curve.bytes[at] = curve.bytes[at - 1] + bytesPerNs * passedNs;
      curve.busyNs[at] = curve.busyNs[at - 1] + (wasBusy ? passedNs : 0);
    }
    const rate = bytes[row] / (end[row] - start[row]);
    // Starting afresh when nothing runs keeps rounding errors out of the idle stretches.
    bytesPerNs = started === ended ? 0 : bytesPerNs + (isStart ? rate : -rate);
  }
  return curve;
}

function totalBy(times: Float64Array, totals: Float64Array, time: number): number {
  const next = bisectRight(times, time);
  if (next === 0) return 0;
  if (next === times.length) return totals[next - 1];
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return totals[next - 1] + share * (totals[next] - totals[next - 1]);
}

/** In bytes a second. The two are equal where transfers fill the whole stretch of time. */
export interface Throughput {
  /** Over the time in which a transfer ran, so that a short one shows its own rate at any zoom. */
  running: number;
  /** Over all of the time, gaps included. */
  mean: number;
}

/** The throughput in each of `count` equal parts of the range. */
export function throughputOver(
  { times, bytes, busyNs }: MovedCurve,
  { start, end }: TimeRange,
  count: number,
): Throughput[] {
  const stepNs = (end - start) / count;
  const gained = (totals: Float64Array, part: number): number =>
    totalBy(times, totals, start + (part + 1) * stepNs) -
    totalBy(times, totals, start + part * stepNs);
  return Array.from({ length: count }, (_, part) => {
    const moved = gained(bytes, part);
    const ranNs = gained(busyNs, part);
    // In a sliver of a nanosecond, rounding errors would pass for a rate.
    const runningNs = ranNs < 0.5 ? stepNs : ranNs;
    return { running: (moved / runningNs) * 1e9, mean: (moved / stepNs) * 1e9 };
  });
}
