/** Whether the times of a timed copy's groups can stand for those of the kernel itself. */
import { formatDuration, formatPercent } from '../../base/units.ts';
import type { GroupTimes } from './geometry.ts';
import type { GroupSummary } from './summary.ts';

/** Noise and a few readings stay within this factor. */
const MOST_CHANGE = 2;
/** Asking each of 4,096 work-items whether it is the first takes a CPU some microseconds. */
const SHORT_GROUP_NS = 10_000;
const LEAST_COVERED = 0.25;
/** Launching and waking threads can take this long, with no group running. */
const LAUNCH_OVERHEAD_NS = 200_000;

/** What the runs showed, besides the groups' times. */
export interface LaunchEvidence {
  /** The plain kernel's least time. */
  plainNs: number;
  /** The most, in any run, that the groups' summed time was of their launch's. */
  covered: number;
  computeUnits: number;
}

/** Why the copy is other code than the kernel, as far as a trace can tell. Null if nothing says so. */
export function speedUpDoubt({ timedToPlain = 1, duration }: GroupTimes): string | null {
  if (timedToPlain >= 1 / MOST_CHANGE || duration.every(Number.isNaN)) return null;
  return `The timed copy took ${formatPercent(timedToPlain)} of the kernel’s time, so the compiler made other code of it, and its groups’ times are not the kernel’s.`;
}

/** Short groups are shown even where timing them costs more than their work, with these words. */
export function upperBoundNote({ timedToPlain = 1, method }: GroupTimes): string | null {
  if (timedToPlain <= MOST_CHANGE || method === 'serial-wrapper') return null;
  return 'Timing more than doubled the launch, so take these times as upper bounds.';
}

/** Why the runs discredit these times, or null if they do not. */
export function doubtAbout(
  times: GroupTimes,
  summary: GroupSummary | null,
  { plainNs, covered, computeUnits }: LaunchEvidence,
): string | null {
  if (!summary) return 'The clock gave no group a time.';
  const { timedToPlain = 1, duration } = times;
  // A slow copy does no harm while its own work lies outside the readings.
  const atOnce = Math.max(summary.peakConcurrency, computeUnits);
  const impliedNs = Math.max(summary.maxNs, (summary.meanNs * duration.length) / atOnce);
  const isInflated = timedToPlain > MOST_CHANGE && impliedNs > MOST_CHANGE * plainNs;
  if (isInflated && summary.meanNs > SHORT_GROUP_NS) {
    return `The timed groups add up to a launch of at least ${formatDuration(impliedNs)}, and the kernel takes ${formatDuration(plainNs)}, so the compiler made other code of the copy, and its groups’ times are not the kernel’s.`;
  }
  if (covered < LEAST_COVERED && plainNs > LAUNCH_OVERHEAD_NS) {
    return `The groups’ times account for only ${formatPercent(covered)} of their launch, so the readings do not enclose the kernel’s work.`;
  }
  return speedUpDoubt(times);
}
