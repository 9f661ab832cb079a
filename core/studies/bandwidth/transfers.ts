import type { CommandRow, Trace } from '../../trace/model.ts';
import { movedCurveOf, type MovedCurve } from './throughput.ts';
import { directionOf, DIRECTIONS, transferRate, type Direction } from '../../analysis/transfer.ts';

/** A transfer, standing also for `count - 1` others of nearly its size and rate. */
export interface TransferDot {
  row: CommandRow;
  direction: Direction;
  bytes: number;
  bytesPerSecond: number;
  count: number;
}

export interface BufferTotal {
  buffer: string;
  direction: Direction;
  /** Zero-copy commands are totalled apart from those that moved data. */
  zeroCopy: boolean;
  count: number;
  bytes: number;
  ns: number;
  /** Its longest transfer. */
  row: CommandRow;
}

/** All that the Bandwidth view shows of a trace. Plain data, for a worker to make. */
export interface TransferIndex {
  /** Only the directions in which something moved. */
  flows: { direction: Direction; count: number; curve: MovedCurve }[];
  dots: TransferDot[];
  /** Most bytes first. */
  totals: BufferTotal[];
  /** How many smaller totals were left out of that list. */
  moreTotals: number;
  zeroCopyCount: number;
}

/** Two dots within 4% of each other in both size and rate cover the same pixels. */
const CELLS_PER_DOUBLING = 16;
const CELLS_PER_AXIS = 2048;
const MERGED_FROM = 2000;
const MOST_TOTALS = 2000;

function cellOf(value: number): number {
  return Math.floor(Math.log2(value) * CELLS_PER_DOUBLING) + CELLS_PER_AXIS / 4;
}

/** A trace from another tool may not name buffers; the command's own name then stands in. */
function bufferNamer(trace: Trace): (row: CommandRow, direction: Direction) => string {
  const { commands, traits, names } = trace;
  const bufferNames = new Map(trace.buffers.map(({ id, name }) => [id, name]));
  return (row, direction) => {
    const { reads, writes } = traits[commands.traits[row]];
    const access =
      direction === 'to-host' ? (reads?.[0] ?? writes?.[0]) : (writes?.[0] ?? reads?.[0]);
    return (access && bufferNames.get(access.buffer)) ?? names[commands.name[row]];
  };
}

export function indexTransfers(trace: Trace): TransferIndex {
  const { commands } = trace;
  const { start, end } = commands;
  const nameOf = bufferNamer(trace);
  const gathered = DIRECTIONS.map((direction) => ({
    direction,
    count: 0,
    dots: new Map<number, TransferDot>(),
    moved: new Map<string, BufferTotal>(),
    unmoved: new Map<string, BufferTotal>(),
  }));
  /** For each row that moved data: its direction's place in DIRECTIONS, plus one. */
  const marks = new Uint8Array(commands.count);
  let zeroCopyCount = 0;

  for (let row = 0; row < commands.count; row++) {
    const rate = transferRate(trace, row);
    const direction = directionOf(commands.type[row]);
    if (rate === null || direction === null) continue;
    const place = DIRECTIONS.indexOf(direction);
    const flow = gathered[place];
    const bytes = commands.bytes[row];
    const zeroCopy = rate === 'zero-copy';

    const totals = zeroCopy ? flow.unmoved : flow.moved;
    const buffer = nameOf(row, direction);
    let total = totals.get(buffer);
    if (!total) {
      total = { buffer, direction, zeroCopy, count: 0, bytes: 0, ns: 0, row };
      totals.set(buffer, total);
    }
    total.count++;
    total.bytes += bytes;
    total.ns += end[row] - start[row];
    if (end[row] - start[row] > end[total.row] - start[total.row]) total.row = row;

    if (zeroCopy) {
      zeroCopyCount++;
      continue;
    }
    marks[row] = place + 1;
    const key =
      ++flow.count < MERGED_FROM ? -flow.count : cellOf(bytes) * CELLS_PER_AXIS + cellOf(rate);
    const dot = flow.dots.get(key);
    if (dot) dot.count++;
    else flow.dots.set(key, { row, direction, bytes, bytesPerSecond: rate, count: 1 });
  }

  const flows = gathered.flatMap(({ direction, count }, place) => {
    if (count === 0) return [];
    const rows = new Uint32Array(count);
    for (let row = 0, at = 0; at < count; row++) if (marks[row] === place + 1) rows[at++] = row;
    return [{ direction, count, curve: movedCurveOf(commands, rows) }];
  });
  const totals = gathered
    .flatMap(({ moved, unmoved }) => [...moved.values(), ...unmoved.values()])
    .sort((a, b) => b.bytes - a.bytes);
  return {
    flows,
    dots: gathered.flatMap(({ dots }) => [...dots.values()]),
    totals: totals.slice(0, MOST_TOTALS),
    moreTotals: Math.max(0, totals.length - MOST_TOTALS),
    zeroCopyCount,
  };
}
