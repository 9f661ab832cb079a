/** A workload with its parameters, loops and chunks worked out: what an ordering takes. */
import type { Contents, HostAction, MemorySpec, Operation, PlanQueue } from './model.ts';
import type { ProgramSpec } from '../program/model.ts';

/** What a step says about its own place. It counts only under the `as-written` ordering. */
export interface Placement {
  /** Index into the workload's queues. */
  queue?: number;
  /** Indices of earlier steps. */
  waitsFor: readonly number[];
  then?: 'flush' | 'finish';
}

export interface Step {
  operation: Operation;
  /** Index into the session's devices. */
  device: number;
  placement?: Placement;
  /** The call that made it in a recorded program. */
  site?: string;
}

/** Here `after` and `waitsFor` count steps. Only `as-written` keeps all of `waitsFor`. */
export interface StatedHostAction extends HostAction {
  /** What the host cannot go on without, such as the downloads among `waitsFor`. */
  needs: readonly number[];
  site?: string;
}

/** How the steps ran in the program that they were recorded from. */
export interface Recorded {
  device: string;
  elapsedMs: number;
  differences?: string[];
}

export interface Expectation {
  memory: string;
  contents: Contents;
  /** Relative to the expected value, or absolute where that is below 1. */
  tolerance: number;
}

export interface Workload {
  title: string;
  /** The ordering to use when the user names none. */
  ordering: string;
  /** Every parameter's value, after overrides. */
  parameters: Record<string, number>;
  programs: ProgramSpec[];
  /** A parent comes before its sub-buffers. */
  memories: MemorySpec[];
  queues: PlanQueue[];
  steps: Step[];
  hostActions?: StatedHostAction[];
  recorded?: Recorded;
  expectations: Expectation[];
}
