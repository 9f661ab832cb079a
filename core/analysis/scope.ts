import { type CommandRow, isSynchronisation, NONE, type Trace } from '../trace/model.ts';
import { type Facts, factsOf, hostTimedFlags } from './blind-spots.ts';
import { appearedAt, deviceIndexOfQueues, doneAt } from './commands.ts';
import type { HostActivity } from './host-waits.ts';
import type { Extent, Occupancy } from './occupancy.ts';
import { dealRows, type Process, type Processes } from './processes.ts';
import { SpanSet } from './spans.ts';

/** A process as the analysis sees it: when it worked, and what the trace can tell of it. */
export interface Scope extends Process {
  has: Facts;
  /** Its rows that have times, earliest start first. */
  byStart: Uint32Array;
  startNs: number;
  endNs: number;
  /** From its first command to its last, less the pauses between repeats. */
  activeNs: number;
  pauses: SpanSet;
  /** When any of its commands was doing work. */
  working: SpanSet;
  /** When the device of a command was doing work, for any process. */
  deviceWorking(row: CommandRow): SpanSet;
  /** When it had two or more kernels to run. */
  deviceCrowded(row: CommandRow): SpanSet;
  /** As in HostActivity. */
  queuedAt: Float64Array;
}

function measure({ commands }: Trace, rows: Uint32Array, byStart: Uint32Array) {
  const working = new SpanSet();
  let startNs = Infinity;
  for (const row of rows)
    if (appearedAt(commands, row) < startNs) startNs = appearedAt(commands, row);
  let endNs = -Infinity;
  for (const row of byStart) {
    endNs = Math.max(endNs, doneAt(commands, row));
    if (!isSynchronisation(commands.type[row]))
      working.add(commands.start[row], doneAt(commands, row));
  }
  return { working, startNs, endNs };
}

/** One for each of `processes.list`. */
export function scopesOf(
  trace: Trace,
  processes: Processes,
  { queuedAt }: HostActivity,
  occupancy: Occupancy,
  extent: Extent | null,
  isWhole: boolean,
): Scope[] {
  const { list } = processes;
  const { queue } = trace.commands;
  const pauses = extent?.pauses ?? new SpanSet();
  const hostTimed = hostTimedFlags(trace);
  const never = new SpanSet();
  const ofDevice = (spans: 'working' | 'crowded') => {
    const ofQueue = Array.from(deviceIndexOfQueues(trace), (device) =>
      device === NONE ? never : occupancy.devices[device][spans],
    );
    return (row: CommandRow): SpanSet => (queue[row] === NONE ? never : ofQueue[queue[row]]);
  };
  const [deviceWorking, deviceCrowded] = [ofDevice('working'), ofDevice('crowded')];
  return dealRows(occupancy.byStart, list.length, processes.indexOf).map((byStart, index) => {
    const process = list[index];
    const { working, endNs, ...first } =
      list.length === 1 && extent
        ? { ...extent, working: occupancy.working }
        : measure(trace, process.rows, byStart);
    const startNs = Math.max(first.startNs, extent?.startNs ?? -Infinity);
    return {
      ...process,
      has: factsOf(trace, process, queuedAt, hostTimed, isWhole),
      byStart,
      startNs,
      endNs,
      activeNs: endNs > startNs ? endNs - startNs - pauses.within(startNs, endNs) : 0,
      pauses,
      working,
      deviceWorking,
      deviceCrowded,
      queuedAt,
    };
  });
}
