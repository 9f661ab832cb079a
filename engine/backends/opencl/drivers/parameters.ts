/** What is asked of each device with clGetDeviceInfo, and how the answers read. */
import { viewOf } from '#core/workload/program/scalars.ts';
import { formatBytes, formatCount, formatDuration } from '#core/base/units.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { DeviceAnswers } from '../addon.ts';
import { amdUnit, nvidiaUnit } from '../../shared/unit-capacity.ts';

const asText = (answer: Uint8Array): string =>
  new TextDecoder()
    .decode(answer)
    .replace(/\0[^]*/, '')
    .trim();

function asNumber(answer: Uint8Array): number {
  if (answer.length >= 8) return Number(viewOf(answer).getBigUint64(0, true));
  return answer.length >= 4 ? viewOf(answer).getUint32(0, true) : 0;
}

const asSizes = (answer: Uint8Array): number[] =>
  Array.from({ length: answer.length / 8 }, (_, index) => asNumber(answer.subarray(8 * index)));

const bytes = (answer: Uint8Array) => formatBytes(asNumber(answer));
const count = (answer: Uint8Array) => formatCount(asNumber(answer));
const yesOrNo = (answer: Uint8Array) => (asNumber(answer) ? 'yes' : 'no');
const textOrNone = (answer: Uint8Array) => asText(answer) || 'none';
const oneOf =
  (...names: string[]) =>
  (answer: Uint8Array) =>
    names[asNumber(answer)] ?? 'unknown';
const flags =
  (...names: string[]) =>
  (answer: Uint8Array) =>
    names.filter((_, bit) => asNumber(answer) & (1 << bit)).join(', ') || 'none';

type Parameter = [code: number, name: string, label: string, show: (answer: Uint8Array) => string];

const GROUPS = {
  Identity: {
    vendor: [0x102c, 'CL_DEVICE_VENDOR', 'Vendor', asText],
    version: [0x102f, 'CL_DEVICE_VERSION', 'OpenCL version', asText],
    driver: [0x102d, 'CL_DRIVER_VERSION', 'Driver version', asText],
    language: [0x103d, 'CL_DEVICE_OPENCL_C_VERSION', 'OpenCL C version', asText],
    intermediateLanguages: [0x105b, 'CL_DEVICE_IL_VERSION', 'Intermediate languages', textOrNone],
  },
  Limits: {
    computeUnits: [0x1002, 'CL_DEVICE_MAX_COMPUTE_UNITS', 'Compute units', count],
    clock: [0x100c, 'CL_DEVICE_MAX_CLOCK_FREQUENCY', 'Clock', (answer) => `${count(answer)} MHz`],
    groupSize: [0x1004, 'CL_DEVICE_MAX_WORK_GROUP_SIZE', 'Work-items in a group', count],
    itemSizes: [
      0x1005,
      'CL_DEVICE_MAX_WORK_ITEM_SIZES',
      'Work-items in each dimension',
      (answer) => asSizes(answer).join(' × '),
    ],
    registers: [0x4002, 'CL_DEVICE_REGISTERS_PER_BLOCK_NV', 'Registers for a group', count],
    nonUniform: [
      0x1065,
      'CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT',
      'Non-uniform work-groups',
      yesOrNo,
    ],
    subGroups: [0x105c, 'CL_DEVICE_MAX_NUM_SUB_GROUPS', 'Sub-groups in a group', count],
    floatWidth: [
      0x100a,
      'CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT',
      'Preferred float vector width',
      count,
    ],
    doubles: [0x1032, 'CL_DEVICE_DOUBLE_FP_CONFIG', 'Double precision', yesOrNo],
    halves: [0x1033, 'CL_DEVICE_HALF_FP_CONFIG', 'Half precision', yesOrNo],
    parameterSize: [0x1017, 'CL_DEVICE_MAX_PARAMETER_SIZE', 'Size of a kernel’s arguments', bytes],
    printfSize: [0x1049, 'CL_DEVICE_PRINTF_BUFFER_SIZE', 'printf buffer', bytes],
  },
  Memory: {
    globalMemory: [0x101f, 'CL_DEVICE_GLOBAL_MEM_SIZE', 'Global memory', bytes],
    allocation: [0x1010, 'CL_DEVICE_MAX_MEM_ALLOC_SIZE', 'Largest buffer', bytes],
    cache: [0x101e, 'CL_DEVICE_GLOBAL_MEM_CACHE_SIZE', 'Global cache', bytes],
    cacheLine: [0x101d, 'CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE', 'Cache line', bytes],
    localMemory: [0x1023, 'CL_DEVICE_LOCAL_MEM_SIZE', 'Local memory', bytes],
    localMemoryType: [
      0x1022,
      'CL_DEVICE_LOCAL_MEM_TYPE',
      'Local memory is',
      oneOf('absent', 'dedicated', 'part of global'),
    ],
    constantMemory: [
      0x1020,
      'CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE',
      'Largest constant buffer',
      bytes,
    ],
    alignmentBits: [
      0x1019,
      'CL_DEVICE_MEM_BASE_ADDR_ALIGN',
      'Sub-buffer alignment',
      (answer) => formatBytes(asNumber(answer) / 8),
    ],
    unifiedMemory: [0x1035, 'CL_DEVICE_HOST_UNIFIED_MEMORY', 'Shares the host’s memory', yesOrNo],
    svm: [
      0x1053,
      'CL_DEVICE_SVM_CAPABILITIES',
      'Shared virtual memory',
      flags('coarse', 'fine', 'system', 'atomics'),
    ],
  },
  Images: {
    images: [0x1016, 'CL_DEVICE_IMAGE_SUPPORT', 'Images', yesOrNo],
    width2d: [0x1011, 'CL_DEVICE_IMAGE2D_MAX_WIDTH', 'Largest 2D width', count],
    height2d: [0x1012, 'CL_DEVICE_IMAGE2D_MAX_HEIGHT', 'Largest 2D height', count],
    depth3d: [0x1015, 'CL_DEVICE_IMAGE3D_MAX_DEPTH', 'Largest 3D depth', count],
    layers: [0x1041, 'CL_DEVICE_IMAGE_MAX_ARRAY_SIZE', 'Layers in an array', count],
  },
  Queues: {
    hostQueue: [
      0x102a,
      'CL_DEVICE_QUEUE_PROPERTIES',
      'Host queues',
      flags('out-of-order', 'profiling'),
    ],
    deviceQueues: [0x1051, 'CL_DEVICE_MAX_ON_DEVICE_QUEUES', 'On-device queues', count],
    partitions: [0x1043, 'CL_DEVICE_PARTITION_MAX_SUB_DEVICES', 'Sub-devices', count],
  },
  Timer: {
    timerResolution: [
      0x1025,
      'CL_DEVICE_PROFILING_TIMER_RESOLUTION',
      'Stated resolution',
      (answer) => formatDuration(asNumber(answer)),
    ],
  },
} satisfies Record<string, Record<string, Parameter>>;

