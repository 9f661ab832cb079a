/**
 * A rough price for each thing that is counted, in cycles of one compute unit. It serves to rank
 * lines and findings, and knows nothing of caches or of what overlaps.
 */
import type { AccessProbe, Operations } from '../copy/model.ts';
import type { DeviceModel } from '../device-models.ts';
import type { Counts } from '../model.ts';
import type { Estimate } from './estimate.ts';

/** A unit runs 128 lanes a cycle, and moves 32 bytes through its first cache. */
const GPU = { lanes: 128, cacheBytes: 32, doubleLanes: 16, barrier: 2, collision: 4, image: 4 };
/** A core runs a few instructions a cycle, and waits for a line that is not in its first cache. */
const CPU = { instructions: 4, line: 6, atomic: 20, doubleFlop: 0.25 };
const MEMORY_BYTES_A_CYCLE = 16;

export const cyclesOfMemory = (bytes: number): number => bytes / MEMORY_BYTES_A_CYCLE;

/** For 32 bytes. A GPU writes through its first cache. */
export const GPU_PRICES = { load: 1, store: 2, atomic: 2 };

/** For one transaction, or one pass. */
export function priceOf({ space, kind }: AccessProbe, model: DeviceModel): number {
  if (!model.warp) return space === 'local' ? 0 : CPU.line;
  if (space === 'local' || (space === 'constant' && model.name === 'nvidia')) return 1;
  return (model.transactionBytes / GPU.cacheBytes) * GPU_PRICES[kind];
}

export const cyclesOfCollisions = ({ collisions }: Estimate, model: DeviceModel): number =>
  collisions * (model.warp ? GPU.collision : CPU.atomic);

/** On a CPU, the cost of a store in every turn is that the loop cannot be vectorised. */
export const cyclesOfAccess = (probe: AccessProbe, found: Estimate, model: DeviceModel): number =>
  found.cost * priceOf(probe, model) +
  cyclesOfCollisions(found, model) +
  (!model.warp && probe.accumulates ? found.executions : 0);

/** The lanes that a block's passes occupy, the idle ones too. */
export const slotsOf = ({ requests, executions }: Estimate, model: DeviceModel): number =>
  model.warp ? Math.max(executions, requests * model.lanes) : executions;

export const cyclesOfDoubles = (flops: number, block: Estimate, model: DeviceModel): number =>
  flops * slotsOf(block, model) * (model.warp ? 1 / GPU.doubleLanes : CPU.doubleFlop);

export function cyclesOfWork(operations: Operations, block: Estimate, model: DeviceModel): number {
  const {
    instructions = 0,
    doubleFlops = 0,
    barriers = 0,
    imageReads = 0,
    imageWrites = 0,
  } = operations;
  const others = GPU.barrier * barriers + GPU.image * (imageReads + imageWrites);
  return (
    (instructions * slotsOf(block, model)) / (model.warp ? GPU.lanes : CPU.instructions) +
    cyclesOfDoubles(doubleFlops, block, model) +
    others * block.requests
  );
}

export const cyclesOfInstructions = (warps: number): number => (32 * warps) / GPU.lanes;

/** The same prices, for what NVIDIA's hardware has counted. */
export function cyclesOfCounts(counts: Counts, warps: number): number {
  return (
    cyclesOfInstructions(warps) +
    counts.doubleFlops / GPU.doubleLanes +
    GPU_PRICES.load * counts.loadTransactions +
    GPU_PRICES.store * counts.storeTransactions +
    (counts.localLoadPasses ?? 0) +
    (counts.localStorePasses ?? 0)
  );
}
