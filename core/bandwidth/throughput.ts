import { bisectRight } from 'd3';
import type { TimeRange } from '../timeline/detail.ts';
import { sortRows } from '../timeline/sorted-rows.ts';
import { sharedColumn } from '../trace/columns.ts';
import type { CommandTable } from '../trace/model.ts';

/**
 * The bytes moved up to each moment, taking each transfer to run at an even rate. It is a straight
 * line between two moments, so the throughput of any stretch of time costs two binary searches.
 */
export interface MovedCurve {
  times: Float64Array;
  bytes: Float64Array;
}

/** `rows` are transfers of some duration. They are sorted in place. */
export function movedCurveOf({ start, end, bytes }: CommandTable, rows: Uint32Array): MovedCurve {
  const byEnd = rows.slice();
  sortRows(rows, start);
  sortRows(byEnd, end);
  const curve = {
    times: sharedColumn(Float64Array, 2 * rows.length),
    bytes: sharedColumn(Float64Array, 2 * rows.length),
  };
  let bytesPerNs = 0;
  for (let started = 0, ended = 0; ended < rows.length;) {
    const at = started + ended;
    const isStart = started < rows.length && start[rows[started]] < end[byEnd[ended]];
    const row = isStart ? rows[started++] : byEnd[ended++];
    curve.times[at] = isStart ? start[row] : end[row];
    if (at > 0) {
      curve.bytes[at] = curve.bytes[at - 1] + bytesPerNs * (curve.times[at] - curve.times[at - 1]);
    }
    const rate = bytes[row] / (end[row] - start[row]);
    // Starting afresh when nothing runs keeps rounding errors out of the idle stretches.
    bytesPerNs = started === ended ? 0 : bytesPerNs + (isStart ? rate : -rate);
  }
  return curve;
}

function movedBy({ times, bytes }: MovedCurve, time: number): number {
  const next = bisectRight(times, time);
  if (next === 0) return 0;
  if (next === times.length) return bytes[next - 1];
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return bytes[next - 1] + share * (bytes[next] - bytes[next - 1]);
}

/** The mean bytes a second in each of `count` equal parts of the range. */
export function throughputOver(
  curve: MovedCurve,
  { start, end }: TimeRange,
  count: number,
): number[] {
  const stepNs = (end - start) / count;
  let before = movedBy(curve, start);
  return Array.from({ length: count }, (_, part) => {
    const after = movedBy(curve, start + (part + 1) * stepNs);
    const rate = ((after - before) / stepNs) * 1e9;
    before = after;
    return rate;
  });
}
