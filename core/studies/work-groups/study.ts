import type { WorkGroupTimes } from '../../trace/model.ts';
import { clearestProjection, type Cut } from './map-layout.ts';
import { scheduleOf, type Schedule } from '../../analysis/work-groups/schedule.ts';
import type { Interval } from './shades.ts';
import { summariseGroups, type GroupSummary } from '../../analysis/work-groups/summary.ts';

export const MEASURES = ['duration', 'start', 'unit'] as const;
export type Measure = (typeof MEASURES)[number];

export interface Spread {
  whole: Interval;
  /** Without the outliers: from the 1st to the 99th percentile. */
  clipped: Interval;
  median: number;
  /** How many groups lie in each of equal bins across `whole`. */
  histogram: number[];
}

/** All that the Work-groups view shows and that needs a sort. Plain data, for a worker to make. */
export interface GroupStudy {
  summary: GroupSummary | null;
  schedule: Schedule | null;
  /** How a 3D range is shown until the user chooses. */
  firstCut: Cut;
  /** Null for a measure that the device could not take. */
  spreads: Record<Measure, Spread | null>;
}

const BINS = 40;
const CLIPPED_SHARE = 0.01;

function spreadOf(values: Float64Array | undefined): Spread | null {
  const sorted = values?.filter(Number.isFinite).sort();
  if (!sorted?.length) return null;
  const quantile = (share: number) => sorted[Math.round(share * (sorted.length - 1))];
  const whole = [quantile(0), quantile(1)] as const;
  const clipped = [quantile(CLIPPED_SHARE), quantile(1 - CLIPPED_SHARE)] as const;
  const histogram = new Array<number>(BINS).fill(0);
  const binsPerUnit = BINS / (whole[1] - whole[0] || 1);
  for (const value of sorted) {
    histogram[Math.min(BINS - 1, Math.floor((value - whole[0]) * binsPerUnit))]++;
  }
  // Where nearly all groups are equal, the outliers are all that there is to see.
  const usable = clipped[1] > clipped[0];
  return { whole, clipped: usable ? clipped : whole, median: quantile(0.5), histogram };
}

export function studyGroups(times: WorkGroupTimes): GroupStudy {
  return {
    summary: summariseGroups(times),
    schedule: scheduleOf(times),
    firstCut: clearestProjection(times.shape, times.duration),
    spreads: {
      duration: spreadOf(times.duration),
      start: spreadOf(times.start),
      unit: spreadOf(times.unit),
    },
  };
}
