import { sortRows } from '../base/sorted-rows.ts';
import {
  COMMAND_TYPES,
  type CommandRow,
  type CommandTable,
  isSynchronisation,
  NONE,
  type Trace,
  TypeCode,
} from '../trace/model.ts';
import { hostTimedFlags } from './blind-spots.ts';
import {
  appearedAt,
  deviceIndexOfQueues,
  doneAt,
  inOrderFlags,
  isTransfer,
  NEGLIGIBLE_OVERLAP,
  overlapNoiseNs,
} from './commands.ts';
import type { Analysis } from './model.ts';
import { Coverage, SpanSet } from './spans.ts';

export interface Extent {
  startNs: number;
  endNs: number;
  /** The time between repeats, or between the spans of a range. */
  pauses: SpanSet;
  repeatsNs: number[];
}

/** Null until some command has ended. */
export function measureExtent(
  { commands, meta }: Trace,
  repeatStarts: CommandRow[],
): Extent | null {
  const spans = meta.part?.spans ?? [];
  // A command of a range may have been enqueued long before it.
  const notBefore = spans.length > 0 ? spans[0][0] : -Infinity;
  const pauses = new SpanSet(repeatStarts.length);
  let startNs = Infinity;
  let endNs = -Infinity;
  let from = 0;
  const repeatsNs: number[] = [];
  for (const to of [...repeatStarts, commands.count]) {
    const previousEnd = endNs;
    let first = Infinity;
    for (let row = from; row < to; row++) {
      let appeared = appearedAt(commands, row);
      if (appeared < notBefore)
        appeared = commands.start[row] < notBefore ? commands.start[row] : notBefore;
      const done = doneAt(commands, row);
      if (appeared < first) first = appeared;
      if (done > endNs) endNs = done;
    }
    if (previousEnd > -Infinity && first > previousEnd && endNs >= first)
      pauses.add(previousEnd, first);
    if (endNs >= first) repeatsNs.push(endNs - first);
    startNs = Math.min(startNs, first);
    from = to;
  }
  if (!(endNs >= startNs)) return null;
  if (spans.length < 2) return { startNs, endNs, pauses, repeatsNs };
  const outside = new SpanSet();
  SpanSet.of(spans).forEachGap(startNs, endNs, (from, to) => outside.add(from, to));
  if (repeatsNs.length === 1) repeatsNs[0] -= outside.totalNs;
  return { startNs, endNs, pauses: pauses.union(outside), repeatsNs };
}

export interface DeviceUse {
  /** When it was doing any work. */
  working: SpanSet;
  /** When it had two or more kernels to run. */
  crowded: SpanSet;
  kernels: Coverage;
  uploads: Coverage;
  downloads: Coverage;
}

export interface Occupancy extends Pick<Analysis, 'busyNs' | 'transferNs' | 'queues'> {
  /** The rows that have times, earliest start first. */
  byStart: Uint32Array;
  /** When any command was doing work. */
  working: SpanSet;
  /** Null where it may come from the host's clock, which sees a command's end late. */
  overlapNs: number | null;
  /** One entry for each of `Trace.devices`. */
  devices: DeviceUse[];
}

function timedRowsByStart({ count, start }: CommandTable): Uint32Array {
  const rows = new Uint32Array(count);
  let size = 0;
  for (let row = 0; row < count; row++) if (!Number.isNaN(start[row])) rows[size++] = row;
  const timed = rows.subarray(0, size);
  sortRows(timed, start);
  return timed;
}

export function measureOccupancy(trace: Trace): Occupancy {
  const { commands } = trace;
  const byStart = timedRowsByStart(commands);
  const working = new SpanSet(byStart.length);
  const all = new Coverage();
  const transfers = new Coverage();
  const types = COMMAND_TYPES.map(() => new Coverage());
  const queues = trace.queues.map(() => new Coverage());
  const devices = trace.devices.map(() => ({
    working: trace.devices.length === 1 ? working : new SpanSet(),
    crowded: new SpanSet(),
    kernels: new Coverage(),
    uploads: new Coverage(),
    downloads: new Coverage(),
  }));
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const newestStarted = new Int32Array(queues.length).fill(NONE);
  const outOfTurn = new Uint8Array(queues.length);
  const lastToEndNs = new Float64Array(queues.length);
  const inOrder = inOrderFlags(trace);
  const hostTimed = hostTimedFlags(trace);

  for (let i = 0; i < byStart.length; i++) {
    const row = byStart[i];
    const type = commands.type[row];
    const start = commands.start[row];
    const end = doneAt(commands, row);
    types[type].add(start, end);
    if (isSynchronisation(type)) continue;
    all.add(start, end);
    working.add(start, end);
    if (isTransfer(type)) transfers.add(start, end);
    const queue = commands.queue[row];
    if (queue === NONE) continue;
    // Where the order is promised, it takes more than noise to show that it was broken.
    const noiseNs = inOrder[queue]
      ? overlapNoiseNs(trace, lastToEndNs[queue])
      : lastToEndNs[queue] * NEGLIGIBLE_OVERLAP;
    const overtaker = newestStarted[queue];
    const overtakenByNs = row < overtaker ? end - commands.start[overtaker] : 0;
    if (Math.max(queues[queue].until - start, overtakenByNs) > noiseNs) outOfTurn[queue] = 1;
    if (row > newestStarted[queue]) newestStarted[queue] = row;
    if (end > queues[queue].until) lastToEndNs[queue] = end - start;
    queues[queue].add(start, end);
    if (deviceOfQueue[queue] === NONE) continue;
    const device = devices[deviceOfQueue[queue]];
    device.working.add(start, end);
    if (type === TypeCode.kernel && start < device.kernels.until)
      device.crowded.add(start, Math.min(end, device.kernels.until));
    if (type === TypeCode.kernel) device.kernels.add(start, end);
    else if (type === TypeCode.write) device.uploads.add(start, end);
    else if (type === TypeCode.read) device.downloads.add(start, end);
  }

  const counts = new Uint32Array(queues.length);
  for (let row = 0; row < commands.count; row++)
    if (commands.queue[row] !== NONE) counts[commands.queue[row]]++;
  const busyNs: Analysis['busyNs'] = {};
  types.forEach(({ until, onceNs }, type) => {
    if (until > -Infinity) busyNs[COMMAND_TYPES[type]] = onceNs;
  });
  return {
    byStart,
    working,
    devices,
    busyNs,
    overlapNs: all.twiceNs > 0 && hostTimed.includes(1) ? null : all.twiceNs,
    transferNs: transfers.onceNs,
    queues: queues.map(({ onceNs, twiceNs }, queue) => ({
      commandCount: counts[queue],
      busyNs: onceNs,
      overlapNs: twiceNs,
      outOfOrderObserved:
        hostTimed[queue] || (counts[queue] > 0 && newestStarted[queue] === NONE)
          ? undefined
          : outOfTurn[queue] === 1,
    })),
  };
}
