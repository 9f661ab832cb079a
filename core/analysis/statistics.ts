import { transferRate } from '../bandwidth/transfer.ts';
import { COMMAND_TYPES, type CommandTable, NONE, type Trace } from '../trace/model.ts';
import { type Analysis, MAX_STATISTICS, type NameStatistics } from './model.ts';
import { quantile, quantileInPlace } from './quantiles.ts';

/** Timed commands, grouped by name and type. Group g is `rows[starts[g]]` up to `rows[starts[g + 1]]`. */
interface Groups {
  starts: Uint32Array;
  rows: Uint32Array;
  totalNs: Float64Array;
}

function groupRows({ count, name, type, start, end }: CommandTable, nameCount: number): Groups {
  const firstGroupOfName = new Int32Array(nameCount).fill(NONE);
  // Zeroed pages cost nothing until they are written, so room for a group a row is free.
  const nextOfSameName = new Int32Array(count);
  const typeOfGroup = new Uint8Array(count);
  const totalNs = new Float64Array(count);
  const starts = new Uint32Array(count + 2);
  let groupCount = 0;

  function groupOf(row: number): number {
    let group = firstGroupOfName[name[row]];
    while (group !== NONE && typeOfGroup[group] !== type[row]) group = nextOfSameName[group];
    if (group !== NONE) return group;
    typeOfGroup[groupCount] = type[row];
    nextOfSameName[groupCount] = firstGroupOfName[name[row]];
    firstGroupOfName[name[row]] = groupCount;
    return groupCount++;
  }

  for (let row = 0; row < count; row++) {
    if (Number.isNaN(start[row])) continue;
    const group = groupOf(row);
    starts[group + 2]++;
    totalNs[group] += end[row] - start[row];
  }
  for (let group = 0; group < groupCount; group++) starts[group + 2] += starts[group + 1];
  const rows = new Uint32Array(starts[groupCount + 1]);
  for (let row = 0; row < count; row++)
    if (!Number.isNaN(start[row])) rows[starts[groupOf(row) + 1]++] = row;
  return { starts, rows, totalNs: totalNs.subarray(0, groupCount) };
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

function perSecond(amount: number, ns: number): number | null {
  return amount > 0 && ns > 0 ? (amount / ns) * 1e9 : null;
}

function summarise(trace: Trace, rows: Uint32Array, totalNs: number): NameStatistics {
  const { commands, traits } = trace;
  const durations = new Float64Array(rows.length);
  let [minNs, maxNs, longest] = [Infinity, -Infinity, NONE];
  let [bytes, operations, operationsNs, movedBytes, movedNs] = [0, 0, 0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const ns = commands.end[row] - commands.start[row];
    durations[i] = ns;
    if (ns < minNs) minNs = ns;
    if (ns > maxNs) {
      maxNs = ns;
      longest = row;
    }
    if (commands.bytes[row] > 0) bytes += commands.bytes[row];
    const work = traits[commands.traits[row]].work;
    if (work?.operations) {
      operations += work.operations;
      operationsNs += ns;
    }
    const moved = work?.bytes ?? commands.bytes[row];
    if (moved > 0) {
      movedBytes += moved;
      movedNs += ns;
    }
  }
  const type = commands.type[longest];
  const zeroCopy = transferRate(trace, longest) === 'zero-copy';
  return {
    name: commands.name[longest],
    type: COMMAND_TYPES[type],
    count: rows.length,
    totalNs,
    minNs,
    medianNs: quantileInPlace(durations, 0.5),
    p95Ns: quantileInPlace(durations, 0.95),
    maxNs,
    bytes,
    longest,
    operationsPerSecond: perSecond(operations, operationsNs),
    bytesPerSecond: zeroCopy ? 'zero-copy' : perSecond(movedBytes, movedNs),
  };
}

export function statisticsByName(trace: Trace): Pick<Analysis, 'statistics' | 'nameCount'> {
  const { starts, rows, totalNs } = groupRows(trace.commands, trace.names.length);
  return {
    nameCount: totalNs.length,
    statistics: largestGroups(totalNs).map((group) =>
      summarise(trace, rows.subarray(starts[group], starts[group + 1]), totalNs[group]),
    ),
  };
}
