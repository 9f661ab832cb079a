/**
 * Maps a device's clock to the host's from cause and effect alone: no stamp of a command precedes
 * its enqueue, and none follows the moment the host saw it finished. `clGetDeviceAndHostTimer`
 * would be simpler, but most drivers lack it.
 */
import type { RawTables } from './raw-tables.ts';

/** host = offset + stamp * rate */
export interface ClockMapping {
  offset: number;
  rate: number;
}

export interface ClockFit extends ClockMapping {
  /** Rows whose stamps no mapping could reconcile with the others. */
  impossibleRows: number[];
  /** How far the worst command still ends after the host saw it finished. */
  contradictionNs: number;
  spanNs: number;
}

/** Crystals differ by up to 100 parts in a million, and NTP slews by up to 500. */
const MAX_DRIFT = 1e-3;
/** Below this, disagreement is the noise of reading two clocks, and the rate stays exactly 1. */
const DRIFT_TOLERANCE_NS = 20_000;
const IMPOSSIBLE_SLACK_NS = 1e6;
const MEDIAN_SAMPLES = 1001;

/** Each command says that its earliest `stamp` was taken after the host time `after`. */
interface Evidence {
  rows: Uint32Array;
  stamp(row: number): number;
  after: Float64Array;
}

function sampledMedian(rows: Uint32Array, valueOf: (row: number) => number): number {
  const count = Math.min(rows.length, MEDIAN_SAMPLES);
  const values = Float64Array.from({ length: count }, (_, i) =>
    valueOf(rows[Math.floor((i * rows.length) / count)]),
  );
  return values.sort()[(count - 1) >> 1];
}

function earliestOffset({ rows, stamp, after }: Evidence, rate: number): number {
  let offset = -Infinity;
  for (const row of rows) offset = Math.max(offset, after[row] - stamp(row) * rate);
  return offset;
}

/** The line that lies above every enqueue and closest to them all is an edge of their upper hull. */
function hullRate({ rows, stamp, after }: Evidence): number {
  const xs: number[] = [];
  const ys: number[] = [];
  let meanX = 0;
  for (const row of rows) {
    const x = stamp(row);
    const y = after[row] - x;
    meanX += x / rows.length;
    let last = xs.length - 1;
    if (last >= 0 && x <= xs[last]) continue;
    while (
      last >= 1 &&
      (ys[last] - ys[last - 1]) * (x - xs[last]) <= (y - ys[last]) * (xs[last] - xs[last - 1])
    )
      last--;
    xs.length = ys.length = last + 1;
    xs.push(x);
    ys.push(y);
  }
  const right = Math.max(
    1,
    xs.findIndex((x) => x >= meanX),
  );
  const drift = (ys[right] - ys[right - 1]) / (xs[right] - xs[right - 1]);
  return Math.abs(drift) <= MAX_DRIFT ? 1 + drift : 1;
}

/** The furthest that a mapped stamp falls after a host time that should have followed it. */
function overshoot(
  rows: Uint32Array,
  stamps: Float64Array,
  limits: Float64Array,
  { offset, rate }: ClockMapping,
): number {
  let worst = 0;
  for (const row of rows) {
    const late = offset + stamps[row] * rate - limits[row];
    if (late > worst) worst = late;
  }
  return worst;
}

/** `timedRows` are one device's commands that have a START and an END in the right order. */
export function fitClock(captured: RawTables, timedRows: Uint32Array): ClockFit {
  const { queued, start, end, callStart, callEnd, seenAt } = captured.commands.columns;
  const stamp = (row: number): number => (queued[row] <= start[row] ? queued[row] : start[row]);
  const spanNs = Math.abs(seenAt[timedRows[timedRows.length - 1]] - callStart[timedRows[0]]);

  const slack = IMPOSSIBLE_SLACK_NS + spanNs * MAX_DRIFT;
  const lowest = sampledMedian(timedRows, (row) => callStart[row] - stamp(row)) - slack;
  const highest = sampledMedian(timedRows, (row) => seenAt[row] - end[row]) + slack;
  const impossibleRows: number[] = [];
  const rows = new Uint32Array(timedRows.length);
  let count = 0;
  for (const row of timedRows) {
    if (callStart[row] - stamp(row) > highest || seenAt[row] - end[row] < lowest)
      impossibleRows.push(row);
    else rows[count++] = row;
  }
  const evidence: Evidence = { rows: rows.subarray(0, count), stamp, after: callStart };

  const mappingAt = (rate: number): ClockMapping => ({
    offset: earliestOffset(evidence, rate),
    rate,
  });
  // QUEUED counts by its median, since NVIDIA stamps it late for a command behind a user event.
  const disagreement = ({ offset, rate }: ClockMapping): number =>
    Math.max(
      overshoot(evidence.rows, end, seenAt, { offset, rate }),
      sampledMedian(evidence.rows, (row) => offset + queued[row] * rate - callEnd[row] || 0) || 0,
    );
  let mapping = mappingAt(1);
  const steadyDisagreement = disagreement(mapping);
  if (steadyDisagreement > DRIFT_TOLERANCE_NS) {
    const drifting = mappingAt(hullRate(evidence));
    if (disagreement(drifting) < steadyDisagreement / 2) mapping = drifting;
  }
  return {
    ...mapping,
    impossibleRows,
    contradictionNs: overshoot(evidence.rows, end, seenAt, mapping),
    spanNs,
  };
}
