import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { ArgumentInfo, KernelInfo, KernelLimits } from '#core/workload/program/model.ts';
import { asWritten } from '#core/workload/program/names.ts';
import type { NativeArgumentInfo, NativeKernelInfo } from './addon.ts';
import { parseResources } from '../shared/build-log.ts';
import { isNvidiaOpenCl, largestGroupWith } from '../shared/nvidia.ts';

const ADDRESS_SPACES: Record<number, ArgumentInfo['addressSpace'] | undefined> = {
  0x119b: 'global',
  0x119c: 'local',
  0x119d: 'constant',
  0x119e: 'private',
};
const IMAGE_ACCESSES: Record<number, ArgumentInfo['access'] | undefined> = {
  0x11a0: 'read',
  0x11a1: 'write',
  0x11a2: 'read-write',
};
const CONST_BIT = 1;
const PIPE_BIT = 8;
const QUALIFIER =
  /\b(__)?(const|volatile|restrict|global|local|constant|private|read_only|write_only|read_write)\b|\*/g;

function kindOf(argument: NativeArgumentInfo, typeName: string): ArgumentInfo['kind'] {
  const space = ADDRESS_SPACES[argument.address];
  if (!space || argument.qualifiers & PIPE_BIT) return 'unknown';
  if (typeName === 'sampler_t') return 'sampler';
  if (typeName === 'queue_t') return 'queue';
  if (/^image[123]d\w*_t$/.test(typeName)) return 'image';
  if (space === 'local') return 'local';
  if (space === 'private') return typeName ? 'value' : 'unknown';
  // An image behind a typedef has an access qualifier, and no star.
  return IMAGE_ACCESSES[argument.access] && !argument.typeName.includes('*') ? 'image' : 'buffer';
}

function readArgument(argument: NativeArgumentInfo, index: number): ArgumentInfo {
  const typeName = argument.typeName.replace(QUALIFIER, '').trim();
  const kind = kindOf(argument, typeName);
  const addressSpace = ADDRESS_SPACES[argument.address] ?? 'private';
  const isPointer = kind === 'buffer' || kind === 'local' || kind === 'unknown';
  const isWritable = isPointer && addressSpace !== 'constant' && !(argument.qualifiers & CONST_BIT);
  return {
    name: asWritten(argument.name) || `arg${index}`,
    kind,
    typeName: argument.qualifiers & PIPE_BIT ? `pipe ${typeName}` : typeName,
    addressSpace,
    access:
      kind === 'image'
        ? (IMAGE_ACCESSES[argument.access] ?? 'read')
        : isWritable
          ? 'read-write'
          : 'read',
  };
}

/** NVIDIA states a largest group of 256 for every kernel, and Rusticl 22 one of 32. Both run 1,024. */
function largestGroupOf({ registers, maxWorkGroupSize }: KernelLimits, device: DeviceInfo): number {
  if (device.platform === 'rusticl' && device.driver.startsWith('22.'))
    return device.maxWorkGroupSize;
  return (registers && largestGroupWith(registers, device)) || maxWorkGroupSize;
}

export function readKernel(
  { name, args, ...limits }: NativeKernelInfo,
  log: string,
  device: DeviceInfo,
): KernelInfo {
  const required = limits.requiredWorkGroupSize;
  const { registers, spillBytes } = parseResources(log, name);
  const stated = {
    ...limits,
    requiredWorkGroupSize: required[0] > 0 ? required : null,
    // NVIDIA keeps a byte for itself in every kernel.
    localMemoryBytes:
      isNvidiaOpenCl(device) && limits.localMemoryBytes === 1 ? 0 : limits.localMemoryBytes,
    registers,
    spillBytes,
  };
  return {
    name: asWritten(name),
    args: args.map(readArgument),
    limits: { ...stated, maxWorkGroupSize: largestGroupOf(stated, device) },
  };
}
