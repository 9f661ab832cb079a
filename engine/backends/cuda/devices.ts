import { CUDA_PLATFORM } from '#core/trace/model.ts';
import { toFailure } from '#core/base/errors.ts';
import { formatBytes, formatCount } from '#core/base/units.ts';
import type { DeviceInfo, DeviceListing, DriverProblem } from '#core/workload/device/model.ts';
import { findCudaLibrary, findCudaProgram } from '#system/cuda-toolkit.ts';
import { explained } from '../shared/call-failure.ts';
import { setUpNvidia } from '../shared/nvidia.ts';
import { nvidiaUnit } from '../shared/unit-capacity.ts';
import { cudaAddon, type DeviceSurvey } from './addon.ts';
import { callError } from './cuda-errors.ts';

export interface CudaDevice extends DeviceInfo {
  /** CUDA's own number for it. */
  ordinal: number;
  /** Such as `sm_90`. */
  architecture: string;
  maxGridSizes: number[];
}

/** The numbers of `CUdevice_attribute`. */
// prettier-ignore
const ATTRIBUTES = {
  blockThreads: 1, blockX: 2, blockY: 3, blockZ: 4, gridX: 5, gridY: 6, gridZ: 7, constantBytes: 9,
  registers: 12, kilohertz: 13, multiprocessors: 16, isIntegrated: 18, cacheBytes: 38,
  copyEngines: 40, major: 75, minor: 76, sharedBytes: 97,
};
type Answers = Record<keyof typeof ATTRIBUTES, number>;

export const PTX_TIMER = 'ptx-timer';

function detailsOf(said: Answers, memoryBytes: number): DeviceInfo['details'] {
  const sizes = (...each: number[]): string => each.map(formatCount).join(' × ');
  const rows = [
    ['Compute', 'Compute capability', `${said.major}.${said.minor}`],
    ['Compute', 'Multiprocessors', formatCount(said.multiprocessors)],
    ['Compute', 'Threads in a block', formatCount(said.blockThreads)],
    ['Compute', 'Largest block', sizes(said.blockX, said.blockY, said.blockZ)],
    ['Compute', 'Largest grid', sizes(said.gridX, said.gridY, said.gridZ)],
    ['Compute', 'Registers in a block', formatCount(said.registers)],
    ['Memory', 'Global memory', formatBytes(memoryBytes)],
    ['Memory', 'Shared memory in a block', formatBytes(said.sharedBytes)],
    ['Memory', 'Constant memory', formatBytes(said.constantBytes)],
    ['Memory', 'L2 cache', formatBytes(said.cacheBytes)],
    ['Memory', 'Copy engines', formatCount(said.copyEngines)],
  ];
  return rows.map(([group, label, value]) => ({ group, label, value }));
}

function readDevice(
  { name, version, memoryBytes, answers }: DeviceSurvey,
  index: number,
): CudaDevice {
  const said = Object.fromEntries(
    Object.keys(ATTRIBUTES).map((key, at) => [key, answers[at]]),
  ) as Answers;
  const driver = `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
  return {
    ...{
      index,
      ordinal: index,
      api: 'cuda',
      name,
      platform: CUDA_PLATFORM,
      vendor: 'NVIDIA Corporation',
    },
    ...{ type: 'gpu', version: `CUDA ${driver}`, driver },
    architecture: `sm_${said.major}${said.minor}`,
    ...{ outOfOrder: false, trueTimestamps: true, timerResolutionNs: 32 },
    computeUnits: said.multiprocessors,
    clockMHz: Math.round(said.kilohertz / 1000),
    maxWorkGroupSize: said.blockThreads,
    maxWorkItemSizes: [said.blockX, said.blockY, said.blockZ],
    maxGridSizes: [said.gridX, said.gridY, said.gridZ],
    registersPerGroup: said.registers,
    unit: nvidiaUnit(said.major, said.minor),
    cacheBytes: said.cacheBytes,
    globalMemoryBytes: memoryBytes,
    localMemoryBytes: said.sharedBytes,
    maxAllocationBytes: memoryBytes,
    unifiedMemory: said.isIntegrated > 0,
    ...{ images: false, nonUniformWorkGroups: false, onDeviceQueue: true, spirv: false },
    groupClock: { name: PTX_TIMER, hasUnits: true },
    ...{ extensions: [], maxSubDevices: 0, alignmentBytes: 16 },
    details: detailsOf(said, memoryBytes),
  };
}

/** `problem` says why there is none. */
export function findDevices(): { devices: CudaDevice[]; problem?: DriverProblem } {
  setUpNvidia();
  const functions = cudaAddon();
  try {
    return { devices: functions.survey(Object.values(ATTRIBUTES)).map(readDevice) };
  } catch (error) {
    const { message, hint } = toFailure(explained(error, callError));
    const isAbsent = message.includes('No such file');
    const problem = {
      code: 'no-cuda-device',
      message: isAbsent
        ? 'NVIDIA’s driver (libcuda.so.1) is not installed, so CUDA kernels cannot run here.'
        : `CUDA has no device here. ${message}`,
      fix:
        hint ??
        'With an NVIDIA GPU, install its driver, 510 or later. Or use a machine that has one, with --host.',
    };
    return { devices: [], problem };
  }
}

export const NO_COMPILER: DriverProblem = {
  code: 'no-cuda-compiler',
  message: 'Neither nvcc nor NVRTC was found, so CUDA kernels cannot be built.',
  fix: 'Install the CUDA toolkit, or set CUDA_HOME to its folder.',
};
export const NO_NSIGHT: DriverProblem = {
  code: 'no-nsight-compute',
  message: 'Nsight Compute (ncu) was not found, so the hardware’s counters cannot be read.',
  fix: 'Install it from the CUDA toolkit (cuda-nsight-compute), and put ncu on the PATH.',
};
const ONLY_NVRTC: DriverProblem = {
  code: 'no-nvcc',
  message: 'nvcc was not found. NVRTC stands in, which refuses a file that has host code.',
  fix: NO_COMPILER.fix,
};
const NO_CUPTI: DriverProblem = {
  code: 'no-cupti',
  message:
    'CUPTI was not found. Events time CUDA’s commands in its place, and only a program that brings CUPTI can be recorded.',
  fix: 'Install it from the CUDA toolkit (cuda-cupti), or set CUDA_HOME to the toolkit’s folder.',
};

/** Without a GPU, the lack of tools is not worth a word. */
export function listDevices(): DeviceListing {
  const { devices, problem } = findDevices();
  if (problem) return { devices, problems: [problem] };
  const lacks = [
    !findCudaProgram('nvcc') && (findCudaLibrary('nvrtc') ? ONLY_NVRTC : NO_COMPILER),
    !findCudaLibrary('cupti') && NO_CUPTI,
    !findCudaProgram('ncu') && NO_NSIGHT,
  ];
  return { devices, problems: lacks.filter((lack) => lack !== false) };
}
