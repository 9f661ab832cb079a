import { sharedColumn } from '../trace/columns.ts';
import { COMMAND_TYPES, type CommandTable, type CommandType } from '../trace/model.ts';
import { positionsIn, type TimeRange } from './detail.ts';
import type { Lanes } from '../trace/lanes.ts';

export interface Total {
  count: number;
  /** Running time inside the range. */
  ns: number;
  /** Whole transfers, even where the range holds only a part of one. */
  bytes: number;
}

export interface TypeTotal extends Total {
  type: CommandType;
}

export interface NameTotal extends TypeTotal {
  /** Index into `Trace.names`. */
  name: number;
}

const STRIDE = 512;
const FIGURES = 3;
const WIDTH = COMMAND_TYPES.length * FIGURES;

/** Count, time and bytes by type over the first 512·k of `lanes.rows`, for every k. */
export function buildRunningTotals(commands: CommandTable, { rows }: Lanes): Float64Array {
  const strides = Math.floor(rows.length / STRIDE);
  const running = sharedColumn(Float64Array, (strides + 1) * WIDTH);
  const sums = new Float64Array(WIDTH);
  for (let stride = 0; stride < strides; stride++) {
    addRows(sums, commands, rows, stride * STRIDE, (stride + 1) * STRIDE);
    running.set(sums, (stride + 1) * WIDTH);
  }
  return running;
}

function addRows(
  sums: Float64Array,
  { type, start, end, bytes }: CommandTable,
  rows: Uint32Array,
  from: number,
  to: number,
): void {
  for (let at = from; at < to; at++) {
    const row = rows[at];
    const slot = type[row] * FIGURES;
    sums[slot]++;
    sums[slot + 1] += end[row] - start[row];
    sums[slot + 2] += bytes[row] || 0;
  }
}

function nsOutside(
  { start, end }: Pick<CommandTable, 'start' | 'end'>,
  row: number,
  range: TimeRange,
): number {
  return Math.max(0, range.start - start[row]) + Math.max(0, end[row] - range.end);
}

/** The commands that touch the range, by type, largest time first. */
export function totalsByType(
  commands: CommandTable,
  lanes: Lanes,
  running: Float64Array,
  range: TimeRange,
): TypeTotal[] {
  const { rows } = lanes;
  const sums = new Float64Array(WIDTH);
  for (let lane = 0; lane + 1 < lanes.laneStarts.length; lane++) {
    const [from, to] = positionsIn(lanes, commands, lane, range);
    if (from === to) continue;
    const first = Math.ceil(from / STRIDE);
    const last = Math.floor(to / STRIDE);
    if (first < last) {
      addRows(sums, commands, rows, from, first * STRIDE);
      addRows(sums, commands, rows, last * STRIDE, to);
      for (let slot = 0; slot < WIDTH; slot++) {
        sums[slot] += running[last * WIDTH + slot] - running[first * WIDTH + slot];
      }
    } else {
      addRows(sums, commands, rows, from, to);
    }
    for (const row of new Set([rows[from], rows[to - 1]])) {
      sums[commands.type[row] * FIGURES + 1] -= nsOutside(commands, row, range);
    }
  }
  return COMMAND_TYPES.map((type, code) => {
    const [count, ns, bytes] = sums.subarray(code * FIGURES);
    return { type, count, ns, bytes };
  })
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.ns - a.ns);
}

/** The same by name. This reads every command in the range, so callers bound their number. */
export function totalsByName(commands: CommandTable, lanes: Lanes, range: TimeRange): NameTotal[] {
  const totals = new Map<number, NameTotal>();
  for (let lane = 0; lane + 1 < lanes.laneStarts.length; lane++) {
    const [from, to] = positionsIn(lanes, commands, lane, range);
    for (let at = from; at < to; at++) {
      const row = lanes.rows[at];
      const name = commands.name[row];
      const key = name * COMMAND_TYPES.length + commands.type[row];
      let total = totals.get(key);
      if (!total) {
        total = { name, type: COMMAND_TYPES[commands.type[row]], count: 0, ns: 0, bytes: 0 };
        totals.set(key, total);
      }
      total.count++;
      total.ns += commands.end[row] - commands.start[row] - nsOutside(commands, row, range);
      total.bytes += commands.bytes[row] || 0;
    }
  }
  return [...totals.values()].sort((a, b) => b.ns - a.ns);
}
