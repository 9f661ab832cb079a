/**
 * A trace is plain data: columns of typed arrays, in shared memory where the platform has it, so
 * that a worker hands one to the window without a copy. A command is known by its row.
 */
import type {
  CpuReadings,
  NamedRangeTable,
  ProgramBuild,
  StackFrame,
  StackTable,
} from './host-model.ts';

/** Whole nanoseconds after the trace's origin. In a column, NaN stands for a missing time. */
export type Nanoseconds = number;
export type CommandRow = number;
export type TimeSpan = [start: Nanoseconds, end: Nanoseconds];

/** In a column of indices: no row, no queue, no range. */
export const NONE = -1;

export const COMMAND_TYPES = [
  'kernel',
  'write',
  'read',
  'copy',
  'fill',
  'map',
  'unmap',
  'migrate',
  'marker',
  'barrier',
  'user',
  'other',
] as const;
export type CommandType = (typeof COMMAND_TYPES)[number];

export const COMMAND_STATUSES = ['complete', 'failed', 'unfinished'] as const;

/**
 * What a host call means for ordering. Once it has returned, these are known to have finished:
 * after `blocking-enqueue` its command, after `finish` all that its queue held when it began, and
 * after `wait` the commands that it lists. `untimed` is clscope's own work between two repeats.
 * `setup` finds devices, or makes a context, queue or kernel; `allocate` makes a buffer or an image.
 * In MPI, no rank leaves an `all-ranks` call before every rank has entered it; an `other-ranks` call
 * may wait for some.
 */
export const HOST_CALL_KINDS = [
  'enqueue',
  'blocking-enqueue',
  'finish',
  'wait',
  'flush',
  'build',
  'untimed',
  'other',
  'setup',
  'allocate',
  'release',
  'query',
  'all-ranks',
  'other-ranks',
] as const;
export type HostCallKind = (typeof HOST_CALL_KINDS)[number];

function codesOf<Name extends string>(names: readonly Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name, code) => [name, code])) as Record<Name, number>;
}

export const TypeCode = codesOf(COMMAND_TYPES);
export const StatusCode = codesOf(COMMAND_STATUSES);
export const CallCode = codesOf(HOST_CALL_KINDS);

/** The `platform` of a device that was used through CUDA. */
export const CUDA_PLATFORM = 'CUDA';

export interface TraceDevice {
  id: number;
  name: string;
  /** `host` where the driver's stamps were unusable and the host's clock stands in. */
  timing: 'device' | 'host';
  platform?: string;
  driver?: string;
  type?: 'gpu' | 'cpu' | 'accelerator' | 'other';
  computeUnits?: number;
  /** The device works in the host's memory, so that a map moves nothing. */
  unifiedMemory?: boolean;
  /** The ssh destination of its machine, where it was used from another. */
  host?: string;
}

/** Commands of two processes share no queue, buffer or event. */
export interface TraceProcess {
  id: number;
  name: string;
  pid?: number;
  /** Its place in an MPI job, and the size of that job. */
  rank?: number;
  rankCount?: number;
  host?: string;
  start?: Nanoseconds;
  /** When it exited or was killed. Absent if it outlived the recording. */
  end?: Nanoseconds;
  /** The CPU time of all its threads, which on a CPU device includes the kernels'. */
  cpuNs?: number;
  /** How many commands it enqueued before the recorded part. */
  commandsBefore?: number;
}

export interface TraceQueue {
  id: number;
  /** A device's `id`. */
  device: number;
  /** What the driver granted. */
  outOfOrder: boolean;
  outOfOrderAsked?: boolean;
  /** The source cannot tell the queue's order. `outOfOrder` is then true, which assumes the least. */
  orderUnknown?: boolean;
  /** A process's `id`. Absent where the source cannot tell. */
  process?: number;
  name?: string;
}

export interface TraceBuffer {
  id: number;
  name: string;
  bytes?: number;
  /** It stands for the program's own memory, which transfers read and write. */
  host?: boolean;
  /** The host may touch it without a command: SVM, USM, or `CL_MEM_USE_HOST_PTR`. */
  shared?: boolean;
  /** When its memory was asked for. Absent where the source cannot tell. */
  created?: Nanoseconds;
  /** When the program gave up its last reference. Absent if it never did. */
  released?: Nanoseconds;
  /** Index into `Trace.stacks` of the call that made it. */
  stack?: number;
  /** A process's `id`. */
  process?: number;
}

export interface HostThread {
  id: number;
  name: string;
  /** A process's `id`. Absent where the source cannot tell. */
  process?: number;
  /** See `runningNs`. */
  cpu?: CpuReadings;
}

export interface NDRange {
  global: number[];
  /** Absent where the driver chose. */
  local?: number[];
  offset?: number[];
}

export interface BufferAccess {
  /** A buffer's `id`. */
  buffer: number;
  offset: number;
  bytes: number;
  /** Assumed from a kernel's signature alone, so that a hazard resting on it is only possible. */
  assumed?: boolean;
}

/** What commands of one kind have in common. Launches in a loop share one entry. */
export interface CommandTraits {
  range?: NDRange;
  /** Both absent where the source cannot tell; empty where the command touches nothing. */
  reads?: BufferAccess[];
  writes?: BufferAccess[];
  /** The driver did not say which arguments are `const`, so that each may be read or written. */
  qualifiersUnknown?: boolean;
  hostMemory?: 'pageable' | 'pinned';
  /** On a map and its unmap: what the host may do between them, while the device must keep off. */
  mapAccess?: 'read' | 'write';
  /** The work that a workload states for the step, from which GFLOP/s and GB/s are derived. */
  work?: { operations?: number; bytes?: number };
}

