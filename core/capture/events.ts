/**
 * What a source of live data (the addon, the recorder) streams, before any cleaning.
 * Host times are nanoseconds of the host's monotonic clock after `hostOrigin`. Commands are numbered
 * 0, 1, 2… in the order in which `enqueued` events list them.
 */
import type {
  CommandTraits,
  CommandType,
  HostCallKind,
  HostThread,
  RowLists,
  TraceBuffer,
  TraceDevice,
  TraceMeta,
  TraceProcess,
  TraceQueue,
  Warning,
  WorkGroupTimes,
} from '../trace/model.ts';
import type { ProgramBuild } from '../trace/host-model.ts';
import type { Stacks } from '../trace/stacks.ts';

/** All that stays the same when a command is enqueued again. */
export interface CommandShape extends CommandTraits {
  type: CommandType;
  name: string;
  /** The ids of the buffers whose names, joined by an arrow, take the place of `name`. */
  namedAfter?: number[];
  bytes?: number;
  /** The function that enqueues it, for the host track. */
  call: string;
}

export interface CallShape {
  name: string;
  kind: HostCallKind;
}

export interface NamedRange {
  name: string;
  domain?: string;
  thread: number;
  start: number;
  /** NaN for one that never ended. */
  end: number;
}

/** `indices` leads from the numbers by which calls and buffers named their stacks into the table. */
export type ResolvedStacks = Stacks & { indices: Uint32Array };

/** What became known of entries that were described before. */
export interface Changes {
  processes: (Partial<TraceProcess> & { id: number })[];
  buffers: (Partial<TraceBuffer> & { id: number })[];
}

/** Lists are appended to those described before; an entry's index, and its `id`, is its place there. */
export interface Description {
  kind: 'describe';
  /** Begins a capture, and discards any that came before it, such as a warm-up's. */
  hostOrigin?: bigint;
  /** The trace is to begin at `hostOrigin`, and not with its first call. */
  beginsAtOrigin?: boolean;
  /** The host's monotonic clock when whatever enqueued the commands was stopped, or died. */
  hostEnd?: bigint;
  processes?: TraceProcess[];
  devices?: Omit<TraceDevice, 'timing'>[];
  queues?: TraceQueue[];
  buffers?: TraceBuffer[];
  threads?: HostThread[];
  commandShapes?: CommandShape[];
  callShapes?: CallShape[];
  workGroups?: WorkGroupTimes[];
  ranges?: NamedRange[];
  builds?: ProgramBuild[];
  /** Readings of threads' CPU clocks. */
  cpu?: { thread: number[]; at: number[]; ns: number[] };
  changes?: Changes;
  stacks?: ResolvedStacks;
  warnings?: Warning[];
  /** Merged over what came before. */
  meta?: TraceMeta;
}

/** Commands, with the calls that enqueued them. One that no later batch finishes is `unfinished`. */
export interface EnqueuedBatch {
  kind: 'enqueued';
  shape: Uint32Array;
  /** NONE for a user event. */
  queue: Int32Array;
  thread: Uint16Array;
  blocking: Uint8Array;
  callStart: Float64Array;
  /** NaN while a blocking call has not returned; its command's `seenAt` then closes it. */
  callEnd: Float64Array;
  stack?: Uint32Array;
  waitsFor: RowLists;
}

export const STAMPS_PER_COMMAND = 5;

export interface FinishedBatch {
  kind: 'finished';
  command: Uint32Array;
  /** CL_COMPLETE (0), or the driver's negative status. */
  status: Int32Array;
  /** QUEUED, SUBMIT, START, END and COMPLETE as the driver gave them; 0 where it gave none. */
  stamps: BigUint64Array;
  /** When the host saw it finished. For a user event: when the host set it. */
  seenAt: Float64Array;
}

/** Host calls that enqueue nothing. */
export interface CallBatch {
  kind: 'calls';
  shape: Uint32Array;
  thread: Uint16Array;
  start: Float64Array;
  /** NaN for a call that never returned. */
  end: Float64Array;
  /** The queue flushed or finished, or NONE. */
  queue: Int32Array;
  stack?: Uint32Array;
  waitsFor: RowLists;
}

export type CaptureEvent = Description | EnqueuedBatch | FinishedBatch | CallBatch;
