import { sortRows } from '../../base/sorted-rows.ts';
import type { WorkGroupTimes } from '../../trace/model.ts';
import type { GroupTimes } from './geometry.ts';

/** Groups on compute units over time, in one run. Groups that share a unit at once get a lane each. */
export interface Schedule {
  /** Each group's lane; -1 where its times are unknown. */
  lane: Int32Array;
  laneCount: number;
  end: Float64Array;
  spanNs: number;
  /** In order. A device that does not tell its units has one entry, whose `unit` is null. */
  units: { unit: number | null; firstLane: number; laneCount: number }[];
}

/** Starts come from one run, so they go with that run's durations where those were kept. */
export function endsOf({ start, duration, observed = duration }: GroupTimes): Float64Array {
  return start.map((time, group) => time + observed[group]);
}

export function scheduleOf(times: WorkGroupTimes): Schedule | null {
  const { start, unit } = times;
  const end = endsOf(times);
  const byStart = new Uint32Array(end.length)
    .map((_, group) => group)
    .filter((group) => end[group] >= start[group]);
  if (byStart.length === 0) return null;
  const byEnd = byStart.slice();
  sortRows(byStart, start);
  sortRows(byEnd, end);

  const pools = new Map<number, { free: number[]; laneCount: number; firstLane: number }>();
  const poolOf = (group: number) => {
    const key = unit?.[group] ?? 0;
    const pool = pools.get(key) ?? { free: [], laneCount: 0, firstLane: 0 };
    pools.set(key, pool);
    return pool;
  };
  const lane = new Int32Array(end.length).fill(-1);
  let ended = 0;
  for (const group of byStart) {
    for (; end[byEnd[ended]] <= start[group] && lane[byEnd[ended]] >= 0; ended++) {
      poolOf(byEnd[ended]).free.push(lane[byEnd[ended]]);
    }
    const pool = poolOf(group);
    lane[group] = pool.free.pop() ?? pool.laneCount++;
  }

  let laneCount = 0;
  const units = [...pools]
    .sort(([a], [b]) => a - b)
    .map(([key, pool]) => {
      pool.firstLane = laneCount;
      laneCount += pool.laneCount;
      return { unit: unit ? key : null, firstLane: pool.firstLane, laneCount: pool.laneCount };
    });
  for (const group of byStart) lane[group] += poolOf(group).firstLane;
  return { lane, laneCount, end, spanNs: end[byEnd[byEnd.length - 1]], units };
}

/** A bar this wide gives up its last column, which sets it off from the next and shows the waves. */
const GAP_FROM_COLUMNS = 4;

/** The group to show in each cell of a picture of the schedule: the longest that runs there. */
export function rasterOfSchedule(
  { start, duration }: WorkGroupTimes,
  { lane, laneCount, end, spanNs }: Schedule,
  columns: number,
  mostRows: number,
): { columns: number; rows: number; groups: Int32Array } {
  const rows = Math.min(laneCount, mostRows);
  const groups = new Int32Array(columns * rows).fill(-1);
  const columnsPerNs = columns / (spanNs || 1);
  for (let group = 0; group < lane.length; group++) {
    if (lane[group] < 0) continue;
    const base = Math.floor((lane[group] * rows) / laneCount) * columns;
    const first = Math.min(columns - 1, Math.max(0, Math.floor(start[group] * columnsPerNs)));
    const width = Math.max(1, Math.floor(end[group] * columnsPerNs) - first);
    const stop = base + first + (width >= GAP_FROM_COLUMNS ? width - 1 : width);
    for (let cell = base + first; cell < stop; cell++) {
      if (groups[cell] < 0 || duration[group] > duration[groups[cell]]) groups[cell] = group;
    }
  }
  return { columns, rows, groups };
}
