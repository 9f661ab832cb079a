import type { Finding } from '../model.ts';
import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import type { Trace } from '../../trace/model.ts';
import { measuredLaunches, nameOfGroup, type MeasuredLaunch } from '../work-groups/launch.ts';
import {
  LEAST_EXCESS_NS,
  standsOut,
  summariseGroups,
  type GroupSummary,
} from '../work-groups/summary.ts';

const LONG_TAIL_FROM = 0.2;

type Rule = (launch: MeasuredLaunch, summary: GroupSummary | null) => Omit<Finding, 'rows'> | null;

const imbalance: Rule = (launch, summary) => {
  if (!summary?.imbalance || !summary.repeats || !standsOut(summary)) return null;
  return {
    code: 'work-group-imbalance',
    severity: 'advice',
    title: `The work-groups of ${launch.name} do unequal work`,
    evidence:
      `Group ${nameOfGroup(launch, summary.slowest[0])} took ${formatDuration(summary.maxNs)}, ` +
      `${summary.imbalance.toFixed(1)} times the mean of ${formatDuration(summary.meanNs)}.`,
    nextStep:
      'See where the slow groups lie in the Work-groups view. Smaller groups, or an indexing that deals the costly items among all groups, even them out.',
  };
};

const longTail: Rule = ({ name, times, device }, summary) => {
  if (!summary || summary.disturbed || times.start.length < (device?.computeUnits ?? 0))
    return null;
  if (summary.tailNs < LEAST_EXCESS_NS || summary.tailNs < LONG_TAIL_FROM * summary.spanNs)
    return null;
  return {
    code: 'work-group-tail',
    severity: 'advice',
    title: `${name} ends with a long tail`,
    evidence:
      `For its last ${formatDuration(summary.tailNs)} ` +
      `(${formatPercent(summary.tailNs / summary.spanNs)} of the launch), at most half as many ` +
      `groups ran as the ${summary.peakConcurrency} at its peak.`,
    nextStep:
      'Give the slowest groups the lowest ids or split them up, or let independent work on another queue fill the idle units.',
  };
};

const tooFewGroups: Rule = ({ name, times, device }) => {
  const computeUnits = device?.computeUnits;
  const count = times.start.length;
  if (computeUnits === undefined || count >= computeUnits) return null;
  // Intel's GPUs count execution units, and one group runs on 8 or 16 of them.
  if (device?.type === 'gpu' && /intel/i.test(device.name)) return null;
  return {
    code: 'too-few-work-groups',
    severity: 'advice',
    title: `${name} has too few work-groups to fill the device`,
    evidence:
      `It launches ${countOf(count, 'group')} on ${countOf(computeUnits, 'compute unit')}, ` +
      `so it cannot use at least ${formatPercent(1 - count / computeUnits)} of them.`,
    nextStep: 'Use a smaller local size or a larger NDRange, or run other kernels beside it.',
  };
};

const RULES = [imbalance, longTail, tooFewGroups];

export function workGroupFindings(trace: Trace): Finding[] {
  return measuredLaunches(trace).flatMap((launch) => {
    const summary = summariseGroups(launch.times);
    return RULES.flatMap((rule) => {
      const finding = rule(launch, summary);
      return finding ? [{ ...finding, rows: [launch.row] }] : [];
    });
  });
}
