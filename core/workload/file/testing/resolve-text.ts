import { toFailure, type Failure } from '../../../base/errors.ts';
import { vectorLayout } from '../../program/layout.ts';
import type { ArgumentInfo, KernelInfo, ProgramInfo, TypeLayout } from '../../program/model.ts';
import type { Environment } from '../environment.ts';
import { parseWorkload } from '../parse.ts';
import { resolveWorkload } from '../resolve.ts';
import type { DeviceFacts } from '../scope.ts';

export const DEVICE: DeviceFacts = {
  type: 'cpu',
  computeUnits: 6,
  maxWorkGroupSize: 1024,
  maxWorkItemSizes: [1024, 1024, 64],
  localMemoryBytes: 2 ** 15,
  globalMemoryBytes: 2 ** 33,
  maxAllocationBytes: 2 ** 31,
};

export const PAIR: TypeLayout = {
  kind: 'struct',
  name: 'Pair',
  bytes: 8,
  fields: [
    { name: 'n', offset: 0, layout: vectorLayout('int') },
    { name: 'tag', offset: 4, layout: vectorLayout('char') },
  ],
};

function argumentOf(declaration: string): ArgumentInfo {
  const words = declaration.match(/\w+/g)!;
  const [typeName, name] = words.slice(-2);
  const addressSpace = (['global', 'constant', 'local'] as const).find((space) =>
    words.includes(space),
  );
  const special = { image2d_t: 'image', sampler_t: 'sampler', unknown: 'unknown' } as const;
  const pointer = addressSpace && (addressSpace === 'local' ? 'local' : 'buffer');
  const kind = pointer ?? special[typeName as keyof typeof special] ?? 'value';
  const readOnly = words.some((word) => ['const', 'constant', 'read_only'].includes(word));
  const access = readOnly ? 'read' : words.includes('write_only') ? 'write' : 'read-write';
  return { name, typeName, kind, access, addressSpace: addressSpace ?? 'private' };
}

/** What a compiler would report for `name(global const float *a, int n)`. */
export function kernelInfo(signature: string): KernelInfo {
  const [, name, list] = /(\w+)\(([^)]*)\)/.exec(signature)!;
  return {
    name,
    args: list.split(',').filter(Boolean).map(argumentOf),
    limits: {
      maxWorkGroupSize: 1024,
      preferredMultiple: 8,
      requiredWorkGroupSize: null,
      localMemoryBytes: 0,
      privateMemoryBytes: 0,
      registers: null,
      spillBytes: null,
    },
  };
}

export function environmentWith(...signatures: string[]): Environment {
  const program = { name: 'main', kernels: signatures.map(kernelInfo) } as ProgramInfo;
  return {
    device: DEVICE,
    programs: [program],
    layoutOf: () => PAIR,
    dataFile: () => ({ countOf: () => 12, size: [4, 3] }),
  };
}

export const SCALE = 'scale(global const float *a, global float *b, int n)';

export function resolveText(written: string | object, environment = environmentWith(SCALE)) {
  const text = typeof written === 'string' ? written : JSON.stringify(written, null, 2);
  return resolveWorkload(parseWorkload(text, '/work dir/x.workload.json'), environment);
}

export function failureOf(work: () => unknown): Failure {
  try {
    work();
  } catch (error) {
    return toFailure(error);
  }
  throw new Error('It did not fail.');
}
