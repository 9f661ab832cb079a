import { sum } from 'd3';
import type { Fact } from '../../analysis/blind-spots.ts';
import { median } from '../../base/quantiles.ts';
import { formatDuration, formatPercent } from '../../base/units.ts';
import type { ExplainedTrace } from './traces.ts';

/** A cause is named if it accounts for this much of the gain. */
const LEAST_SHARE = 0.15;
const MOST_DISTORTION = 0.25;
const NEEDS: Fact[] = ['whole-run', 'every-command', 'device-times'];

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

/** Clauses on where the faster run saved its time, or with `ofSlower` the other lost it. Largest first. */
export function reasonsForChange(
  slower: ExplainedTrace,
  faster: ExplainedTrace,
  ofSlower = false,
): string[] {
  const lacks = [...slower.analysis.lacks, ...faster.analysis.lacks];
  const [slow, fast] = [budgetOf(slower), budgetOf(faster)];
  const gainNs = slow.total - fast.total;
  if (!(gainNs > 0) || NEEDS.some((fact) => lacks.includes(fact))) return [];
  // The budgets are means. Where one odd repeat has moved them, they explain that repeat.
  const typicalGainNs = median(slower.analysis.repeatsNs) - median(faster.analysis.repeatsNs);
  if (Math.abs(gainNs - typicalGainNs) > typicalGainNs * MOST_DISTORTION) return [];
  const [own, other] = ofSlower ? [slow, fast] : [fast, slow];
  const change = (key: 'transfers' | 'kernels' | 'others' | 'idle') =>
    `${formatDuration(own[key])} in place of ${formatDuration(other[key])}`;
  const savings: [ns: number, clause: string][] = [
    [
      slow.transfers - fast.transfers,
      `transfers${!ofSlower && fast.pinned && !slow.pinned ? ' through pinned memory' : ''} take ${change('transfers')}`,
    ],
    [
      slow.kernels - fast.kernels,
      fast.kernelsAtOnce > slow.kernelsAtOnce * 1.1
        ? `kernels run ${own.kernelsAtOnce.toFixed(1)} at a time, and so take ${change('kernels')}`
        : `kernels take ${change('kernels')}`,
    ],
    [slow.others - fast.others, `copies and fills take ${change('others')}`],
    [
      fast.hidden - slow.hidden,
      `data moves while kernels run, for ${ofSlower ? 'only ' : ''}${formatPercent(Math.max(0, Math.min(1, own.hidden / own.total)))} of the time`,
    ],
    [slow.idle - fast.idle, `the device idles for ${change('idle')}`],
  ];
  return savings
    .filter(([ns]) => ns >= gainNs * LEAST_SHARE)
    .sort(([a], [b]) => b - a)
    .map(([, clause]) => clause);
}
