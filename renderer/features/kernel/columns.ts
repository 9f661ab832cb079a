/** The figures that stand beside each line. */
import { formatPercent, formatShortCount } from '#core/base/units.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import { stalledShare } from '#core/studies/explain/hardware/wording.ts';
import type { Counts, KernelExplanation, LineCounts } from '#core/studies/explain/model.ts';

export interface Figure {
  text: string;
  /** Half or less of what it costs is of use. */
  isWasteful?: boolean;
}

export interface Column {
  title: string;
  meaning: string;
  /** A narrow listing leaves it to the counts at the side. */
  isMinor?: boolean;
  /** Null for a line that does nothing of the kind. */
  figure(counts: Counts & Pick<LineCounts, 'stalls'>): Figure | null;
}

const WASTEFUL_SHARE = 0.5;

export const isWasteful = (ideal: number, cost: number): boolean => ideal <= WASTEFUL_SHARE * cost;

const count = (value: number): Figure | null =>
  value > 0 ? { text: formatShortCount(value) } : null;

const needed = (ideal: number, cost: number): Figure | null =>
  cost > 0
    ? { text: formatPercent(Math.min(1, ideal / cost)), isWasteful: isWasteful(ideal, cost) }
    : null;

const transactions = (counts: Counts): number =>
  counts.loadTransactions + counts.storeTransactions + counts.constantTransactions;

const idealTransactions = (counts: Counts): number =>
  counts.idealLoadTransactions + counts.idealStoreTransactions + counts.idealConstantTransactions;

const passes = (counts: Counts): number =>
  (counts.localLoadPasses ?? 0) + (counts.localStorePasses ?? 0);

const idealPasses = (counts: Counts): number =>
  (counts.idealLocalLoadPasses ?? 0) + (counts.idealLocalStorePasses ?? 0);

/** Only those in which the kernel has something. */
export function columnsFor({ model, totals, hardware }: KernelExplanation): Column[] {
  const { transaction, transactionBytes, lanes, warp } = DEVICE_MODELS[model];
  const all: Column[] = [
    {
      title: 'Global',
      meaning: `The ${transaction}s of ${transactionBytes} bytes to global and constant memory, before any cache`,
      isMinor: true,
      figure: (counts) => count(transactions(counts)),
    },
    {
      title: 'Needed',
      meaning: `The share of those ${transaction}s that the same bytes would need, if they lay side by side`,
      figure: (counts) => needed(idealTransactions(counts), transactions(counts)),
    },
    {
      title: 'Local',
      meaning: 'Passes through the banks of local memory',
      isMinor: true,
      figure: (counts) => count(passes(counts)),
    },
    {
      title: 'Banks',
      meaning:
        'The passes through local memory, over those that it would take with no bank conflict',
      figure(counts) {
        const [ideal, cost] = [idealPasses(counts), passes(counts)];
        if (ideal === 0) return null;
        const text = `${Number((cost / ideal).toPrecision(2))}×`;
        return { text, isWasteful: isWasteful(ideal, cost) };
      },
    },
    {
      title: 'FLOPs',
      meaning: 'Floating-point operations. A fused multiply-add is two',
      isMinor: true,
      figure: ({ flops }) => count(flops),
    },
    {
      title: 'Atomics',
      meaning: 'Atomic operations, marked where half or more wait for another at the same address',
      figure: ({ atomics, atomicCollisions }) =>
        atomics > 0
          ? {
              text: formatShortCount(atomics),
              isWasteful: isWasteful(atomics - atomicCollisions, atomics),
            }
          : null,
    },
    {
      title: 'Lanes',
      meaning: `How many of a ${warp}’s ${lanes} lanes are at work, on average`,
      figure: ({ activeLanes }) =>
        activeLanes === null
          ? null
          : {
              text: `${Number(activeLanes.toFixed(1))}`,
              isWasteful: isWasteful(activeLanes, lanes),
            },
    },
    {
      title: 'Stalled',
      meaning:
        'Of all the hardware’s samples of the launch, those in which a warp was waiting on this line',
      figure: ({ stalls }) =>
        stalledShare(stalls) >= 0.005 ? { text: formatPercent(stalledShare(stalls)) } : null,
    },
  ];
  return all.filter((column) => totals && column.figure({ ...totals, stalls: hardware?.stalls }));
}
