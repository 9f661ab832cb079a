/** The addon's CUDA functions. Their other side is native/cuda/addon/bindings.cc. */
import {
  addon,
  type BufferFunctions,
  type CommonOperation,
  type CreatedPlan,
  type Handle,
  type NativePlan,
} from '../shared/addon.ts';

export interface DeviceSurvey {
  name: string;
  /** The newest CUDA that the driver runs: 13000 for 13.0. */
  version: number;
  memoryBytes: number;
  /** To each attribute that was asked. */
  answers: number[];
}

/** One of a kernel's parameters. The addresses of memories are written into its bytes. */
export interface Parameter<Memory> {
  bytes: Uint8Array;
  pointers: { at: number; memory: Memory; changed: boolean }[];
}

export interface CudaLaunch<Memory> {
  symbol: string;
  /** Three numbers each. */
  grid: number[];
  block: number[];
  sharedBytes: number;
  parameters: Parameter<Memory>[];
  launchesKernels: boolean;
}

export type NativeOperation =
  ({ type: 'kernel'; module: Handle<'program'> } & CudaLaunch<Handle<'memory'>>) | CommonOperation;

interface CudaFunctions extends BufferFunctions {
  survey(attributes: number[]): DeviceSurvey[];
  describeStatus(status: number): [name: string, meaning: string];
  /** From now on CUPTI stamps this process's runs, in place of events. Throws where it cannot. */
  useCupti(library: string): void;
  /** With the NVRTC at that path. */
  compile(
    library: string,
    text: string,
    options: string[],
  ): Promise<{ succeeded: boolean; log: string; ptx: string; cubin: Uint8Array }>;
  createContext(ordinal: number): Promise<Handle<'context'>>;
  /** A cubin, or PTX that ends with a zero. */
  loadModule(context: Handle<'context'>, image: Uint8Array): Promise<Handle<'program'>>;
  createPlan(
    context: Handle<'context'>,
    plan: NativePlan<NativeOperation> & { asGraph: boolean },
  ): Omit<CreatedPlan, 'outOfOrder'>;
}

export const cudaAddon = (): CudaFunctions => addon().cuda as CudaFunctions;
