import { sum } from 'd3';
import { isHostTimed } from '../../analysis/blind-spots.ts';
import { median } from '../../base/quantiles.ts';
import { formatDuration, formatPercent } from '../../base/units.ts';
import type { ExplainedTrace } from './traces.ts';

/** A cause is named if it accounts for this much of the gain. */
const LEAST_SHARE = 0.15;
const MOST_DISTORTION = 0.25;

/** One repeat takes `transfers + kernels + others - hidden + idle`. */
function budgetOf({ trace, analysis }: ExplainedTrace) {
  const { busyNs, transferNs, statistics, repeatsNs } = analysis;
  const each = (ns: number | null | undefined) => (ns ?? 0) / repeatsNs.length;
  const total = each(analysis.activeNs);
  const idle = each(analysis.idleNs);
  const transfers = each(transferNs);
  const kernels = each(busyNs.kernel);
  const others = each(sum([busyNs.copy, busyNs.fill, busyNs.other]));
  const kernelSum = each(sum(statistics, ({ type, totalNs }) => (type === 'kernel' ? totalNs : 0)));
  return {
    total,
    idle,
    transfers,
    kernels,
    others,
    hidden: transfers + kernels + others + idle - total,
    kernelsAtOnce: kernelSum / kernels,
    pinned: trace.traits.some(({ hostMemory }) => hostMemory === 'pinned'),
  };
}

/** Clauses that say where the faster run saved its time, largest saving first. */
export function reasonsForGain(slower: ExplainedTrace, faster: ExplainedTrace): string[] {
  const [slow, fast] = [budgetOf(slower), budgetOf(faster)];
  const gainNs = slow.total - fast.total;
  if (!(gainNs > 0) || isHostTimed(slower.trace) || isHostTimed(faster.trace)) return [];
  // The budgets are means. Where one odd repeat has moved them, they explain that repeat.
  const typicalGainNs = median(slower.analysis.repeatsNs) - median(faster.analysis.repeatsNs);
  if (Math.abs(gainNs - typicalGainNs) > typicalGainNs * MOST_DISTORTION) return [];
  const change = (key: 'transfers' | 'kernels' | 'others' | 'idle') =>
    `${formatDuration(fast[key])} in place of ${formatDuration(slow[key])}`;
  const savings: [ns: number, clause: string][] = [
    [
      slow.transfers - fast.transfers,
      `${fast.pinned && !slow.pinned ? 'from pinned memory ' : ''}transfers take ${change('transfers')}`,
    ],
    [
      slow.kernels - fast.kernels,
      fast.kernelsAtOnce > slow.kernelsAtOnce * 1.1
        ? `kernels run ${fast.kernelsAtOnce.toFixed(1)} at a time, and so take ${change('kernels')}`
        : `kernels take ${change('kernels')}`,
    ],
    [slow.others - fast.others, `copies and fills take ${change('others')}`],
    [
      fast.hidden - slow.hidden,
      `data moves while kernels run, for ${formatPercent(Math.min(1, fast.hidden / fast.total))} of the time`,
    ],
    [slow.idle - fast.idle, `the device idles for ${change('idle')}`],
  ];
  return savings
    .filter(([ns]) => ns >= gainNs * LEAST_SHARE)
    .sort(([a], [b]) => b - a)
    .map(([, clause]) => clause);
}
