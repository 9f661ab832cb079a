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

/** All that stays the same when a command is enqueued again. */
export interface CommandShape extends CommandTraits {
  type: CommandType;
  name: string;
  bytes?: number;
  /** The function that enqueues it, for the host track. */
  call: string;
}

export interface CallShape {
  name: string;
  kind: HostCallKind;
}

/** Lists are appended to those described before; an entry's index, and its `id`, is its place there. */
export interface Description {
  kind: 'describe';
  /** Begins a capture, and discards any that came before it, such as a warm-up's. */
  hostOrigin?: bigint;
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
  waitsFor: RowLists;
}

export type CaptureEvent = Description | EnqueuedBatch | FinishedBatch | CallBatch;
