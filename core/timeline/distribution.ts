import type { NameStatistics } from '../analysis/model.ts';
import { partTest } from '../analysis/splits.ts';
import { sharedColumn } from '../trace/columns.ts';
import { TypeCode, type CommandType, type Trace } from '../trace/model.ts';

/** The durations of the commands of one name and type, in bins. */
export interface Distribution {
  /** Whole nanoseconds, one more than there are bins. A bin holds its lower edge and not its upper. */
  edges: number[];
  /** Bins grow by a factor, since equal ones would put all but the outliers in the first. */
  logarithmic: boolean;
  /** Bin b holds `rows[binStarts[b]]` up to `rows[binStarts[b + 1]]`, in the order of enqueueing. */
  binStarts: Uint32Array;
  rows: Uint32Array;
  /** For each bin that is not empty, the row that ran longest. */
  slowest: Uint32Array;
}

const MOST_BINS = 40;
const LOGARITHMIC_FROM_RATIO = 10;

function edgesBetween(least: number, above: number, bins: number, logarithmic: boolean): number[] {
  const edges = new Set([least]);
  for (let bin = 1; bin < bins; bin++) {
    const share = bin / bins;
    const edge = logarithmic
      ? (least + 1) * ((above + 1) / (least + 1)) ** share - 1
      : least + (above - least) * share;
    edges.add(Math.round(edge));
  }
  return [...edges.add(above)];
}

export function binOf(edges: number[], ns: number): number {
  let bin = 0;
  for (let step = 32; step > 0; step >>= 1) {
    if (bin + step < edges.length - 1 && edges[bin + step] <= ns) bin += step;
  }
  return bin;
}

export function distributionOf(
  trace: Trace,
  name: number,
  type: CommandType,
  split?: NameStatistics['split'],
): Distribution {
  const isInPart = partTest(trace, split);
  const { commands } = trace;
  const { start, end } = commands;
  const code = TypeCode[type];
  const found = new Uint32Array(commands.count);
  let count = 0;
  let least = Infinity;
  let most = 0;
  for (let row = 0; row < commands.count; row++) {
    if (commands.name[row] !== name || commands.type[row] !== code || !isInPart(row)) continue;
    const ns = end[row] - start[row];
    if (Number.isNaN(ns)) continue;
    found[count++] = row;
    least = Math.min(least, ns);
    most = Math.max(most, ns);
  }

  const logarithmic = most > LOGARITHMIC_FROM_RATIO * Math.max(least, 1);
  const bins = Math.min(MOST_BINS, 8 + Math.ceil(2 * Math.sqrt(count)));
  const edges = edgesBetween(Math.min(least, most), most + 1, bins, logarithmic);
  const binStarts = new Uint32Array(edges.length);
  const slowest = new Uint32Array(edges.length - 1);
  const slowestNs = new Float64Array(edges.length - 1).fill(-1);
  const bin = new Uint8Array(count);
  for (let at = 0; at < count; at++) {
    const ns = end[found[at]] - start[found[at]];
    bin[at] = binOf(edges, ns);
    binStarts[bin[at] + 1]++;
    if (ns <= slowestNs[bin[at]]) continue;
    slowestNs[bin[at]] = ns;
    slowest[bin[at]] = found[at];
  }
  for (let at = 1; at < binStarts.length; at++) binStarts[at] += binStarts[at - 1];

  const rows = sharedColumn(Uint32Array, count);
  const next = binStarts.slice();
  for (let at = 0; at < count; at++) rows[next[bin[at]]++] = found[at];
  return { edges, logarithmic, binStarts, rows, slowest };
}
