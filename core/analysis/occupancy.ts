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
import { appearedAt, deviceIndexOfQueues, doneAt, isTransfer } from './commands.ts';
import type { Analysis } from './model.ts';
import { Coverage, SpanSet } from './spans.ts';

export interface Extent {
  startNs: number;
  endNs: number;
  /** The time between repeats. */
  pauses: SpanSet;
  repeatsNs: number[];
}

/** Null until some command has ended. */
export function measureExtent(commands: CommandTable, repeatStarts: CommandRow[]): Extent | null {
  const pauses = new SpanSet(repeatStarts.length);
  let startNs = Infinity;
  let endNs = -Infinity;
  let from = 0;
  const repeatsNs: number[] = [];
  for (const to of [...repeatStarts, commands.count]) {
    const previousEnd = endNs;
    let first = Infinity;
    for (let row = from; row < to; row++) {
      const appeared = appearedAt(commands, row);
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
  return endNs >= startNs ? { startNs, endNs, pauses, repeatsNs } : null;
}

export interface DeviceUse {
  kernels: Coverage;
  uploads: Coverage;
  downloads: Coverage;
}

export interface Occupancy extends Pick<Analysis, 'busyNs' | 'transferNs' | 'queues'> {
  /** The rows that have times, earliest start first. */
  byStart: Uint32Array;
  /** When any command was doing work. */
  working: SpanSet;
  overlapNs: number;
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
    kernels: new Coverage(),
    uploads: new Coverage(),
    downloads: new Coverage(),
  }));
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const newestStarted = new Int32Array(queues.length).fill(NONE);
  const outOfTurn = new Uint8Array(queues.length);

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
    queues[queue].add(start, end);
    if (row < newestStarted[queue]) outOfTurn[queue] = 1;
    else newestStarted[queue] = row;
    if (deviceOfQueue[queue] === NONE) continue;
    const device = devices[deviceOfQueue[queue]];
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
    overlapNs: all.twiceNs,
    transferNs: transfers.onceNs,
    queues: queues.map(({ onceNs, twiceNs }, queue) => ({
      commandCount: counts[queue],
      busyNs: onceNs,
      overlapNs: twiceNs,
      outOfOrderObserved: twiceNs > 0 || outOfTurn[queue] === 1,
    })),
  };
}
