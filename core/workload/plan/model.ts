/** What the engine runs. Everything is resolved here: sizes are numbers and offsets are bytes. */
import type { Literal, TypeLayout } from '../program/model.ts';
import type { CommandTraits, NDRange } from '../../trace/model.ts';

export type Contents =
  | { kind: 'zeros' | 'ones' | 'iota' }
  | { kind: 'random'; seed: number; min?: number; max?: number }
  /** A list shorter than the buffer is repeated. */
  | { kind: 'values'; values: Literal[] }
  /** A data file at an absolute path. `array` names one of a .npz file's. */
  | { kind: 'file'; path: string; array?: string };

export type HostMemory = 'pageable' | 'pinned';

export type ImageType =
  'image1d' | 'image1d_buffer' | 'image1d_array' | 'image2d' | 'image2d_array' | 'image3d';

/**
 * Every memory object has a host side, which `write` steps upload and `read` steps download.
 * `contents` are what both sides hold when a run begins.
 */
export type MemorySpec = { name: string; bytes: number } &
  /** With `host` it has no device side. A pinned one is pinned under every ordering. */
  (
    | { kind: 'buffer'; element: TypeLayout; contents: Contents; host?: HostMemory }
    | { kind: 'sub-buffer'; element: TypeLayout; parent: string; offset: number }
    | {
        kind: 'image';
        type: ImageType;
        /** Width, then height, then depth or layers. */
        size: number[];
        /** OpenCL's names in lower case, without `CL_`: `rgba`, `unorm_int8`. */
        order: string;
        channelType: string;
        contents: Contents;
      }
  );

export interface MemoryRange {
  memory: string;
  offset: number;
  bytes: number;
  /** Taken from a kernel's signature, and not declared. */
  assumed?: boolean;
}

export interface SamplerSpec {
  normalized: boolean;
  addressing: 'none' | 'clamp-to-edge' | 'clamp' | 'repeat' | 'mirrored-repeat';
  filter: 'nearest' | 'linear';
}

export type ArgumentValue =
  | { kind: 'value'; layout: TypeLayout; value: Literal }
  | { kind: 'memory'; memory: string }
  | { kind: 'local'; bytes: number }
  | { kind: 'sampler'; sampler: SamplerSpec }
  | { kind: 'queue' };

export interface KernelOperation {
  type: 'kernel';
  name: string;
  program: string;
  kernel: string;
  range: NDRange;
  args: ArgumentValue[];
  reads: MemoryRange[];
  writes: MemoryRange[];
  work?: CommandTraits['work'];
}

/** Steps that do the same thing share one Operation object, so a long loop is prepared once. */
export type Operation =
  | KernelOperation
  /** Without `host`, the host's end is the range's own host side. */
  | { type: 'write' | 'read'; name: string; range: MemoryRange; host?: MemoryRange }
  | { type: 'copy'; name: string; from: MemoryRange; to: MemoryRange }
  | { type: 'fill'; name: string; range: MemoryRange; layout: TypeLayout; value: Literal }
  /** An unmap ends the latest map of the same range, and repeats its `access`. */
  | {
      type: 'map' | 'unmap';
      name: string;
      range: MemoryRange;
      access: 'read' | 'write' | 'read-write';
    }
  | { type: 'marker' | 'barrier'; name: string }
  /** The host sets it to `status` (0, or negative to fail it) `delayNs` after making it. */
  | { type: 'user'; name: string; delayNs: number; status: number };

export interface PlanQueue {
  /** Index into the session's devices. */
  device: number;
  outOfOrder: boolean;
  name?: string;
}

export interface PlanCommand {
  operation: Operation;
  /** Index into the plan's queues; NONE for a user event. */
  queue: number;
  /** Indices of earlier commands. */
  waitsFor: readonly number[];
  /** What the host does to the command's queue after enqueueing it. */
  then?: 'flush' | 'finish';
}

/** What the host does once it has enqueued the first `after` commands: it waits, and then is busy. */
export interface HostAction {
  after: number;
  waitsFor: readonly number[];
  busyNs: number;
}

/** The commands are enqueued in order; then every queue is flushed, and every queue finished. */
export interface Plan {
  ordering: string;
  hostMemory: HostMemory;
  /** All the commands go to the driver in one call, as a CUDA graph. */
  asGraph?: boolean;
  queues: PlanQueue[];
  commands: PlanCommand[];
  /** In order. */
  hostActions?: HostAction[];
  /** For each of the workload's steps, its command. */
  commandOfStep?: Uint32Array;
}
