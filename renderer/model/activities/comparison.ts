import type { Analysis } from '#core/analysis/model.ts';
import { inputError } from '#core/base/errors.ts';
import { formatTimeOfDay } from '#core/base/units.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { CompareResult } from '#core/protocol/jobs/compare.ts';
import { changesBetween } from '#core/protocol/provenance.ts';
import type { Saved } from '#core/protocol/results.ts';
import type { Comparison, Edit } from '#core/studies/compare/model.ts';
import { compareTraces } from '#core/studies/compare/traces.ts';
import { challengerOf, distinctNames, formatRatio } from '#core/studies/compare/wording.ts';
import { release } from '../../platform/memory.ts';
import type { AnalysedTrace, Update } from '../../platform/worker/tasks.ts';
import { createViewport, type Viewport } from '../../ui/timeline/scene/viewport.ts';
import type { Context } from '../base/context.ts';
import { Activity } from './activity.ts';
import { labelOf } from './named-device.ts';
import type { RunState } from './run.ts';

export interface ComparedRun extends AnalysedTrace {
  analysis: Analysis;
  /** Its id in the list of runs, if it came from there. */
  runId?: string;
}

/** `hostCode` is empty where runs or versions were compared, and not orderings. */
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

/** What the traces of two runs cannot tell of how they differ. Files of others tell nothing. */
function differences(before: RunState, after: RunState): { edits: Edit[]; changes: string[] } {
  const [then, now] = [before.provenance, after.provenance];
  if (!then || !now) return { edits: [], changes: [] };
  const { edits, changes } = changesBetween(then, now);
  const [from, to] = [before.device, after.device];
  // Devices of different names are in the verdict already.
  const twins =
    from && to && from.name === to.name && from.twin !== to.twin
      ? [`${labelOf(from)} → ${labelOf(to)}`]
      : [];
  return { edits, changes: [...changes, ...twins] };
}

function noteOn(comparison: Comparison): string {
  const { winner, results, beforeAndAfter } = comparison;
  const after = beforeAndAfter && results.find(({ verdict }) => verdict !== 'baseline');
  if (after && after.fault !== undefined)
    return `${comparison.versionsOf ? after.name : 'One'} is ${after.verdict}`;
  if (after) return `${formatRatio(after.ratio)}× the time: ${after.verdict}`;
  return winner === null ? 'No clear winner' : `Fastest: ${distinctNames(comparison)[winner]}`;
}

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
      const states = await loadRuns();
      const runs = states.map(({ id, title, createdAt, status, failure, ...run }) => {
        const { trace, index, analysis } = run;
        if (!trace || !index || !analysis)
          throw inputError(`${title} has no trace to compare.`, failure?.message);
        // Two of one name become Before and After. More are told apart as in the list.
        const isAmbiguous =
          states.length > 2 && states.some((other) => other.id !== id && other.title === title);
        const name = isAmbiguous ? `${title}, ${formatTimeOfDay(new Date(createdAt))}` : title;
        const wrong = failure?.kind === 'wrong-output' ? failure.message : undefined;
        const stopped = status !== 'done' && !wrong;
        return { runId: id, name, stopped, wrong, trace, index, analysis };
      });
      const devices = new Set(runs.flatMap(({ trace }) => trace.devices.map(({ name }) => name)));
      const isWanted = this.state.progress !== null;
      let edits: Edit[] | undefined;
      const comparison = compareTraces(runs, (before, after) => {
        const found = differences(states[before], states[after]);
        const { provenance } = states[after];
        if (provenance && isWanted) this.noteProvenance(provenance);
        edits = found.edits;
        return found.changes;
      });
      if (isWanted) this.arriving = runs;
      const title = `Runs on ${[...devices].join(' and ')}`;
      return { title, comparison: { ...comparison, edits }, hostCode: [] };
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
    this.grow({
      compared: { ...result, runs, viewport: createViewport({ start: 0, end }) },
      focus: challengerOf(comparison) ?? comparison.baseline ?? 0,
      commandCount: runs.reduce((sum, run) => sum + (run?.trace.commands.count ?? 0), 0),
      note: noteOn(comparison),
    });
  }
}
