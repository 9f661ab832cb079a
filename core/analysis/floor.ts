import {
  type CommandRow,
  isSynchronisation,
  type NDRange,
  NONE,
  type Trace,
  type TraceDevice,
  TypeCode,
} from '../trace/model.ts';
import { deviceIndexOfQueues, doneAt } from './commands.ts';
import { statesAccesses } from './hazards/accesses.ts';
import type { DeviceUse } from './occupancy.ts';

export interface Floor {
  ns: number;
  cause: string;
}

/**
 * The longest chain of commands that need each other's data, by their durations. Wait lists are an
 * ordering's own choice, so they count only for user events and where accesses are unknown.
 */
export class LongestChain {
  private readonly chainNs: Float64Array;
  private readonly stated: Uint8Array;
  /** For each row, 1 if a link of its longest chain rests on a kernel's signature. */
  private readonly assumes: Uint8Array;
  /** Repeats follow one another, so each one's chains begin where the longest before it ended. */
  private repeatBaseNs = 0;
  private nextRepeat = 0;
  ns = 0;
  isAssumed = false;

  constructor(
    private readonly trace: Trace,
    private readonly repeatStarts: CommandRow[],
  ) {
    this.chainNs = new Float64Array(trace.commands.count);
    this.assumes = new Uint8Array(trace.commands.count);
    this.stated = Uint8Array.from(trace.traits, (traits) => Number(statesAccesses(traits)));
  }

  link(earlier: CommandRow, later: CommandRow, isAssumed = false): void {
    const { commands } = this.trace;
    // Two commands that did run at once prove that they can.
    if (doneAt(commands, earlier) > commands.start[later]) return;
    const assumes = isAssumed ? 1 : this.assumes[earlier];
    if (this.chainNs[earlier] === this.chainNs[later]) this.assumes[later] &= assumes;
    if (this.chainNs[earlier] <= this.chainNs[later]) return;
    this.chainNs[later] = this.chainNs[earlier];
    this.assumes[later] = assumes;
  }

  /** Call for every row in turn, after its links. */
  close(row: CommandRow): void {
    const { commands } = this.trace;
    if (this.nextRepeat < this.repeatStarts.length && row === this.repeatStarts[this.nextRepeat]) {
      this.nextRepeat++;
      this.repeatBaseNs = this.ns;
    }
    const { starts, values } = commands.waitsFor;
    const stated = this.stated[commands.traits[row]];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const awaited = values[at];
      const byData = stated && this.stated[commands.traits[awaited]];
      if (!byData || commands.type[awaited] === TypeCode.user) this.link(awaited, row);
    }
    const type = commands.type[row];
    const counts = !isSynchronisation(type) || type === TypeCode.user;
    const ownNs = counts ? doneAt(commands, row) - commands.start[row] || 0 : 0;
    this.chainNs[row] = Math.max(this.chainNs[row], this.repeatBaseNs) + ownNs;
    if (this.chainNs[row] <= this.ns) return;
    this.ns = this.chainNs[row];
    this.isAssumed = this.assumes[row] === 1;
  }
}

/** The most work-items that a compute unit of today's GPUs holds at once. Erring high is safe. */
const RESIDENT_ITEMS_PER_UNIT = 2560;

function shareOfDevice({ type, computeUnits }: TraceDevice, range: NDRange | undefined): number {
  if (!computeUnits) return 0;
  if (!range) return type === 'cpu' ? 1 / computeUnits : 0;
  const items = range.global.reduce((product, size) => product * size, 1);
  const { local } = range;
  const units =
    type === 'cpu' && local
      ? range.global.reduce((product, size, axis) => product * Math.ceil(size / local[axis]), 1)
      : Math.max(items / RESIDENT_ITEMS_PER_UNIT, type === 'cpu' ? 1 : 0);
  return Math.min(1, units / computeUnits) || 0;
}

/** Tells the least share of its device that a launch takes up while it runs. */
export function deviceShares(trace: Trace): (row: CommandRow) => number {
  const { commands, devices, traits } = trace;
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const share = new Float64Array(traits.length);
  const shareIsFor = new Int32Array(traits.length).fill(NONE);
  return (row) => {
    const device = commands.queue[row] === NONE ? NONE : deviceOfQueue[commands.queue[row]];
    if (device === NONE) return 0;
    const entry = commands.traits[row];
    if (shareIsFor[entry] !== device) {
      shareIsFor[entry] = device;
      share[entry] = shareOfDevice(devices[device], traits[entry].range);
    }
    return share[entry];
  };
}

function kernelLoads(trace: Trace): Float64Array {
  const { commands, devices } = trace;
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const shareOf = deviceShares(trace);
  const loadNs = new Float64Array(devices.length);
  for (let row = 0; row < commands.count; row++) {
    if (commands.type[row] !== TypeCode.kernel) continue;
    const ns = shareOf(row) * (commands.end[row] - commands.start[row]);
    if (ns > 0) loadNs[deviceOfQueue[commands.queue[row]]] += ns;
  }
  return loadNs;
}

/** The largest of the bounds: the chain, a device's kernels, and each direction of its link. */
export function findFloor(trace: Trace, chain: LongestChain, uses: DeviceUse[]): Floor {
  const proviso = chain.isAssumed ? ', if kernels write all that their signatures allow' : '';
  let floor = { ns: chain.ns, cause: `the longest chain of dependent commands${proviso}` };
  function raise(ns: number, cause: string): void {
    if (ns > floor.ns) floor = { ns: Math.floor(ns), cause };
  }
  const loadNs = kernelLoads(trace);
  trace.devices.forEach(({ type, unifiedMemory }, index) => {
    const { kernels, uploads, downloads } = uses[index];
    // Kernels that share a device stretch each other, so their sum can overstate the load.
    raise(Math.min(loadNs[index], kernels.onceNs), 'the kernels’ load on the device');
    if (type !== 'gpu' || unifiedMemory) return;
    raise(uploads.onceNs, 'the uploads, which share one link');
    raise(downloads.onceNs, 'the downloads, which share one link');
  });
  return floor;
}
