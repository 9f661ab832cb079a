import type { DeviceInfo } from '../device/model.ts';
import type { NDRange } from '../../trace/model.ts';
import type { KernelLimits } from './model.ts';

export interface RangeLimits {
  kernel: Pick<KernelLimits, 'maxWorkGroupSize' | 'requiredWorkGroupSize'>;
  device: Pick<DeviceInfo, 'maxWorkItemSizes' | 'maxWorkGroupSize'>;
  /** The program's `nonUniformWorkGroups`. */
  nonUniform: boolean;
}

export interface RangeProblem {
  /** The rule that is broken. */
  message: string;
  /** Sizes that work. */
  hint: string;
}

const text = (sizes: readonly number[]) => sizes.join(',');
const product = (sizes: readonly number[]) => sizes.reduce((all, size) => all * size, 1);

/** Every local size that may be launched with `global`, and that divides it. */
export function legalLocalSizes(global: readonly number[], limits: RangeLimits): number[][] {
  const required = limits.kernel.requiredWorkGroupSize?.slice(0, global.length);
  if (required) return global.every((size, axis) => size % required[axis] === 0) ? [required] : [];
  let sizes: number[][] = [[]];
  global.forEach((size, axis) => {
    const largest = Math.min(
      size,
      limits.device.maxWorkItemSizes[axis],
      limits.kernel.maxWorkGroupSize,
    );
    const divisors = Array.from({ length: largest }, (_, index) => index + 1).filter(
      (candidate) => size % candidate === 0,
    );
    sizes = sizes
      .flatMap((start) => divisors.map((divisor) => [...start, divisor]))
      .filter((local) => product(local) <= limits.kernel.maxWorkGroupSize);
  });
  return sizes;
}

function nearestLocalSizes(global: number[], wanted: number[], limits: RangeLimits): string {
  const distance = (local: number[]) =>
    local.reduce((sum, size, axis) => sum + Math.log(size / (wanted.at(axis) ?? 1)) ** 2, 0);
  const nearest = legalLocalSizes(global, limits)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, 3);
  return `Local sizes that work: ${nearest.map(text).join(' or ')}.`;
}

function paddedGlobal(global: number[], local: number[]): string {
  const padded = global.map((size, axis) => Math.ceil(size / local[axis]) * local[axis]);
  return `A global size of ${text(padded)} works with ${text(local)}, if the kernel ignores the extra work-items.`;
}

function requiredSizeProblem({ global, local }: NDRange, required: number[]): RangeProblem | null {
  const rule = `The kernel declares reqd_work_group_size(${text(required)})`;
  if (required.slice(global.length).some((size) => size > 1)) {
    return {
      message: `${rule}, which has more dimensions than the global size ${text(global)}.`,
      hint: `Give a global size that is a multiple of ${text(required)}.`,
    };
  }
  if (!local || local.every((size, axis) => size === required[axis])) return null;
  return {
    message: `${rule}, so the local size cannot be ${text(local)}.`,
    hint: `Use a local size of ${text(required.slice(0, global.length))}.`,
  };
}

function shapeProblem(range: NDRange): RangeProblem | null {
  const { global } = range;
  for (const part of ['global', 'local', 'offset'] as const) {
    const sizes = range[part];
    if (!sizes) continue;
    const label = part === 'offset' ? 'global offset' : `${part} size`;
    const least = part === 'offset' ? 0 : 1;
    const isWhole = (size: number) => Number.isSafeInteger(size) && size >= least;
    if (sizes.length < 1 || sizes.length > 3 || !sizes.every(isWhole)) {
      return {
        message: `The ${label} cannot be ${text(sizes) || 'empty'}.`,
        hint: `Give one to three whole numbers, each at least ${least}.`,
      };
    }
    if (sizes.length !== global.length) {
      return {
        message: `The ${label} ${text(sizes)} and the global size ${text(global)} differ in their number of dimensions.`,
        hint: `Give a ${label} such as ${text(global.map((_, axis) => sizes.at(axis) ?? least))}.`,
      };
    }
  }
  return null;
}

/** The local size to launch with: the one given, else the one that the kernel requires, if any. */
export function localSizeOf(range: NDRange, kernel: RangeLimits['kernel']): number[] | undefined {
  return range.local ?? kernel.requiredWorkGroupSize?.slice(0, range.global.length);
}

/** Whether the groups are larger than the driver says that this kernel allows. */
export function groupSizeProblem(range: NDRange, limits: RangeLimits): RangeProblem | null {
  const local = localSizeOf(range, limits.kernel);
  if (!local || product(local) <= limits.kernel.maxWorkGroupSize) return null;
  return {
    message: `The local size ${text(local)} makes groups of ${product(local)} work-items, and this kernel allows ${limits.kernel.maxWorkGroupSize} on this device.`,
    hint: limits.kernel.requiredWorkGroupSize
      ? 'Require a smaller size in the kernel.'
      : nearestLocalSizes(range.global, local, limits),
  };
}

/** The first of OpenCL's rules that the range breaks, or null. */
export function rangeProblem(range: NDRange, limits: RangeLimits): RangeProblem | null {
  const required = limits.kernel.requiredWorkGroupSize;
  const early = shapeProblem(range) ?? (required && requiredSizeProblem(range, required));
  const { global } = range;
  const local = localSizeOf(range, limits.kernel);
  if (early || !local) return early;

  const alternatives = () => (required ? '' : nearestLocalSizes(global, local, limits));
  const { maxWorkItemSizes } = limits.device;
  // The kernel's own limit is left to the driver, since some state less than they run.
  if (product(local) > limits.device.maxWorkGroupSize) return groupSizeProblem(range, limits);
  if (!required && local.some((size, axis) => size > maxWorkItemSizes[axis])) {
    return {
      message: `The local size ${text(local)} is over the device's limit of ${text(maxWorkItemSizes)} for each dimension.`,
      hint: alternatives(),
    };
  }
  if (!limits.nonUniform && global.some((size, axis) => size % local[axis] !== 0)) {
    return {
      message: `The global size ${text(global)} is not a multiple of the local size ${text(local)}.`,
      hint: `${alternatives()} ${paddedGlobal(global, local)}`.trim(),
    };
  }
  return null;
}
