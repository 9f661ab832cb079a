/** Checks a plan's operations against the programs and memories, and puts them in the addon's terms. */
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { ArgumentValue, KernelOperation, Operation } from '#core/workload/plan/model.ts';
import { fillPattern } from '#core/workload/plan/fill-pattern.ts';
import { unpaddedBytes } from '#core/workload/program/layout.ts';
import type { ArgumentInfo, KernelInfo } from '#core/workload/program/model.ts';
import { localSizeOf, rangeProblem, type RangeLimits } from '#core/workload/program/range-rules.ts';
import { encodeValue } from '#core/workload/program/values.ts';
import { countOf, formatBytes } from '#core/base/units.ts';
import type { NativeArgument, NativeOperation } from './addon.ts';
import type { Memories } from './memories.ts';
import { isNvidia } from './nvidia.ts';
import { unsupported } from './opencl-errors.ts';
import type { Programs } from './programs.ts';

export interface Resources {
  devices: DeviceInfo[];
  programs: Programs;
  memories: Memories;
}

const ADDRESSING_MODES = {
  none: 0x1130,
  'clamp-to-edge': 0x1131,
  clamp: 0x1132,
  repeat: 0x1133,
  'mirrored-repeat': 0x1134,
};
const LARGEST_ALIGNMENT = 128;
const FILTER_MODES = { nearest: 0x1140, linear: 0x1141 };
const MAP_FLAGS = { read: 1, write: 2, 'read-write': 3 };

export function kernelOf({ program, kernel }: KernelOperation, programs: Programs): KernelInfo {
  const { kernels } = programs.get(program).info;
  const found = kernels.find(({ name }) => name === kernel);
  if (found) return found;
  const names = kernels.map(({ name }) => name).join(', ') || 'none';
  throw inputError(`There is no kernel named "${kernel}".`, `The program’s kernels are: ${names}.`);
}

export function limitsOf(
  launch: KernelOperation,
  device: DeviceInfo,
  programs: Programs,
): RangeLimits {
  const { nonUniformWorkGroups: nonUniform } = programs.get(launch.program).info;
  return { kernel: kernelOf(launch, programs).limits, device, nonUniform };
}

function nativeArgument(
  value: ArgumentValue,
  info: ArgumentInfo,
  device: number,
  memories: Memories,
): NativeArgument {
  const isImage = value.kind === 'memory' && memories.get(value.memory).spec.kind === 'image';
  const kind = value.kind !== 'memory' ? value.kind : isImage ? 'image' : 'buffer';
  const isNullPointer = info.kind === 'buffer' && value.kind === 'value' && value.value === 0;
  // Any other number taken for a handle would crash the driver.
  if (info.kind !== 'unknown' && info.kind !== kind && !isNullPointer) {
    throw inputError(`It is of kind ${info.kind}, and was given one of kind ${kind}.`);
  }
  if (info.typeName.startsWith('pipe '))
    throw unsupported('It is a pipe, which clscope cannot make.');
  switch (value.kind) {
    case 'value':
      return {
        kind: 'value',
        value: encodeValue(value.layout, value.value),
        unpaddedBytes: unpaddedBytes(value.layout),
      };
    case 'memory':
      return {
        kind: 'memory',
        memory: memories.get(value.memory).handle,
        changed: info.access !== 'read',
      };
    case 'local':
      return value;
    case 'queue':
      return { kind: 'queue', device };
    case 'sampler': {
      const { normalized, addressing, filter } = value.sampler;
      return {
        kind: 'sampler',
        normalized,
        addressing: ADDRESSING_MODES[addressing],
        filter: FILTER_MODES[filter],
      };
    }
  }
}

/** PoCL aborts where other drivers refuse. */
function checkLocalMemory({ args }: KernelOperation, kernel: KernelInfo, device: DeviceInfo): void {
  const bytes = args.reduce(
    (sum, value) => sum + (value.kind === 'local' ? value.bytes : 0),
    kernel.limits.localMemoryBytes,
  );
  // NVIDIA counts a byte of its own, padded to a variable's alignment, which a launch does not.
  const slack = isNvidia(device) ? Math.min(kernel.limits.localMemoryBytes, LARGEST_ALIGNMENT) : 0;
  if (bytes - slack <= device.localMemoryBytes) return;
  throw inputError(
    `Kernel "${kernel.name}" needs ${formatBytes(bytes)} of local memory, and ${device.name} has ${formatBytes(device.localMemoryBytes)}.`,
  );
}

function nativeLaunch(
  launch: KernelOperation,
  device: number,
  { devices, programs, memories }: Resources,
): NativeOperation {
  const program = programs.get(launch.program);
  const kernel = kernelOf(launch, programs);
  const problem = rangeProblem(launch.range, limitsOf(launch, devices[device], programs));
  if (problem) throw inputError(`Kernel "${kernel.name}": ${problem.message}`, problem.hint);
  if (launch.args.length !== kernel.args.length) {
    throw inputError(
      `Kernel "${kernel.name}" takes ${countOf(kernel.args.length, 'argument')}, not ${launch.args.length}.`,
    );
  }
  checkLocalMemory(launch, kernel, devices[device]);
  const args = kernel.args.map((info, index) => {
    try {
      return nativeArgument(launch.args[index], info, device, memories);
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      const message = `Argument "${info.name}" of kernel "${kernel.name}": ${error.message}`;
      throw new ClscopeError({ ...error.failure, message });
    }
  });
  const local = localSizeOf(launch.range, kernel.limits);
  return {
    type: 'kernel',
    program: program.handle,
    kernel: program.driverNames.get(kernel.name) ?? kernel.name,
    args,
    ...launch.range,
    local,
  };
}

/** `device` is where the operation first runs. */
export function nativeOperation(
  operation: Operation,
  device: number,
  resources: Resources,
): NativeOperation {
  const { memories } = resources;
  switch (operation.type) {
    case 'kernel':
      return nativeLaunch(operation, device, resources);
    case 'write':
    case 'read': {
      const { type, range, host = range } = operation;
      return { type, place: memories.place(range), host: memories.place(host) };
    }
    case 'unmap':
      return { type: operation.type, place: memories.place(operation.range) };
    case 'map':
      return {
        type: 'map',
        place: memories.place(operation.range),
        flags: MAP_FLAGS[operation.access],
      };
    case 'copy':
      return {
        type: 'copy',
        from: memories.place(operation.from),
        place: memories.place(operation.to),
      };
    case 'fill':
      return {
        type: 'fill',
        place: memories.place(operation.range),
        pattern: fillPattern(operation, memories.get(operation.range.memory).spec),
      };
    case 'marker':
    case 'barrier':
    case 'user':
      return operation;
  }
}
