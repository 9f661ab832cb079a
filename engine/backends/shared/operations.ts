/** Checks a plan's operations against the programs and memories, for any API. */
import { least } from 'd3';
import { productOf } from '#core/workload/file/sizes.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { ClscopeError, inputError, unsupported } from '#core/base/errors.ts';
import type { ArgumentValue, KernelOperation, Operation } from '#core/workload/plan/model.ts';
import { fillPattern } from '#core/workload/plan/fill-pattern.ts';
import type { ArgumentInfo, KernelInfo, ProgramInfo } from '#core/workload/program/model.ts';
import {
  legalLocalSizes,
  localSizeOf,
  rangeProblem,
  type RangeLimits,
} from '#core/workload/program/range-rules.ts';
import { countOf, formatBytes } from '#core/base/units.ts';
import type { CommonOperation } from './addon.ts';
import type { Memories } from './memories.ts';
import { isNvidiaOpenCl } from './nvidia.ts';

interface Programs {
  get(name: string): { info: ProgramInfo };
}

export interface Resources<OwnPrograms = Programs> {
  devices: DeviceInfo[];
  programs: OwnPrograms;
  memories: Memories;
}

const LARGEST_ALIGNMENT = 128;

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

function checkKind(value: ArgumentValue, info: ArgumentInfo, memories: Memories): void {
  const isImage = value.kind === 'memory' && memories.get(value.memory).spec.kind === 'image';
  const kind = value.kind !== 'memory' ? value.kind : isImage ? 'image' : 'buffer';
  const isNullPointer = info.kind === 'buffer' && value.kind === 'value' && value.value === 0;
  // Any other number taken for a handle would crash the driver.
  if (info.kind !== 'unknown' && info.kind !== kind && !isNullPointer) {
    throw inputError(`It is of kind ${info.kind}, and was given one of kind ${kind}.`);
  }
  if (info.typeName.startsWith('pipe '))
    throw unsupported('It is a pipe, which clscope cannot make.');
}

/** PoCL aborts where other drivers refuse. */
function checkLocalMemory({ args }: KernelOperation, kernel: KernelInfo, device: DeviceInfo): void {
  const bytes = args.reduce(
    (sum, value) => sum + (value.kind === 'local' ? value.bytes : 0),
    kernel.limits.localMemoryBytes,
  );
  // NVIDIA counts a byte of its own, padded to a variable's alignment, which a launch does not.
  const slack = isNvidiaOpenCl(device)
    ? Math.min(kernel.limits.localMemoryBytes, LARGEST_ALIGNMENT)
    : 0;
  if (bytes - slack <= device.localMemoryBytes) return;
  throw inputError(
    `Kernel "${kernel.name}" needs ${formatBytes(bytes)} of local memory, and ${device.name} has ${formatBytes(device.localMemoryBytes)}.`,
  );
}

/** Gives the kernel, and what `convert` makes of each argument. */
export function checkLaunch<Argument>(
  launch: KernelOperation,
  device: number,
  { devices, programs, memories }: Resources,
  convert: (value: ArgumentValue, info: ArgumentInfo, index: number) => Argument,
): { kernel: KernelInfo; args: Argument[] } {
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
      checkKind(launch.args[index], info, memories);
      return convert(launch.args[index], info, index);
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      const message = `Argument "${info.name}" of kernel "${kernel.name}": ${error.message}`;
      throw new ClscopeError({ ...error.failure, message });
    }
  });
  return { kernel, args };
}

export function commonOperation(
  operation: Exclude<Operation, { type: 'kernel' | 'map' | 'unmap' }>,
  memories: Memories,
): CommonOperation {
  switch (operation.type) {
    case 'write':
    case 'read': {
      const { type, range, host = range } = operation;
      return { type, place: memories.place(range), host: memories.place(host) };
    }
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

const USUAL_GROUPS = [[256], [32, 8], [32, 4, 2]];

/** Its own, or else the nearest to a GPU's usual one that divides the range. CUDA's driver never chooses. */
export function blockOf(launch: KernelOperation, { devices, programs }: Resources): number[] {
  const { global } = launch.range;
  const limits = limitsOf(launch, devices[0], programs);
  const usual = USUAL_GROUPS[global.length - 1];
  const off = (size: number, wanted: number): number => Math.abs(Math.log(size / wanted));
  const distance = (block: number[]): number =>
    2 * off(productOf(block), productOf(usual)) + off(block[0], usual[0]);
  return (
    localSizeOf(launch.range, limits.kernel) ??
    least(legalLocalSizes(global, limits), distance) ??
    global
  );
}
