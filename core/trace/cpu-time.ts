import type { CpuReadings } from './host-model.ts';

function clockAt({ at, ns }: CpuReadings, time: number): number {
  let after = 0;
  for (let high = at.length; after < high;) {
    const middle = (after + high) >>> 1;
    if (at[middle] <= time) after = middle + 1;
    else high = middle;
  }
  if (after === 0) return NaN;
  if (at[after - 1] === time) return ns[after - 1];
  const share = (time - at[after - 1]) / (at[after] - at[after - 1]);
  return ns[after - 1] + share * (ns[after] - ns[after - 1]);
}

/**
 * How long a thread ran between two times; for the rest it slept, or waited for a core. Null where
 * the readings do not reach. The recorder reads the clock at both ends of every long call and gap.
 */
export function runningNs(
  readings: CpuReadings | undefined,
  start: number,
  end: number,
): number | null {
  const ns = readings ? clockAt(readings, end) - clockAt(readings, start) : NaN;
  return Number.isNaN(ns) ? null : Math.min(ns, end - start);
}
