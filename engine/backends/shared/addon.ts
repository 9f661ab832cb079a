/** The part of the native addon that serves any API. Its other side is native/shared/addon/. */
import { createRequire } from 'node:module';
import { ClscopeError, toFailure } from '#core/base/errors.ts';
import type { CallBatch, FinishedBatch } from '#core/capture/events.ts';
import type { RowLists } from '#core/trace/model.ts';
import type { HostMemory } from '#core/workload/plan/model.ts';
import { installation } from '#system/installation/index.ts';

declare const kind: unique symbol;
export interface Handle<Kind extends string> {
  readonly [kind]: Kind;
}

export interface NativePlace {
  memory: Handle<'memory'>;
  offset: number;
  bytes: number;
  /** Three numbers each, for an image. */
  origin?: number[];
  region?: number[];
}

/** What every API takes in one form. */
export type CommonOperation =
  | { type: 'write' | 'read'; place: NativePlace; host: NativePlace }
  | { type: 'copy'; from: NativePlace; place: NativePlace }
  | { type: 'fill'; place: NativePlace; pattern: Uint8Array }
  | { type: 'marker' | 'barrier' }
  | { type: 'user'; delayNs: number; status: number };

export interface CommandColumns {
  operation: Uint32Array;
  queue: Int32Array;
  /** Index into AFTER_ENQUEUE. */
  after: Uint8Array;
  waitsFor: RowLists;
}

export interface NativePlan<Operation> {
  hostMemory: HostMemory;
  queues: { device: number; outOfOrder: boolean }[];
  operations: Operation[];
  commands: CommandColumns;
  hostActions: { after: number; waitsFor: readonly number[]; busyNs: number }[];
}

export interface CreatedPlan {
  handle: Handle<'plan'>;
  /** The driver's function for each operation. */
  calls: string[];
  /** What each queue was granted. */
  outOfOrder: boolean[];
}

export const AFTER_ENQUEUE = [undefined, 'flush', 'finish'] as const;

export interface NativeBatch {
  /** For the next commands in the plan's order, which starts over with each repeat. */
  callStart: Float64Array;
  callEnd: Float64Array;
  finished: Omit<FinishedBatch, 'kind'>;
  calls: Pick<CallBatch, 'shape' | 'queue' | 'start' | 'end'>;
}

/** In the order of `Collection` in native/shared/addon/schedule.h, which explains them. */
export const COLLECTION_MODES = ['poll', 'wait', 'lazy', 'take-turns'] as const;

export interface NativeRunSettings {
  repeats: number;
  restore: boolean;
  /** A descriptor that takes what the kernels print, in place of standard output. */
  output: number | undefined;
  /** An index into `COLLECTION_MODES`. */
  collection: number;
}

/** What the addon has for each API. With `hostOnly`, a buffer has no device side. */
export interface BufferFunctions {
  createBuffer(
    context: Handle<'context'>,
    bytes: number,
    patternBytes: number,
    hostOnly?: HostMemory,
  ): Handle<'memory'>;
  createSubBuffer(parent: Handle<'memory'>, offset: number, bytes: number): Handle<'memory'>;
}

/** A function that returns a promise works on another thread. */
export interface Addon {
  opencl: unknown;
  cuda: unknown;
  /** Throws the system's reason if the library, by default the OpenCL loader, cannot be loaded. */
  tryLibrary(name?: string): void;
  setContents(memory: Handle<'memory'>, offset: number, piece: Uint8Array): void;
  uploadContents(memory: Handle<'memory'>): Promise<void>;
  readMemory(
    memory: Handle<'memory'>,
    side: 'device' | 'host',
    offset: number,
    into: Uint8Array,
  ): void;
  startRun(
    plan: Handle<'plan'>,
    settings: NativeRunSettings,
  ): { log: Handle<'log'>; origin: bigint; elapsedNs: Promise<Float64Array> };
  takeBatch(log: Handle<'log'>): NativeBatch;
  /** The object itself lives on while another needs it. */
  release(handle: Handle<string>): void;
}

let loaded: Addon | undefined;

export function addon(): Addon {
  try {
    return (loaded ??= createRequire(import.meta.url)(installation.addon) as Addon);
  } catch (error) {
    throw new ClscopeError({
      kind: 'internal',
      message: 'clscope’s native code was not built, or does not load on this system.',
      detail: toFailure(error).message,
      hint: 'In a checkout, "npm start" builds it or says why it cannot. Else install clscope again.',
    });
  }
}
