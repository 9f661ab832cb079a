import { create } from 'zustand';
import type { Analysis } from '#core/analysis/model.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import { compareTraces } from '#core/studies/compare/traces.ts';
import { challengerOf } from '#core/studies/compare/wording.ts';
import { type Failure, inputError, toFailure } from '#core/base/errors.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import { whileBusy } from '../../platform/busy.ts';
import { release } from '../../platform/memory.ts';
import { loadRun } from '../../model/activities/actions.ts';
import { currentDevice } from '../../model/workbench/devices.ts';
import type { Progress } from '../../model/activities/runs.ts';
import { createViewport, type Viewport } from '../../ui/timeline/scene/viewport.ts';
import { currentTarget } from '../../model/workbench/workbench.ts';
import type { AnalysedTrace } from '../../platform/worker/analysed-trace.ts';
import { startCapture } from '../../platform/worker/client.ts';

export interface ComparedRun extends AnalysedTrace {
  analysis: Analysis;
  /** Its id in the list of runs, if it came from there. */
  runId?: string;
}

export interface Compared {
  title: string;
  comparison: Comparison;
  /** For each result that ran, a representative trace. */
  runs: (ComparedRun | undefined)[];
  /** For each result, where orderings were compared. */
  hostCode: string[] | null;
  /** Its zero is each run's first command. */
  viewport: Viewport;
}

interface CompareState {
  compared: Compared | null;
  /** The result whose differences and host code are shown. */
  focus: number;
  progress: Progress | null;
  failure: Failure | null;
}

export const useCompare = create<CompareState>(() => ({
  compared: null,
  focus: 0,
  progress: null,
  failure: null,
}));

let job: RunningJob<unknown> | null = null;

function show(compared: Omit<Compared, 'viewport'>): void {
  const { comparison, runs } = compared;
  const end = Math.max(1, ...runs.map((run) => run?.analysis.elapsedNs ?? 0));
  for (const run of useCompare.getState().compared?.runs ?? []) release(run?.trace ?? null);
  useCompare.setState({
    compared: { ...compared, viewport: createViewport({ start: 0, end }) },
    focus: challengerOf(comparison) ?? comparison.baseline ?? 0,
  });
}

/** Without `orderings`, tries the sensible ones. The last result stays until there is a new one. */
export async function compareOrderings(orderings?: string[], rounds?: number): Promise<void> {
  const target = currentTarget();
  if (!target || job) return;
  const runs: Compared['runs'] = [];
  useCompare.setState({ progress: { label: 'Starting' }, failure: null });
  const started = startCapture(
    'compare',
    { device: currentDevice(), target, orderings, rounds },
    {
      onEvent(event) {
        if (event.kind === 'progress') useCompare.setState({ progress: event });
      },
      onTrace(number, { analysis, ...analysed }) {
        if (analysis) runs[number] = { ...analysed, analysis };
      },
    },
  );
  job = started;
  const outcome = await started.outcome;
  job = null;
  if (outcome.ok) show({ ...outcome.result, runs: Array.from(runs) });
  useCompare.setState({ progress: null, failure: outcome.ok ? null : outcome.failure });
}

export function stopComparing(): void {
  job?.stop();
}

async function loadForComparing(runId: string): Promise<ComparedRun & { name: string }> {
  const { title: name = 'A run', trace, index, analysis, failure } = (await loadRun(runId)) ?? {};
  if (!trace || !index || !analysis)
    throw inputError(`${name} has no trace to compare.`, failure?.message);
  return { runId, name, trace, index, analysis };
}

/** The first is the baseline. */
export async function compareRuns(runIds: string[]): Promise<void> {
  useCompare.setState({ progress: { label: 'Reading the runs' }, failure: null });
  try {
    const runs = [];
    for (const id of runIds) runs.push(await whileBusy(loadForComparing(id)));
    const devices = new Set(runs.flatMap(({ trace }) => trace.devices.map(({ name }) => name)));
    const title = `Runs on ${[...devices].join(' and ')}`;
    show({ title, comparison: compareTraces(runs), runs, hostCode: null });
  } catch (error) {
    useCompare.setState({ failure: toFailure(error) });
  }
  useCompare.setState({ progress: null });
}

export function focusOn(focus: number): void {
  useCompare.setState({ focus });
}
