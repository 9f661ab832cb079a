import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { TypeCode } from '../../trace/model.ts';
import { type Finder, MAX_EXAMPLES } from './evidence.ts';

/** About twice what a launch itself costs on a GPU. */
const SMALL_NS = 20_000;
const MIN_LAUNCHES = 50;
const MIN_SHARE = 0.1;

export const findSmallLaunches: Finder = ({ trace, activeNs, byStart, readyAt, working }) => {
  const { commands } = trace;
  const rows: number[] = [];
  let count = 0;
  let runningNs = 0;
  let launchingNs = 0;
  let countedUntil = -Infinity;
  for (let i = 0; i < byStart.length; i++) {
    const row = byStart[i];
    const start = commands.start[row];
    const ns = commands.end[row] - start;
    if (commands.type[row] !== TypeCode.kernel || ns >= SMALL_NS) continue;
    if (count++ < MAX_EXAMPLES) rows.push(row);
    runningNs += ns;
    // Idle time just before a launch is its cost, unless it is so long that something else caused it.
    const from = Math.max(countedUntil, Math.min(readyAt[row], start - SMALL_NS));
    if (count > 1) launchingNs += start - from - working.within(from, start);
    countedUntil = start;
  }
  if (count < MIN_LAUNCHES || launchingNs < runningNs / 2) return [];
  if (runningNs + launchingNs < activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'small-launches',
      severity: 'advice',
      title: 'Launches are too small',
      evidence: `${countOf(count, 'kernel')} ran for ${formatDuration(runningNs / count)} on average, and the device idled for ${formatDuration(launchingNs / (count - 1))} before each (${formatPercent(Math.min(1, launchingNs / activeNs))} of the run).`,
      nextStep:
        'Give each launch more to do: fuse kernels, use a larger NDRange, or move the loop into the kernel.',
      rows,
    },
  ];
};
