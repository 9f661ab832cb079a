import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { MemorySpec, Plan } from '#core/workload/plan/model.ts';
import type { ProgramInfo, ProgramSpec, TypeLayout } from '#core/workload/program/model.ts';
import type { CaptureEvent } from '#core/capture/events.ts';

export interface RunOptions {
  /** Runs that come first, and are neither timed nor captured. */
  warmUps?: number;
  /** Streams each warm-up as a capture that the next replaces, so a crash in one leaves a trace. */
  captureWarmUps?: boolean;
  repeats?: number;
  /** Whether host and device memory are restored, untimed, before each run. The default is true. */
  restore?: boolean;
  /** Receives one whole capture, which holds every repeat. */
  onCapture?: (event: CaptureEvent) => void;
}

export interface PreparedPlan {
  /** For each repeat: the host's time from the first enqueue until every queue had finished. */
  run(options?: RunOptions): Promise<{ elapsedNs: number[] }>;
  release(): void;
}

/** One OpenCL context. Programs and memories are known by name; a name given again replaces. */
export interface Session {
  readonly devices: DeviceInfo[];
  build(program: ProgramSpec): Promise<ProgramInfo>;
  /** What the driver compiled for the first device, fit to be saved and built from later. */
  binaryOf(program: string): Promise<Uint8Array>;
  /** Built-in types are answered at once; a typedef or a struct runs a generated kernel. */
  layoutOf(program: string, typeName: string, fieldNames?: string[]): Promise<TypeLayout>;
  allocate(memory: MemorySpec): Promise<void>;
  free(memory: string): void;
  /** Fails as `unsupported` where the device refuses one of the plan's queues. */
  prepare(plan: Plan): PreparedPlan;
  /** The bytes on one side after the latest run, in pieces, since a buffer can outgrow an array. */
  read(memory: string, side: 'device' | 'host'): Iterable<Uint8Array>;
  /** Whether `read` would give exactly these pieces again. Far quicker, as it allocates nothing. */
  stillHolds(memory: string, side: 'device' | 'host', pieces: Uint8Array[]): boolean;
  close(): void;
}
