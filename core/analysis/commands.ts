import {
  type CommandRow,
  type CommandTable,
  CUDA_PLATFORM,
  NONE,
  type Trace,
  type TraceDevice,
  type TraceProcess,
  TypeCode,
} from '../trace/model.ts';

/** When the command and its children had ended; NaN where it has no times. */
export function doneAt({ end, complete }: CommandTable, row: CommandRow): number {
  return complete[row] > end[row] ? complete[row] : end[row];
}

/** When the command came into being: its `queued`, or else its `start`. */
export function appearedAt({ queued, start }: CommandTable, row: CommandRow): number {
  return Number.isNaN(queued[row]) || start[row] < queued[row] ? start[row] : queued[row];
}

/**
 * By how much the next command may seem to start before the end of one that ran for `durationNs`, and
 * yet have waited for it. Stamps of neighbours can cross by a tick, and by some microseconds in an
 * imported trace, whose tool may align each command to the host on its own.
 */
export function overlapNoiseNs({ meta }: Trace, durationNs: number): number {
  return Math.max(meta.dependenciesUnknown ? 10_000 : 0, Math.min(50_000, durationNs / 2));
}

/** Below this share of the time, an overlap is only stamps that cross. */
export const NEGLIGIBLE_OVERLAP = 0.01;

/** A marker or barrier with no wait list waits for all that came before it on its queue. */
export function waitsForWholeQueue({ type, waitsFor }: CommandTable, row: CommandRow): boolean {
  return (
    (type[row] === TypeCode.barrier || type[row] === TypeCode.marker) &&
    waitsFor.starts[row] === waitsFor.starts[row + 1]
  );
}

/** Whether commands of the type move data between the host and a device. */
export function isTransfer(typeCode: number): boolean {
  return (
    typeCode === TypeCode.write ||
    typeCode === TypeCode.read ||
    (typeCode >= TypeCode.map && typeCode <= TypeCode.migrate)
  );
}

/** For each of `Trace.queues`, the index of its device in `Trace.devices`, or NONE. */
export function deviceIndexOfQueues({ devices, queues }: Trace): Int32Array {
  const indices = new Map(devices.map(({ id }, index) => [id, index]));
  return Int32Array.from(queues, ({ device }) => indices.get(device) ?? NONE);
}

/** For each of `Trace.queues`, 1 if it runs its commands in order. */
export function inOrderFlags({ queues }: Trace): Uint8Array {
  return Uint8Array.from(queues, ({ outOfOrder }) => Number(!outOfOrder));
}

export function deviceOfCommand(trace: Trace, row: CommandRow): TraceDevice | undefined {
  const queue = trace.commands.queue[row];
  if (queue === NONE) return undefined;
  return trace.devices.find(({ id }) => id === trace.queues[queue].device);
}

export function sharesHostMemory(device: TraceDevice | undefined): boolean {
  return device?.unifiedMemory ?? device?.type === 'cpu';
}

/** Such as `blur #12`. */
export function commandLabel({ commands, names }: Trace, row: CommandRow): string {
  return `${names[commands.name[row]]} #${commands.id[row]}`;
}

/** Such as `rank 3`, or `solver 4711` with its pid. */
export function processLabel({ name, pid, rank }: TraceProcess): string {
  if (rank !== undefined) return `rank ${rank}`;
  return pid === undefined || name.endsWith(` ${pid}`) ? name : `${name} ${pid}`;
}

/** The process of a queue or a thread, where the trace has several to tell apart. */
export function ownerOf(
  { processes }: Trace,
  { process }: { process?: number },
): TraceProcess | undefined {
  return processes.length > 1 ? processes.find(({ id }) => id === process) : undefined;
}

/** Its name within its process. */
/** Advice names the functions of the API that the trace came through. */
export function isCudaTrace({ devices }: Trace): boolean {
  return devices.length > 0 && devices.every(({ platform }) => platform === CUDA_PLATFORM);
}

export function queueName({ queues }: Trace, queue: number): string {
  return queues[queue].name ?? `queue ${queues[queue].id}`;
}

export function queueLabel(trace: Trace, queue: number): string {
  const owner = ownerOf(trace, trace.queues[queue]);
  return (owner ? `${processLabel(owner)} · ` : '') + queueName(trace, queue);
}
