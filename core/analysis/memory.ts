import { sortRows } from '../base/sorted-rows.ts';
import { sharedColumn } from '../trace/columns.ts';
import type { Trace } from '../trace/model.ts';

/** From `at[i]` on, the program held `bytes[i]` in buffers and images. */
export interface MemoryUse {
  at: Float64Array;
  bytes: Float64Array;
  /** The most in each block of MEMORY_BLOCK steps. */
  blockPeaks: Float64Array;
  /** Within the range, if the trace was narrowed to one. */
  peakBytes: number;
}

const MEMORY_BLOCK = 256;

/** The number of steps that have happened by `time`. */
export function stepsBy({ at }: Pick<MemoryUse, 'at'>, time: number): number {
  let count = 0;
  for (let high = at.length; count < high;) {
    const middle = (count + high) >>> 1;
    if (at[middle] <= time) count = middle + 1;
    else high = middle;
  }
  return count;
}

export function mostBytesBetween(
  use: Omit<MemoryUse, 'peakBytes'>,
  from: number,
  to: number,
): number {
  let most = 0;
  for (let step = Math.max(0, stepsBy(use, from) - 1), end = stepsBy(use, to); step < end;) {
    const isBlock = step % MEMORY_BLOCK === 0 && step + MEMORY_BLOCK <= end;
    most = Math.max(most, isBlock ? use.blockPeaks[step / MEMORY_BLOCK] : use.bytes[step]);
    step += isBlock ? MEMORY_BLOCK : 1;
  }
  return most;
}

/** What the program asked for, of all devices: a driver may allocate later, or more. Null where the trace cannot tell. */
export function memoryUseOf({ buffers, meta }: Trace): MemoryUse | null {
  const [times, changes]: number[][] = [[], []];
  for (const { bytes = 0, created, released, host } of buffers) {
    if (created === undefined || host || bytes === 0) continue;
    times.push(created);
    changes.push(bytes);
    if (released === undefined) continue;
    times.push(Math.max(created, released));
    changes.push(-bytes);
  }
  if (times.length === 0) return null;
  const order = Uint32Array.from(times.keys());
  sortRows(order, Float64Array.from(times));
  const [at, bytes] = [0, 1].map(() => sharedColumn(Float64Array, order.length));
  const blockPeaks = new Float64Array(Math.ceil(order.length / MEMORY_BLOCK));
  for (let step = 0, held = 0; step < order.length; step++) {
    at[step] = times[order[step]];
    bytes[step] = held += changes[order[step]];
    const block = Math.floor(step / MEMORY_BLOCK);
    blockPeaks[block] = Math.max(blockPeaks[block], held);
  }
  const use = { at, bytes, blockPeaks };
  const peakBytes = (meta.part?.spans ?? [[-Infinity, Infinity]]).reduce(
    (most, [from, to]) => Math.max(most, mostBytesBetween(use, from, to)),
    0,
  );
  return { ...use, peakBytes };
}
