/** What a trace knows of the program behind the commands. Only a recording fills it. */

/** In a column of stacks: the stack with no frames. */
export const NO_STACK = 0;

/** One line of one function. A stripped program's frames have only `module` and `offset`. */
export interface StackFrame {
  function?: string;
  /** A path on the machine that ran the program. */
  file?: string;
  line?: number;
  /** The text of that line, where the file could be read. */
  source?: string;
  /** The executable or library. A Python frame has none. */
  module?: string;
  /** The call's address as the module's own symbols count it. Given where `line` is not. */
  offset?: number;
  /** The compiler put it into the frame before it. */
  inlined?: boolean;
  /** It only passes the program's call on, as pyopencl and `opencl.hpp` do. */
  wrapper?: boolean;
}

/**
 * A stack is its innermost frame and the stack that called it, so that stacks share their outer
 * parts. Entry 0 is NO_STACK, and every other comes after its prefix.
 */
export interface StackTable {
  /** Index into `Trace.frames`. */
  frame: Uint32Array;
  /** NO_STACK for an outermost frame. */
  prefix: Uint32Array;
}

/** Spans that the program named. Rows are sorted by `start`, the outer of two first. */
export interface NamedRangeTable {
  count: number;
  /** Index into `Trace.threads` of the thread that began it. */
  thread: Uint16Array;
  /** Index into `Trace.names`. */
  name: Uint32Array;
  /** Index into `Trace.names` of the library or component that named it, or NONE. */
  domain: Int32Array;
  start: Float64Array;
  /** NaN for a range that never ended. */
  end: Float64Array;
  /** The row of the innermost range of its thread that holds all of it, or NONE. */
  parent: Int32Array;
}

/** Readings of a thread's CPU clock: by the time `at[i]` it had run for `ns[i]`. Both ascend. */
export interface CpuReadings {
  at: number[];
  ns: number[];
}

/** One build, compilation or link. The host call that did it has the same thread and start. */
export interface ProgramBuild {
  /** A thread's `id`. */
  thread: number;
  start: number;
  /** Equal for two builds of the same source or binary. */
  digest?: string;
  from?: 'source' | 'binary' | 'il';
  options?: string;
  /** The driver's status, where the build failed. */
  failedWith?: number;
  /** The compiler's log, where the build failed. */
  log?: string;
}
