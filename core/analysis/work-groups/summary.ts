import { sum } from 'd3';
import type { GroupTimes } from './geometry.ts';
import { endsOf } from './schedule.ts';

const SLOWEST_LISTED = 20;
const DISTURBED_FROM = 1.5;
const REPEATS_FROM = 0.8;
const IMBALANCED_FROM = 2;
/** A difference of a few clock steps, or of one cache miss, is no imbalance. */
export const LEAST_EXCESS_NS = 2000;

export interface GroupSummary {
  minNs: number;
  meanNs: number;
  maxNs: number;
  /** The slowest group's time over the mean; null where every group took no time. */
  imbalance: number | null;
  /** Indices of groups, slowest first. */
  slowest: number[];
  /** From the first start to the last end. Zero where the starts are unknown. */
  spanNs: number;
  /** The most groups that ran at once. */
  peakConcurrency: number;
  /** The time at the end during which at most half of that many ran. */
  tailNs: number;
  /** The run that gave the starts was pre-empted so much that its shape says little of the kernel. */
  disturbed: boolean;
  /** The same groups were the slow ones from run to run. If not, `slowest` is chance. */
  repeats: boolean;
}

function slowestOf(duration: Float64Array): number[] {
  const slowest: number[] = [];
  let least = -Infinity;
  for (let group = 0; group < duration.length; group++) {
    if (!(duration[group] > least)) continue;
    const place = slowest.findLastIndex((other) => duration[other] >= duration[group]) + 1;
    slowest.splice(place, 0, group);
    if (slowest.length > SLOWEST_LISTED) slowest.pop();
    if (slowest.length === SLOWEST_LISTED) least = duration[slowest[SLOWEST_LISTED - 1]];
  }
  return slowest;
}

/** Calls `visit` after each start and each end, in order of time, with how many groups then run. */
function sweep(
  starts: Float64Array,
  ends: Float64Array,
  visit: (time: number, running: number, before: number) => void,
): void {
  let started = 0;
  let ended = 0;
  while (ended < ends.length) {
    const before = started - ended;
    const isStart = started < starts.length && (before === 0 || starts[started] < ends[ended]);
    const time = isStart ? starts[started++] : ends[ended++];
    visit(time, started - ended, before);
  }
}

function concurrencyOf(
  times: GroupTimes,
): Pick<GroupSummary, 'spanNs' | 'peakConcurrency' | 'tailNs'> {
  const ends = endsOf(times);
  const starts = times.start.filter((_, group) => !Number.isNaN(ends[group])).sort();
  const sortedEnds = ends.sort().subarray(0, starts.length);
  if (starts.length === 0) return { spanNs: 0, peakConcurrency: 0, tailNs: 0 };

  let peakConcurrency = 0;
  sweep(starts, sortedEnds, (_, running) => {
    peakConcurrency = Math.max(peakConcurrency, running);
  });
  let tailStart = 0;
  sweep(starts, sortedEnds, (time, _, before) => {
    if (before > peakConcurrency / 2) tailStart = time;
  });
  const end = sortedEnds[starts.length - 1];
  return { spanNs: end - starts[0], peakConcurrency, tailNs: end - tailStart };
}

/** Null where no group has a duration, as when only the order of starting is known. */
export function summariseGroups(times: GroupTimes): GroupSummary | null {
  let count = 0;
  let totalNs = 0;
  let minNs = Infinity;
  for (const ns of times.duration) {
    if (Number.isNaN(ns)) continue;
    count++;
    totalNs += ns;
    minNs = Math.min(minNs, ns);
  }
  if (count === 0) return null;
  const slowest = slowestOf(times.duration);
  const maxNs = times.duration[slowest[0]];
  const meanNs = totalNs / count;
  const imbalance = meanNs > 0 ? maxNs / meanNs : null;
  const disturbed = sum(times.observed ?? []) > DISTURBED_FROM * totalNs;
  // Older traces do not say how well their times repeated.
  const repeats =
    times.repeatability === undefined ? !disturbed : times.repeatability >= REPEATS_FROM;
  return { minNs, meanNs, maxNs, imbalance, slowest, disturbed, repeats, ...concurrencyOf(times) };
}

/** Whether the slowest group is far enough above the mean to be worth a word, if it repeats. */
export function standsOut({ imbalance, maxNs, meanNs }: GroupSummary): boolean {
  return imbalance !== null && imbalance >= IMBALANCED_FROM && maxNs - meanNs >= LEAST_EXCESS_NS;
}
