/** Puts a launch in CUDA's terms: a grid of blocks, and the bytes of its parameters. */
import { inputError, unsupported } from '#core/base/errors.ts';
import { countOf, formatCount } from '#core/base/units.ts';
import { inThree } from '#core/workload/plan/images.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import { encodeValue } from '#core/workload/program/values.ts';
import { blockOf, checkLaunch, type Resources } from '../shared/operations.ts';
import type { CudaLaunch, Parameter } from './addon.ts';
import type { CudaDevice } from './devices.ts';
import type { Programs } from './programs.ts';

export type CudaResources = Resources<Programs> & { devices: CudaDevice[] };

export function gridOf({ range }: KernelOperation, block: number[]): number[] {
  return range.global.map((size, axis) => size / block[axis]);
}

/** Its memories go by their names. */
export function cudaLaunch(launch: KernelOperation, resources: CudaResources): CudaLaunch<string> {
  let parameters: Parameter<string>[] | undefined;
  let sharedBytes = 0;
  const own = () => resources.programs.kernel(launch);
  checkLaunch(launch, 0, resources, (value, { access }, index) => {
    parameters ??= own().parameters.map((bytes) => ({
      bytes: new Uint8Array(bytes),
      pointers: [],
    }));
    const slot = own().slots[index];
    if (value.kind === 'local') sharedBytes = value.bytes;
    if (!slot) return;
    if (value.kind !== 'memory' && value.kind !== 'value')
      throw unsupported(`CUDA has no ${value.kind} argument.`);
    const bytes =
      value.kind === 'value' ? encodeValue(value.layout, value.value) : new Uint8Array(8);
    if (bytes.length !== slot.bytes)
      throw inputError(`It takes ${countOf(slot.bytes, 'byte')}, and was given ${bytes.length}.`);
    parameters[slot.parameter].bytes.set(bytes, slot.offset);
    if (value.kind === 'memory')
      parameters[slot.parameter].pointers.push({
        at: slot.offset,
        memory: value.memory,
        changed: access !== 'read',
      });
  });
  if (launch.range.offset?.some(Boolean))
    throw unsupported('CUDA has no global offset.', 'Pass the offset as an argument.');
  const block = blockOf(launch, resources);
  const grid = gridOf(launch, block);
  const [{ maxGridSizes }] = resources.devices;
  const axis = grid.findIndex((blocks, at) => blocks > maxGridSizes[at]);
  if (axis >= 0) {
    throw inputError(
      `Kernel "${launch.kernel}": a grid has at most ${formatCount(maxGridSizes[axis])} blocks in ${'xyz'[axis]}, and this one has ${formatCount(grid[axis])}.`,
    );
  }
  const { symbol, launchesKernels } = own();
  return {
    symbol,
    launchesKernels,
    sharedBytes,
    parameters: parameters ?? [],
    grid: inThree(grid, 1),
    block: inThree(block, 1),
  };
}

export function withMemories<From, To>(
  launch: CudaLaunch<From>,
  change: (memory: From) => To,
): CudaLaunch<To> {
  const parameters = launch.parameters.map(({ bytes, pointers }) => ({
    bytes,
    pointers: pointers.map((pointer) => ({ ...pointer, memory: change(pointer.memory) })),
  }));
  return { ...launch, parameters };
}
