import { sharedColumn } from '../../trace/columns.ts';
import { isSynchronisation, NONE, type Trace } from '../../trace/model.ts';
import { doneAt } from '../commands.ts';
import { wholeSpan } from '../wall/whole-span.ts';
import { rangeOfCommands } from './range-members.ts';

export interface RangeTotal {
  /** Index into `Trace.names`. */
  name: number;
  count: number;
  hostNs: number;
  /** How long the commands ran that were enqueued in it, or in a range within it. */
  deviceNs: number;
  /** Of its first instance. */
  depth: number;
}

export interface RangeTotals {
  /** In the order in which they first began. */
  byName: RangeTotal[];
  /** For each row of `Trace.ranges`. */
  deviceNs: Float64Array;
}

const MAX_RANGE_NAMES = 10_000;

/** A range that never ended lasts as long as the trace. One within another of its name adds no time. */
export function rangeTotalsOf(trace: Trace): RangeTotals {
  const { commands, ranges, threads } = trace;
  const deviceNs = sharedColumn(Float64Array, ranges.count);
  if (ranges.count === 0) return { byName: [], deviceNs };
  rangeOfCommands(trace).forEach((range, row) => {
    if (range !== NONE && !isSynchronisation(commands.type[row]))
      deviceNs[range] += doneAt(commands, row) - commands.start[row] || 0;
  });
  for (let range = ranges.count - 1; range >= 0; range--)
    if (ranges.parent[range] !== NONE) deviceNs[ranges.parent[range]] += deviceNs[range];

  const [, endNs] = wholeSpan(trace) ?? [0, 0];
  const totals = new Map<number, RangeTotal>();
  const depth = new Uint32Array(ranges.count);
  const countedUntil = new Map<number, number>();
  for (let range = 0; range < ranges.count; range++) {
    const [name, parent] = [ranges.name[range], ranges.parent[range]];
    if (parent !== NONE) depth[range] = depth[parent] + 1;
    let total = totals.get(name);
    if (!total) {
      if (totals.size === MAX_RANGE_NAMES) continue;
      totals.set(name, (total = { name, count: 0, hostNs: 0, deviceNs: 0, depth: depth[range] }));
    }
    total.count++;
    const end = Number.isNaN(ranges.end[range]) ? endNs : ranges.end[range];
    const key = ranges.thread[range] + threads.length * name;
    if (parent !== NONE && end <= (countedUntil.get(key) ?? -Infinity)) continue;
    countedUntil.set(key, end);
    total.hostNs += end - ranges.start[range];
    total.deviceNs += deviceNs[range];
  }
  return { byName: [...totals.values()], deviceNs };
}
