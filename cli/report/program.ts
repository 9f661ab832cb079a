/** The parts of a report that are about the program behind the commands. */
import { describeGap } from '#core/analysis/call-sites/idle-gaps.ts';
import { describeSite } from '#core/analysis/call-sites/sites.ts';
import type { Analysis } from '#core/analysis/model.ts';
import { shortened } from '#core/base/shorten.ts';
import { countOf, formatCount, formatDuration, formatPercent } from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { formatTable } from '../support/print.ts';
import { figureColumns, reportWidth, wrap } from './layout.ts';

const MAX_ROWS = 10;
const MAX_GAPS = 4;
const LEAST_GAP_SHARE = 0.02;
/** What four columns of figures take. */
const FIGURES_WIDTH = 44;

function table(titles: string[], rows: string[][], noun: string): string[] {
  if (rows.length === 0) return [];
  const [title, ...figures] = titles;
  const shown = rows
    .slice(0, MAX_ROWS)
    .map(([name, ...cells]) => [shortened(name, reportWidth() - FIGURES_WIDTH), ...cells]);
  return [
    formatTable([{ title }, ...figureColumns(...figures)], shown),
    ...(rows.length > MAX_ROWS ? [`… and ${countOf(rows.length - MAX_ROWS, `more ${noun}`)}`] : []),
  ];
}

export function wallParts(_: Trace, { wall }: Analysis): string[] {
  if (!wall?.isHeadline) return [];
  const rows = [...wall.parts, { label: 'In all', ns: wall.ns }].map(({ label, ns }) => [
    label,
    formatDuration(ns),
    formatPercent(ns / wall.ns),
  ]);
  return [formatTable([{ title: 'Wall time' }, ...figureColumns('Time', 'Share')], rows)];
}

export function namedRanges({ names }: Trace, { ranges }: Analysis): string[] {
  const rows = ranges.byName.map(({ name, depth, count, hostNs, deviceNs }) => [
    '  '.repeat(Math.min(depth, 6)) + names[name],
    formatCount(count),
    formatDuration(hostNs),
    formatDuration(deviceNs),
  ]);
  return table(['Range', 'Count', 'On the host', 'Device'], rows, 'range');
}

export function callSites({ frames, names, hostCalls }: Trace, analysis: Analysis): string[] {
  const rows = analysis.callSites.map(({ frame, costliest, count, deviceNs, hostNs, waitNs }) => [
    `${describeSite(frames[frame])} ${names[hostCalls.name[costliest]].replace(/^cl(Enqueue)?/, '')}`,
    formatCount(count),
    ...[deviceNs, waitNs, hostNs - waitNs].map((ns) => formatDuration(ns || null)),
  ]);
  return table(['Call site', 'Count', 'Device', 'Waiting', 'In the call'], rows, 'call site');
}

export function idleGaps(trace: Trace, { idleGaps: gaps, wall }: Analysis): string[] {
  if (!wall?.isHeadline) return [];
  const lines = gaps
    .filter(({ idleNs }) => idleNs >= wall.ns * LEAST_GAP_SHARE)
    .slice(0, MAX_GAPS)
    .map((gap) =>
      wrap(
        describeGap(trace, gap) + (gap.count > 1 ? `, ${countOf(gap.count, 'time')}` : ''),
        `${formatDuration(gap.idleNs).padStart(8)}  `,
      ),
    );
  return lines.length > 0 ? ['The device was idle while the host was', ...lines] : [];
}
