/** The native addon's interface. Its other side is native/opencl/addon/bindings/. */
import { createRequire } from 'node:module';
import { ClscopeError, toFailure } from '#core/base/errors.ts';
import type { CallBatch, FinishedBatch } from '#core/capture/events.ts';
import type { RowLists } from '#core/trace/model.ts';
import { installation } from '#system/installation/index.ts';

declare const kind: unique symbol;
export interface Handle<Kind extends string> {
  readonly [kind]: Kind;
}

/** To each parameter that was asked, with null where the driver gave none. */
export type DeviceAnswers = (Uint8Array | null)[];

export interface PlatformSurvey {
  name: string;
  version: string;
  devices: { answers: DeviceAnswers; trueTimestamps: boolean; failure: string }[];
}

/** The numbers are OpenCL's qualifiers, and zero where the driver tells nothing. */
export interface NativeArgumentInfo {
  name: string;
  typeName: string;
  address: number;
  access: number;
  qualifiers: number;
}

export interface NativeKernelInfo {
  name: string;
  args: NativeArgumentInfo[];
  maxWorkGroupSize: number;
  preferredMultiple: number;
  requiredWorkGroupSize: number[];
  localMemoryBytes: number;
  privateMemoryBytes: number;
}

export interface NativeBuild {
  handle: Handle<'program'>;
  status: number;
  buildNs: number;
  log: string;
  kernels: NativeKernelInfo[];
}

export interface NativePlace {
  memory: Handle<'memory'>;
  offset: number;
  bytes: number;
  /** Three numbers each, for an image. */
  origin?: number[];
  region?: number[];
}

export type NativeArgument =
  | { kind: 'value'; value: Uint8Array; unpaddedBytes: number }
  | { kind: 'memory'; memory: Handle<'memory'>; changed: boolean }
  | { kind: 'local'; bytes: number }
  | { kind: 'sampler'; normalized: boolean; addressing: number; filter: number }
  | { kind: 'queue'; device: number };

export type NativeOperation =
  | {
      type: 'kernel';
      program: Handle<'program'>;
      kernel: string;
      args: NativeArgument[];
      global: number[];
      local?: number[];
      offset?: number[];
    }
  | { type: 'write' | 'read'; place: NativePlace; host: NativePlace }
  | { type: 'unmap'; place: NativePlace }
  | { type: 'copy'; from: NativePlace; place: NativePlace }
  | { type: 'fill'; place: NativePlace; pattern: Uint8Array }
  | { type: 'map'; place: NativePlace; flags: number }
  | { type: 'marker' | 'barrier' }
  | { type: 'user'; delayNs: number; status: number };

export interface CommandColumns {
  operation: Uint32Array;
  queue: Int32Array;
  /** Index into AFTER_ENQUEUE. */
  after: Uint8Array;
  waitsFor: RowLists;
}

export interface NativePlan {
  pinned: boolean;
  queues: { device: number; outOfOrder: boolean }[];
  /** The devices on which kernels enqueue kernels. */
  onDeviceQueues: number[];
  operations: NativeOperation[];
  commands: CommandColumns;
  hostActions: { after: number; waitsFor: readonly number[]; busyNs: number }[];
}

export const AFTER_ENQUEUE = [undefined, 'flush', 'finish'] as const;
export const PROGRAM_FORMS = ['source', 'spirv', 'binary'] as const;

export interface NativeBatch {
  /** For the next commands in the plan's order, which starts over with each repeat. */
  callStart: Float64Array;
  callEnd: Float64Array;
  finished: Omit<FinishedBatch, 'kind'>;
  calls: Pick<CallBatch, 'shape' | 'queue' | 'start' | 'end'>;
}

/** In the order of `Collector::Mode` in native/opencl/addon/collector.h, which explains them. */
export const COLLECTION_MODES = ['poll', 'wait', 'lazy', 'take-turns'] as const;

export interface NativeRunSettings {
  repeats: number;
  restore: boolean;
  /** A descriptor that takes what the kernels print, in place of standard output. */
  output: number | undefined;
  /** An index into `COLLECTION_MODES`. */
  collection: number;
}

/** A function that returns a promise works on another thread. */
export interface Addon {
  /** Throws the system's reason if the library, by default the OpenCL loader, cannot be loaded. */
  tryLibrary(name?: string): void;
  survey(parameters: number[]): Promise<PlatformSurvey[]>;
  platforms(): Pick<PlatformSurvey, 'name' | 'version'>[];
  askDevices(platform: number, parameters: number[]): DeviceAnswers[];
  /** With more than one part, the context is on that many equal sub-devices of the first device. */
  createContext(platform: number, devices: number[], parts: number): Promise<Handle<'context'>>;
  buildProgram(
    context: Handle<'context'>,
    form: number,
    code: Uint8Array,
    options: string,
  ): Promise<NativeBuild>;
  programBinary(program: Handle<'program'>): Promise<Uint8Array>;
  createBuffer(context: Handle<'context'>, bytes: number, patternBytes: number): Handle<'memory'>;
  createHostBuffer(
    context: Handle<'context'>,
    bytes: number,
    patternBytes: number,
    isPinned: boolean,
  ): Handle<'memory'>;
  createSubBuffer(parent: Handle<'memory'>, offset: number, bytes: number): Handle<'memory'>;
  createImage(
    context: Handle<'context'>,
    bytes: number,
    shape: { type: number; order: number; channelType: number; region: number[] },
  ): Handle<'memory'>;
  setContents(memory: Handle<'memory'>, offset: number, piece: Uint8Array): void;
  uploadContents(memory: Handle<'memory'>): Promise<void>;
  readMemory(
    memory: Handle<'memory'>,
    side: 'device' | 'host',
    offset: number,
    into: Uint8Array,
  ): void;
  /** `outOfOrder` is what each queue was granted; `calls` names each operation's function. */
  createPlan(
    context: Handle<'context'>,
    plan: NativePlan,
  ): { handle: Handle<'plan'>; outOfOrder: boolean[]; calls: string[] };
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
