import type { ClscopeError } from '#core/base/errors.ts';
import type { DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import type { KernelOperation, MemorySpec, Plan } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { ProgramInfo, ProgramSpec, TypeLayout } from '#core/workload/program/model.ts';
import type { Precision } from '#core/studies/explain/roofline.ts';
import type { DeviceMacros } from '#core/workload/syntax/macros.ts';
import type { GroupRun } from '#core/studies/work-groups/combine-runs.ts';
import type { Method } from '#core/studies/work-groups/clocks.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { HardwareReport } from '#core/studies/explain/hardware/report.ts';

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

/** A copy of a kernel that notes when each of its work-groups starts and ends. */
export interface TimedCopy {
  method: Method;
  /** Makes room for that many groups' records, and gives the copy's launch. */
  launchFor(groups: number): Promise<KernelOperation>;
  /** Of the latest launch, even one without room. It holds zeros if the copy noted nothing. */
  localSize(): number[];
  /** Null if a group of the latest launch left no record. */
  readRun(groups: number): GroupRun | null;
}

/** A way to read the time inside a kernel, which the device's compiler has accepted. */
export interface GroupClock {
  /** `ORDER_ONLY` counts groups as they start. */
  name: string;
  /** False where two groups' readings cannot be compared, so that starts are unknown. */
  deviceWide: boolean;
  hasUnits: boolean;
  /** A launch that spins until that many ticks have passed, or for that many rounds. */
  spin(ticks: number): KernelOperation;
  /** The ticks that passed in the latest spin. Null if the clock ran backwards, as a narrow one does. */
  ticksSpun(): number | null;
  /** The copies that build, best first, those of one method together. Each replaces the one before it. */
  timedCopies(): AsyncIterable<TimedCopy> | TimedCopy[];
}

/** A launch that does so many floating-point operations, or moves so many bytes, and nothing else. */
export interface PeakLaunch {
  launch: KernelOperation;
  amount: number;
}

/** Ways to reach the first device's limits, of which the fastest counts. Each call replaces the last. */
export interface PeakKernels {
  /** None where the device lacks that precision. The work is in proportion to `turns`. */
  arithmetic(precision: Precision): Promise<((turns: number) => PeakLaunch)[]>;
  /** Launches over more memory than a cache holds, and one that does nothing. */
  memory(): Promise<{ streams: PeakLaunch[]; empty: KernelOperation }>;
  release(): void;
}

/** A launch that ran once more under NVIDIA's profiler, in a process of its own. */
export interface CountedRun extends Pick<Session, 'read' | 'stillHolds'> {
  report: HardwareReport;
}

/** One context on some devices. Programs and memories are known by name; a name given again replaces. */
export interface Session {
  readonly devices: DeviceInfo[];
  build(program: ProgramSpec): Promise<ProgramInfo>;
  /** What the driver compiled for the first device, fit to be saved and built from later. */
  binaryOf(program: string): Promise<Uint8Array>;
  /** Built-in types are answered at once; a typedef or a struct runs a generated kernel. */
  layoutOf(program: string, typeName: string, fieldNames?: string[]): Promise<TypeLayout>;
  /** What the compiler defines by itself for that program, of these macros. */
  macrosOf(program: string, names: string[]): Promise<DeviceMacros>;
  /** Why these memories cannot all be allocated, with `hostBytes` more on the host; null if they can. */
  lackOfRoom(memories: readonly MemorySpec[], hostBytes: number): ClscopeError | null;
  allocate(memory: MemorySpec): Promise<void>;
  free(memory: string): void;
  /** Fails as `unsupported` where the device refuses one of the plan's queues. */
  prepare(plan: Plan): PreparedPlan;
  /** Source text that makes the plan's queues and enqueues its commands. */
  hostCodeOf(plan: Plan, workload: Workload): string;
  /** The bytes on one side after the latest run, in pieces, since a buffer can outgrow an array. */
  read(memory: string, side: 'device' | 'host'): Iterable<Uint8Array>;
  /** Whether `read` would give exactly these pieces again. Far quicker, as it allocates nothing. */
  stillHolds(memory: string, side: 'device' | 'host', pieces: Uint8Array[]): boolean;
  /** The clocks for a launch of a program with source, best first. Each replaces the one before it. */
  groupClocks(launch: KernelOperation, device: number): AsyncIterable<GroupClock>;
  /** The launch's own, or one that suits a GPU. */
  localSizeFor(launch: KernelOperation): number[];
  /** From what the device's memory holds now, which it leaves as it is. */
  countOnHardware(launch: KernelOperation): Promise<CountedRun>;
  readonly peakKernels: PeakKernels;
  close(): void;
}

/** One API for running kernels. Jobs know no more of it than this. */
export interface Backend {
  /** Asks the drivers anew. The indices count from 0. */
  listDevices(): Promise<DeviceListing>;
  /** The same devices, as quickly as they can be had. */
  knownDevices(): Promise<DeviceInfo[]>;
  /**
   * `choice` is as `--device` takes it. Further devices come from the chosen one's platform. What
   * kernels print in a warm-up goes to the descriptor `warmUpOutput`, in place of standard output.
   */
  openSession(
    choice: string | undefined,
    deviceCount?: number,
    warmUpOutput?: number,
  ): Promise<Session>;
}
