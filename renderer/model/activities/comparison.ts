import type { Analysis } from '#core/analysis/model.ts';
import { inputError } from '#core/base/errors.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { CompareResult } from '#core/protocol/jobs/compare.ts';
import type { Saved } from '#core/protocol/results.ts';
import { compareTraces } from '#core/studies/compare/traces.ts';
import { challengerOf, distinctNames } from '#core/studies/compare/wording.ts';
import { release } from '../../platform/memory.ts';
import type { AnalysedTrace, Update } from '../../platform/worker/tasks.ts';
import { createViewport, type Viewport } from '../../ui/timeline/scene/viewport.ts';
import type { Context } from '../base/context.ts';
import { Activity } from './activity.ts';
import type { RunState } from './run.ts';

export interface ComparedRun extends AnalysedTrace {
  analysis: Analysis;
  /** Its id in the list of runs, if it came from there. */
  runId?: string;
}

/** `hostCode` is empty where runs were compared, and not orderings. */
export interface Compared extends CompareResult {
  /** For each result that ran, a representative trace. */
  runs: (ComparedRun | undefined)[];
  /** Its zero is each run's first command. */
  viewport: Viewport;
}

interface ComparisonContents {
  compared: Compared | null;
  /** The result whose differences and host code are shown. */
  focus: number;
}

/** A saved comparison is read as one string, in which more than this would not fit. */
const MOST_KEPT_COMMANDS = 1_000_000;

export class ComparisonActivity extends Activity<ComparisonContents> {
  readonly kind = 'compare';
  private arriving: (AnalysedTrace | undefined)[] = [];

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, { compared: null, focus: 0 });
  }

  get saved(): Extract<Saved, { kind: 'compare' }> | null {
    const { compared, provenance } = this.state;
    if (!compared) return null;
    const { title, comparison, hostCode, runs } = compared;
    const traces = runs.map((run) => run?.trace ?? null);
    return { kind: 'compare', title, provenance, comparison, hostCode, traces };
  }

  get isEmpty(): boolean {
    return this.state.compared === null;
  }

  /** The first run is the baseline. */
  compare(loadRuns: () => Promise<RunState[]>): void {
    this.make('Reading the runs', async (): Promise<CompareResult> => {
      const runs = (await loadRuns()).map(({ id, title, status, failure, ...run }) => {
        const { trace, index, analysis } = run;
        if (!trace || !index || !analysis)
          throw inputError(`${title} has no trace to compare.`, failure?.message);
        return { runId: id, name: title, stopped: status === 'stopped', trace, index, analysis };
      });
      const devices = new Set(runs.flatMap(({ trace }) => trace.devices.map(({ name }) => name)));
      const comparison = compareTraces(runs);
      if (this.state.progress) this.arriving = runs;
      return { title: `Runs on ${[...devices].join(' and ')}`, comparison, hostCode: [] };
    });
  }

  focusOn(focus: number): void {
    this.update({ focus });
  }

  override unload(): void {
    for (const run of this.state.compared?.runs ?? []) release(run?.trace ?? null);
    this.arriving = [];
    super.unload();
  }

  protected override toKeep(): Saved | null {
    const { saved } = this;
    if (!saved || this.state.commandCount <= MOST_KEPT_COMMANDS) return saved;
    return { ...saved, traces: saved.traces.map(() => null) };
  }

  protected receive(update: Update): void {
    if (update.kind === 'indexed') this.arriving[update.number] = { ...update, analysis: null };
    if (update.kind !== 'analysed') return;
    const run = this.arriving[update.number];
    if (run) run.analysis = update.analysis;
  }

  protected conclude(given: unknown): undefined {
    const result = given as CompareResult;
    const { comparison } = result;
    const runs = comparison.results.map((_, place) => {
      const run = this.arriving[place];
      return run?.analysis ? { ...run, analysis: run.analysis } : undefined;
    });
    this.arriving = [];
    const end = Math.max(1, ...runs.map((run) => run?.analysis.elapsedNs ?? 0));
    const { winner, baseline } = comparison;
    this.grow({
      compared: { ...result, runs, viewport: createViewport({ start: 0, end }) },
      focus: challengerOf(comparison) ?? baseline ?? 0,
      commandCount: runs.reduce((sum, run) => sum + (run?.trace.commands.count ?? 0), 0),
      note: winner === null ? 'No clear winner' : `Fastest: ${distinctNames(comparison)[winner]}`,
    });
  }
}
