/** The addon's OpenCL functions. Their other side is native/opencl/addon/bindings/. */
import {
  addon,
  type BufferFunctions,
  type CommonOperation,
  type CreatedPlan,
  type Handle,
  type NativePlace,
  type NativePlan,
} from '../shared/addon.ts';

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
  | { type: 'map'; place: NativePlace; flags: number }
  | { type: 'unmap'; place: NativePlace }
  | CommonOperation;

export const PROGRAM_FORMS = ['source', 'spirv', 'binary'] as const;

interface OpenClFunctions extends BufferFunctions {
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
  createImage(
    context: Handle<'context'>,
    bytes: number,
    shape: { type: number; order: number; channelType: number; region: number[] },
  ): Handle<'memory'>;
  /** On the devices of `onDeviceQueues`, kernels enqueue kernels. */
  createPlan(
    context: Handle<'context'>,
    plan: NativePlan<NativeOperation> & { onDeviceQueues: number[] },
  ): CreatedPlan;
}

export const openClAddon = (): OpenClFunctions => addon().opencl as OpenClFunctions;
