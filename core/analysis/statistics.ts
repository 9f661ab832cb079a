import { isHostTimed, maySeemTooShort } from './blind-spots.ts';
import { transferRate } from './transfer.ts';
import { COMMAND_TYPES, type CommandTable, NONE, type Trace } from '../trace/model.ts';
import { type Analysis, MAX_STATISTICS, type NameStatistics } from './model.ts';
import { type SplitName, SPLITS } from './splits.ts';
import { quantile, quantileInPlace } from '../base/quantiles.ts';

/** Timed commands, grouped by name and type. */
interface Groups {
  /** NONE for a command without times. */
  ofRow: Int32Array;
  sizes: Uint32Array;
  totalNs: Float64Array;
}

function groupRows({ count, name, type, start, end }: CommandTable, nameCount: number): Groups {
  const room = Math.min(count, nameCount * COMMAND_TYPES.length);
  const firstOfName = new Int32Array(nameCount).fill(NONE);
  const nextOfName = new Int32Array(room);
  const typeOfGroup = new Uint8Array(room);
  const totalNs = new Float64Array(room);
  const sizes = new Uint32Array(room);
  const ofRow = new Int32Array(count).fill(NONE);
  let groupCount = 0;
  for (let row = 0; row < count; row++) {
    if (Number.isNaN(start[row])) continue;
    let group = firstOfName[name[row]];
    while (group !== NONE && typeOfGroup[group] !== type[row]) group = nextOfName[group];
    if (group === NONE) {
      group = groupCount++;
      typeOfGroup[group] = type[row];
      nextOfName[group] = firstOfName[name[row]];
      firstOfName[name[row]] = group;
    }
    ofRow[row] = group;
    sizes[group]++;
    totalNs[group] += end[row] - start[row];
  }
  return { ofRow, sizes, totalNs: totalNs.subarray(0, groupCount) };
}

/** Divides each group by the parts of its commands. */
function splitGroups(
  { start, end }: CommandTable,
  { ofRow, totalNs: whole }: Groups,
  partOf: (row: number) => string,
): Groups {
  const parts = new Array<Map<string, number> | undefined>(whole.length);
  const sizes: number[] = [];
  const totalNs: number[] = [];
  for (let row = 0; row < ofRow.length; row++) {
    if (ofRow[row] === NONE) continue;
    const known = (parts[ofRow[row]] ??= new Map<string, number>());
    const part = partOf(row);
    let group = known.get(part);
    if (group === undefined) {
      known.set(part, (group = sizes.length));
      sizes.push(0);
      totalNs.push(0);
    }
    ofRow[row] = group;
    sizes[group]++;
    totalNs[group] += end[row] - start[row];
  }
  return { ofRow, sizes: Uint32Array.from(sizes), totalNs: Float64Array.from(totalNs) };
}

function largestGroups(totalNs: Float64Array): number[] {
  const share = 1 - MAX_STATISTICS / totalNs.length;
  const cutoff = share > 0 ? quantile(totalNs, share) : -Infinity;
  const groups: number[] = [];
  totalNs.forEach((total, group) => total > cutoff && groups.push(group));
  for (let group = 0; group < totalNs.length && groups.length < MAX_STATISTICS; group++)
    if (totalNs[group] === cutoff) groups.push(group);
  return groups.sort((a, b) => totalNs[b] - totalNs[a] || a - b).slice(0, MAX_STATISTICS);
}

/** An amount over the time of the commands that state one. */
class Throughput {
  private amount = 0;
  private ns = 0;

  add(amount: number, ns: number): void {
    if (!(amount > 0)) return;
    this.amount += amount;
    this.ns += ns;
  }

  get perSecond(): number | null {
    return this.ns > 0 ? (this.amount / this.ns) * 1e9 : null;
  }
}

class Tally {
  count = 0;
  minNs = Infinity;
  maxNs = -Infinity;
  longest = NONE;
  bytes = 0;
  readonly operations = new Throughput();
  readonly moved = new Throughput();

  constructor(readonly durations: Float64Array) {}
}

/** Goes through the rows in order, since a pass for each name would miss the cache at every row. */
function fillTallies(trace: Trace, ofRow: Int32Array, tallies: Tally[], placeOf: Int32Array): void {
  const { commands, traits } = trace;
  const { count, start, end, bytes } = commands;
  const hostTimed = isHostTimed(trace);
  const statedOperations = Float64Array.from(traits, ({ work }) => work?.operations ?? 0);
  const statedBytes = Float64Array.from(traits, ({ work }) => work?.bytes ?? 0);
  for (let row = 0; row < count; row++) {
    if (ofRow[row] === NONE || placeOf[ofRow[row]] === NONE) continue;
    const tally = tallies[placeOf[ofRow[row]]];
    const ns = end[row] - start[row];
    tally.durations[tally.count++] = ns;
    if (ns < tally.minNs) tally.minNs = ns;
    if (ns > tally.maxNs) {
      tally.maxNs = ns;
      tally.longest = row;
    }
    if (bytes[row] > 0) tally.bytes += bytes[row];
    if (hostTimed && maySeemTooShort(trace, row)) continue;
    tally.operations.add(statedOperations[commands.traits[row]], ns);
    tally.moved.add(statedBytes[commands.traits[row]] || bytes[row], ns);
  }
}

function summarise(trace: Trace, tally: Tally, totalNs: number): NameStatistics {
  const { count, minNs, maxNs, longest, bytes, durations } = tally;
  const zeroCopy = transferRate(trace, longest) === 'zero-copy';
  return {
    name: trace.commands.name[longest],
    type: COMMAND_TYPES[trace.commands.type[longest]],
    count,
    totalNs,
    minNs,
    medianNs: quantileInPlace(durations, 0.5),
    p95Ns: quantileInPlace(durations, 0.95),
    maxNs,
    bytes,
    longest,
    operationsPerSecond: tally.operations.perSecond,
    bytesPerSecond: zeroCopy ? 'zero-copy' : tally.moved.perSecond,
  };
}

export type Statistics = Pick<Analysis, 'statistics' | 'nameCount'>;

export function statisticsByName(trace: Trace, by?: SplitName): Statistics {
  const byName = groupRows(trace.commands, trace.names.length);
  const partOf = by && SPLITS[by].partOf(trace);
  const { ofRow, sizes, totalNs } = partOf ? splitGroups(trace.commands, byName, partOf) : byName;
  const kept = largestGroups(totalNs);
  const placeOf = new Int32Array(totalNs.length).fill(NONE);
  kept.forEach((group, place) => (placeOf[group] = place));
  const tallies = kept.map((group) => new Tally(new Float64Array(sizes[group])));
  fillTallies(trace, ofRow, tallies, placeOf);
  return {
    nameCount: totalNs.length,
    statistics: kept.map((group, place) => ({
      ...summarise(trace, tallies[place], totalNs[group]),
      ...(partOf && { split: { by, part: partOf(tallies[place].longest) } }),
    })),
  };
}
