import { sum } from 'd3';
import { formatBytes, formatPercent } from '../../../base/units.ts';
import type { Counts, HardwareCounters, Stall } from '../model.ts';

export const HARDWARE_METHOD =
  'Nsight Compute measured these in runs of their own, each from empty caches. A stall is told on the line that waits, which may follow the one that it waits for.';

/** The counts that mean the same in the source and in the machine's code. */
export const COMPARABLE_COUNTS: [label: string, key: keyof Counts][] = [
  ['Load transactions', 'loadTransactions'],
  ['Store transactions', 'storeTransactions'],
  ['Local load passes', 'localLoadPasses'],
  ['Local store passes', 'localStorePasses'],
  ['FLOPs', 'flops'],
  ['Active lanes', 'activeLanes'],
];

export function hardwareFacts(counters: HardwareCounters): [label: string, value: string][] {
  const all = [
    ['Read from DRAM', counters.dramReadBytes, formatBytes],
    ['Written to DRAM', counters.dramWriteBytes, formatBytes],
    ['L1 hits', counters.l1HitShare, formatPercent],
    ['L2 hits', counters.l2HitShare, formatPercent],
    ['Achieved occupancy', counters.achievedOccupancy, formatPercent],
  ] as const;
  return all.flatMap(([label, value, format]) => (value === null ? [] : [[label, format(value)]]));
}

export const stalledShare = (stalls: Stall[] = []): number => sum(stalls, ({ share }) => share);

/** Those that are worth a word. */
export const mainStalls = (stalls: Stall[] = []): Stall[] =>
  stalls.filter(({ share }) => share >= 0.02).slice(0, 4);
