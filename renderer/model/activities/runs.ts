import { useDeferredValue } from 'react';
import { create } from 'zustand';
import type { Analysis } from '#core/analysis/model.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { Failure } from '#core/base/errors.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import type { RunResult } from '#core/protocol/jobs/run.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import type { Trace } from '#core/trace/model.ts';
import { startup } from '../../platform/api.ts';

export interface Progress {
  label: string;
  done?: number;
  total?: number;
}

export interface OutputChunk {
  stream: 'stdout' | 'stderr';
  text: string;
}

/** The part of a run that is held in memory only while the run is in use. */
export interface RunContents {
  /** Replaced together with `index`, again and again while the run is running or loading. */
  trace: Trace | null;
  index: TimelineIndex | null;
  /** Null until the trace is whole. */
  analysis: Analysis | null;
  output: OutputChunk[];
  programs: ProgramInfo[];
  result: RunResult | null;
  failure: Failure | null;
}

export interface Run extends RunSummary, RunContents {
  /** Null unless the run is running or loading. */
  progress: Progress | null;
  /** False while its contents are only on disk. */
  loaded: boolean;
}

export const NO_CONTENTS: RunContents = {
  trace: null,
  index: null,
  analysis: null,
  output: [],
  programs: [],
  result: null,
  failure: null,
};

interface RunsState {
  /** Newest first. */
  runs: Run[];
  activeId: string | null;
  /** Comparisons and sweeps under way, which are no runs but need the device to themselves. */
  measurements: RunningJob<unknown>[];
}

/** Changed through the functions in `../runs/actions.ts`. */
export const useRuns = create<RunsState>(() => ({
  runs: startup.runs.map((summary) => ({
    ...summary,
    ...NO_CONTENTS,
    progress: null,
    loaded: false,
  })),
  activeId: null,
  measurements: [],
}));

export function summaryOf(run: Run): RunSummary {
  const { id, title, createdAt, source, status, elapsedNs, commandCount } = run;
  return { id, title, createdAt, source, status, elapsedNs, commandCount };
}

export function isBusy({ status }: Pick<Run, 'status'>): boolean {
  return status === 'running' || status === 'loading';
}

export function findRun(id: string | null, { runs } = useRuns.getState()): Run | null {
  return runs.find((run) => run.id === id) ?? null;
}

export function activeRun(state = useRuns.getState()): Run | null {
  return findRun(state.activeId, state);
}

/** React keeps the render before the last, and a closed run's trace with it, until one more. */
function useForgetting(change: unknown): void {
  useDeferredValue(change);
}

export function useAllRuns(): RunsState {
  const state = useRuns();
  useForgetting(state.runs.length);
  return state;
}

export function useActiveRun(): Run | null {
  const run = useRuns(activeRun);
  useForgetting(run?.id);
  return run;
}

export function isRunning({ runs, measurements } = useRuns.getState()): boolean {
  return measurements.length > 0 || runs.some((run) => run.status === 'running');
}

/** A trace that is being read can be stopped too, though it keeps nothing else from running. */
export function canStop({ runs, measurements } = useRuns.getState()): boolean {
  return measurements.length > 0 || runs.some(isBusy);
}

export function useIsRunning(): boolean {
  return useRuns(isRunning);
}

export function updateRun(id: string, change: Partial<Run>): void {
  useRuns.setState(({ runs }) => ({
    runs: runs.map((run) => (run.id === id ? { ...run, ...change } : run)),
  }));
}
