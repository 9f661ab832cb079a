import { create } from 'zustand';
import type { Cut } from '#core/studies/work-groups/map-layout.ts';
import type { Interval } from '#core/studies/work-groups/shades.ts';
import type { Measure } from '#core/studies/work-groups/study.ts';
import { useRuns } from '../../model/activities/runs.ts';

interface ViewState {
  measure: Measure;
  clipOutliers: boolean;
  /** Index into the run's measured launches. */
  launch: number;
  /** Null until the user chooses. */
  cut: Cut | null;
  /** The part of the histogram whose groups the map shows. */
  filter: Interval | null;
  group: number | null;
}

/** What makes sense for one launch only. */
const OF_LAUNCH = { cut: null, filter: null, group: null } as const;

export const useViewState = create<ViewState>(() => ({
  measure: 'duration',
  clipOutliers: false,
  launch: 0,
  ...OF_LAUNCH,
}));

export function showLaunch(launch: number): void {
  useViewState.setState({ launch, ...OF_LAUNCH });
}

export function selectGroup(group: number | null): void {
  useViewState.setState({ group });
}

useRuns.subscribe(({ activeId }, before) => {
  if (activeId !== before.activeId) showLaunch(0);
});