/** A list for each row: row r's is `values[starts[r]]` up to `values[starts[r + 1]]`. */
export interface RowLists {
  starts: Uint32Array;
  values: Uint32Array;
}

/** Each process's rows are in the order of enqueueing. Every column has exactly `count` entries. */
export interface CommandTable {
  count: number;
  /** The id in files and reports. */
  id: Float64Array;
  /** Index into `Trace.queues`; NONE for a user event. */
  queue: Int32Array;
  /** Index into COMMAND_TYPES. */
  type: Uint8Array;
  /** Index into COMMAND_STATUSES. */
  status: Uint8Array;
  /** Index into `Trace.names`. */
  name: Uint32Array;
  /** Index into `Trace.traits`, whose entry 0 is empty. */
  traits: Uint32Array;
  /** NaN for a command that moves no data. */
  bytes: Float64Array;
  queued: Float64Array;
  submit: Float64Array;
  /** `start` and `end` are both present, with start <= end, or both missing. */
  start: Float64Array;
  end: Float64Array;
  /** When the kernels that it enqueued had ended, if that is after `end`. */
  complete: Float64Array;
  /** Index into `Trace.stacks`: that of the call that enqueued it. */
  stack: Uint32Array;
  /** The rows in its wait list, all earlier than its own. */
  waitsFor: RowLists;
}

/** Rows are sorted by `start`. Every column has exactly `count` entries. */
export interface HostCallTable {
  count: number;
  /** Index into `Trace.threads`. */
  thread: Uint16Array;
  /** Index into HOST_CALL_KINDS. */
  kind: Uint8Array;
  /** Index into `Trace.names`. */
  name: Uint32Array;
  start: Float64Array;
  /** NaN for a call that never returned. */
  end: Float64Array;
  /** The row of the command that it enqueued, or NONE. */
  command: Int32Array;
  /** Index into `Trace.queues` of the queue that it flushed or finished, or NONE. */
  queue: Int32Array;
  /** Index into `Trace.stacks`. */
  stack: Uint32Array;
  /** The rows of the commands that a `wait` saw finished. */
  waitsFor: RowLists;
}

/** Arrays have one entry a group, x fastest. Times count from the first group's start. */
export interface WorkGroupTimes {
  /** The `id` of a launch of the kernel that was measured. */
  command: number;
  shape: [number, number, number];
  /** `order` has no clock: `start` is then a rank, and `duration` is all NaN. */
  clock: string;
  start: Float64Array;
  duration: Float64Array;
  /** Each group's duration in the one run that gave `start` and `unit`. */
  observed?: Float64Array;
  /** The compute unit that ran each group, where the device tells. */
  unit?: Float64Array;
  /** The local size that ran, which the driver may have chosen. */
  local?: number[];
  method?: string;
  /** How many runs were combined. */
  runs?: number;
  /** The timed copy's duration over the plain kernel's. */
  timedToPlain?: number;
  /** The correlation between the groups' durations in two halves of the runs. */
  repeatability?: number;
}

export interface Warning {
  code: string;
  message: string;
}

/** What is needed to set the clock of a trace's `origin` beside another host's. */
export interface HostClock {
  /** Names one start of one kernel. */
  boot: string;
  /** The time of day less that clock, in nanoseconds, as an integer in a string. */
  wallOffset: string;
  /** The kernel's bound on the error of the time of day, if anything keeps that in step. */
  errorNs?: number;
}

/** How the least certain of a merged trace's clocks was set beside the first. */
export interface ClockAlignment {
  method: 'start' | 'wall-clock' | 'meetings';
  errorNs: number | null;
}

export interface TraceMeta {
  clock?: HostClock;
  alignment?: ClockAlignment;
  /** How many queues the driver can run at once, where it has such a limit and that is known. */
  hardwareQueues?: number;
  title?: string;
  driver?: string;
  source?: string;
  /** Of a recording: how to run its program again. */
  command?: { program: string; args: string[]; folder: string; env?: Record<string, string> };
  options?: string;
  ordering?: string;
  /** An ISO 8601 date and time. */
  recordedAt?: string;
  /** The elapsed time of each repeat, where a plan was repeated. */
  repeatsNs?: number[];
  /** When the run was stopped or died, with commands still unfinished. */
  cutShortAtNs?: number;
  /** When the recorded program exited. It was launched at time 0. */
  programEndNs?: Nanoseconds;
  /** Where only a part of the program was recorded: nothing is known of calls outside it. */
  recordedFromNs?: Nanoseconds;
  recordedUntilNs?: Nanoseconds;
  /** The trace was narrowed to this RANGE, which lasted for these spans. */
  part?: { range: string; spans: TimeSpan[] };
  /** The source cannot tell wait lists, so an empty one means nothing. */
  dependenciesUnknown?: boolean;
}

export interface Trace {
  origin: bigint;
  /** Empty where the source cannot tell. */
  processes: TraceProcess[];
  devices: TraceDevice[];
  queues: TraceQueue[];
  buffers: TraceBuffer[];
  threads: HostThread[];
  names: string[];
  traits: CommandTraits[];
  commands: CommandTable;
  hostCalls: HostCallTable;
  frames: StackFrame[];
  stacks: StackTable;
  ranges: NamedRangeTable;
  builds: ProgramBuild[];
  workGroups: WorkGroupTimes[];
  warnings: Warning[];
  meta: TraceMeta;
}

export function listAt(lists: RowLists, row: number): Uint32Array {
  return lists.values.subarray(lists.starts[row], lists.starts[row + 1]);
}

/** Markers, barriers and user events order other commands and do no work themselves. */
export function isSynchronisation(typeCode: number): boolean {
  return typeCode >= TypeCode.marker && typeCode <= TypeCode.user;
}
