import type { TraceDevice } from '../../trace/model.ts';

export type Api = 'opencl' | 'cuda';

export interface DeviceInfo {
  /** A GPU that has both is listed once for each, OpenCL's devices first. */
  api: Api;
  /** Its place in the list of all devices, as `--device` takes it. */
  index: number;
  /** The ssh destination of its machine. Absent for the user's own. */
  host?: string;
  name: string;
  platform: string;
  vendor: string;
  type: NonNullable<TraceDevice['type']>;
  version: string;
  driver: string;
  /** Whether it advertises out-of-order queues. */
  outOfOrder: boolean;
  /** Whether a test command's timestamps agreed with the host's clock. */
  trueTimestamps: boolean;
  timerResolutionNs: number;
  computeUnits: number;
  clockMHz: number;
  maxWorkGroupSize: number;
  maxWorkItemSizes: number[];
  /** The registers that the work-items of a group share, where the driver tells. */
  registersPerGroup?: number;
  /** Absent where the driver does not name an architecture that clscope knows. */
  unit?: UnitCapacity;
  /** The cache of global memory, where the driver tells. */
  cacheBytes?: number;
  globalMemoryBytes: number;
  localMemoryBytes: number;
  maxAllocationBytes: number;
  unifiedMemory: boolean;
  images: boolean;
  nonUniformWorkGroups: boolean;
  onDeviceQueue: boolean;
  spirv: boolean;
  /** The first clock that is tried for work-groups, and whether their compute units can be read. */
  groupClock: { name: string; hasUnits: boolean } | null;
  extensions: string[];
  /** Into how many sub-devices it can be split; 0 or 1 if it cannot. */
  maxSubDevices: number;
  /** A sub-buffer's offset must be a multiple of this. */
  alignmentBytes: number;
  /** All that the driver answered, as text, in the order in which to show it. */
  details: DeviceDetail[];
}

/** What one compute unit of a GPU holds at once. A warp is the `lanes` that run in step. */
export interface UnitCapacity {
  lanes: number;
  warps: number;
  groups?: number;
  /** A group takes `reservedBytes` more than it asks for, rounded up to `step`. */
  local: { bytes: number; step: number; reservedBytes: number };
  registers?: { count: number; step: number; schedulers: number };
}

export interface DeviceDetail {
  group: string;
  label: string;
  /** What the API calls it, such as CL_DEVICE_MAX_WORK_GROUP_SIZE. */
  name?: string;
  value: string;
}

/** A reason why a driver or a device is missing from the list. */
export interface DriverProblem {
  code: string;
  message: string;
  fix: string;
}

export interface DeviceListing {
  devices: DeviceInfo[];
  problems: DriverProblem[];
  /** What the machine lacks for recording, where that was asked. */
  recording?: DriverProblem[];
  /** What it lacks for CUDA, which is no fault. */
  cuda?: DriverProblem[];
}
