import { median, quantileInPlace } from '../../base/quantiles.ts';
import { countOf, formatDuration } from '../../base/units.ts';
import { type CommandRow, TypeCode } from '../../trace/model.ts';
import { isCudaTrace } from '../commands.ts';
import { USUAL_LATENCY_NS } from '../waits.ts';
import { type Finder, type Found, MAX_EXAMPLES, type ProcessEvidence } from './evidence.ts';

/** About twice what a launch itself costs on a GPU. */
const SMALL_NS = 20_000;
const MIN_LAUNCHES = 50;
const MIN_SHARE = 0.1;
/** A gap this many times the typical one has some other cause. */
const OUTLIER = 10;

/** The idle time before a kernel that is the cost of launching it. Of a long gap, only the driver's part is. */
function launchCost({ trace, scope, starts }: ProcessEvidence, row: CommandRow): number {
  const start = trace.commands.start[row];
  const idleNs = start - scope.deviceWorking(row).lastCoveredBy(start);
  if (idleNs <= USUAL_LATENCY_NS) return idleNs;
  const knowsReady = scope.has['wait-lists'] && !Number.isNaN(scope.queuedAt[row]);
  return knowsReady ? Math.max(0, Math.min(idleNs, start - starts.readyAt[row])) : 0;
}

function find(evidence: ProcessEvidence): Found[] {
  const { trace, scope, claim, timeAndShare } = evidence;
  const { type, start, end } = trace.commands;
  const { byStart } = scope;
  const small = new Uint32Array(byStart.length);
  let count = 0;
  let runningNs = 0;
  for (let place = 0; place < byStart.length; place++) {
    const row = byStart[place];
    if (type[row] !== TypeCode.kernel || end[row] - start[row] >= SMALL_NS) continue;
    runningNs += end[row] - start[row];
    small[count++] = row;
  }
  if (count < MIN_LAUNCHES) return [];
  const costs = new Float64Array(count);
  let costly = 0;
  for (let at = 0; at < count; at++) {
    costs[at] = launchCost(evidence, small[at]);
    if (costs[at] >= (end[small[at]] - start[small[at]]) / 2) costly++;
  }
  if (costly < count / 2) return [];

  const typicalCostNs = median(costs);
  for (let at = 0; at < count; at++) {
    const ns = costs[at] > typicalCostNs * OUTLIER ? typicalCostNs : costs[at];
    claim.take(small[at], start[small[at]] - Math.round(ns), start[small[at]]);
  }
  if (claim.totalNs < runningNs / 2 || runningNs + claim.totalNs < scope.activeNs * MIN_SHARE)
    return [];
  const durations = costs.map((_, at) => end[small[at]] - start[small[at]]);
  const typicalNs = quantileInPlace(durations, 0.5);
  return [
    {
      code: 'small-launches',
      severity: 'advice',
      title: 'Launches are too small',
      evidence: `${countOf(count, 'kernel')} typically ran for ${formatDuration(Math.round(typicalNs))}, and took ${formatDuration(Math.round(typicalCostNs))} to launch. That left the device idle for ${timeAndShare(claim.totalNs)}.`,
      nextStep: isCudaTrace(trace)
        ? 'Give each launch more to do: fuse kernels, use a larger grid, or launch them as one graph.'
        : 'Give each launch more to do: fuse kernels, use a larger NDRange, or move the loop into the kernel.',
      rows: [...small.subarray(0, MAX_EXAMPLES)],
      remedy: { change: { cut: claim.spans }, condition: 'if launching cost nothing' },
    },
  ];
}

export const smallLaunches: Finder = {
  subject: 'small launches',
  needs: ['device-times', 'every-command'],
  find,
};