const UNLISTED = {
  name: 0x102b,
  type: 0x1000,
  extensions: 0x1030,
  nvidiaMajor: 0x4000,
  nvidiaMinor: 0x4001,
  amdLanes: 0x4043,
  amdUnitLocalBytes: 0x4047,
};
const LISTED = Object.entries(GROUPS).flatMap(([group, parameters]) =>
  Object.values<Parameter>(parameters).map(([code, name, label, show]) => ({
    group,
    code,
    name,
    label,
    show,
  })),
);

export const DEVICE_PARAMETERS = [...Object.values(UNLISTED), ...LISTED.map(({ code }) => code)];

const TYPE_BITS = { gpu: 4, cpu: 2, accelerator: 8 } as const;

/** `answers` follow DEVICE_PARAMETERS. */
export function readDevice(
  answers: DeviceAnswers,
): Omit<DeviceInfo, 'index' | 'api' | 'platform' | 'trueTimestamps' | 'groupClock'> {
  const answerTo = (code: number) => answers[DEVICE_PARAMETERS.indexOf(code)] ?? new Uint8Array();
  const number = ([code]: Parameter) => asNumber(answerTo(code));
  const text = ([code]: Parameter) => asText(answerTo(code));
  const { Identity, Limits, Memory, Images, Queues, Timer } = GROUPS;
  const unlisted = (key: keyof typeof UNLISTED) => asNumber(answerTo(UNLISTED[key]));
  const name = asText(answerTo(UNLISTED.name));
  const typeBits = unlisted('type');
  const version = text(Identity.version);
  return {
    name,
    vendor: text(Identity.vendor),
    type:
      (['gpu', 'cpu', 'accelerator'] as const).find((type) => typeBits & TYPE_BITS[type]) ??
      'other',
    version,
    driver: text(Identity.driver),
    outOfOrder: (number(Queues.hostQueue) & 1) !== 0,
    timerResolutionNs: number(Timer.timerResolution),
    computeUnits: number(Limits.computeUnits),
    maxSubDevices: number(Queues.partitions),
    clockMHz: number(Limits.clock),
    maxWorkGroupSize: number(Limits.groupSize),
    maxWorkItemSizes: asSizes(answerTo(Limits.itemSizes[0])),
    registersPerGroup: number(Limits.registers) || undefined,
    unit:
      nvidiaUnit(unlisted('nvidiaMajor'), unlisted('nvidiaMinor')) ??
      amdUnit(name, unlisted('amdLanes'), unlisted('amdUnitLocalBytes')),
    cacheBytes: number(Memory.cache) || undefined,
    globalMemoryBytes: number(Memory.globalMemory),
    localMemoryBytes: number(Memory.localMemory),
    maxAllocationBytes: number(Memory.allocation),
    alignmentBytes: number(Memory.alignmentBits) / 8,
    unifiedMemory: number(Memory.unifiedMemory) !== 0,
    images: number(Images.images) !== 0,
    // OpenCL 2 requires them, and has no parameter that tells.
    nonUniformWorkGroups: number(Limits.nonUniform) !== 0 || version.startsWith('OpenCL 2.'),
    onDeviceQueue: number(Queues.deviceQueues) > 0,
    spirv: text(Identity.intermediateLanguages).includes('SPIR-V'),
    extensions: [...new Set(asText(answerTo(UNLISTED.extensions)).match(/\S+/g))].sort(),
    details: LISTED.filter(({ code }) => answerTo(code).length > 0).map(
      ({ group, label, name, code, show }) => ({ group, label, name, value: show(answerTo(code)) }),
    ),
  };
}
