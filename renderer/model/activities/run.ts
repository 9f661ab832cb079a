import type { Analysis } from '#core/analysis/model.ts';
import type { ChosenRange } from '#core/analysis/phases/resolve-range.ts';
import { hungUntil } from '#core/analysis/summary.ts';
import { directionOf } from '#core/analysis/transfer.ts';
import type { WallTime } from '#core/analysis/wall/parts.ts';
import type { Failure } from '#core/base/errors.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { RecordResult } from '#core/protocol/jobs/record.ts';
import type { RunResult } from '#core/protocol/jobs/run.ts';
import type { Saved } from '#core/protocol/results.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { COMMAND_TYPES, type Trace } from '#core/trace/model.ts';
import type { BufferPreview } from '#core/workload/file/preview.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import type { CaptureResult } from '#core/workload/recorded/request.ts';
import { release } from '../../platform/memory.ts';
import type { AnalysedTrace, Update } from '../../platform/worker/tasks.ts';
import {
  carriedOver,
  rangeOfSelection,
  type Selection,
} from '../../ui/timeline/scene/selection.ts';
import {
  boundsOf,
  bringIntoView,
  createViewport,
  fitRange,
  setExtent,
  showAll,
  showRange,
} from '../../ui/timeline/scene/viewport.ts';
import { foldedAtFirst } from '../../ui/timeline/scene/folding.ts';
import type { Context } from '../base/context.ts';
import { Activity, type Ending } from './activity.ts';

interface RunContents {
  /** Replaced together with `index`, again and again while the run is running or loading. */
  trace: Trace | null;
  index: TimelineIndex | null;
  /** Null until the trace is whole. */
  analysis: Analysis | null;
  /** While a range is chosen, the three above hold that range alone, and every view shows only it. */
  narrowed: { range: ChosenRange; whole: AnalysedTrace } | null;
  selection: Selection | null;
  /** The ids of the processes whose tracks are folded, once the user has chosen. */
  folded: ReadonlySet<number> | undefined;
  output: { stream: 'stdout' | 'stderr'; text: string }[];
  programs: ProgramInfo[];
  previews: BufferPreview[];
  /** The workloads that a recording was asked to make. */
  captured: CaptureResult | null;
}
export type RunState = Run['state'];

const EMPTY: RunContents = {
  trace: null,
  index: null,
  analysis: null,
  narrowed: null,
  selection: null,
  folded: undefined,
  output: [],
  programs: [],
  previews: [],
  captured: null,
};

/** A GPU's driver takes far longer to start than a short program to run. Building is worth seeing. */
function sliverOfCommands(
  { ns, parts }: WallTime,
  { startNs, elapsedNs }: Analysis,
): TimeRange | null {
  const builds = parts.some(
    (part) => ['building', 'compiling'].includes(part.name) && part.ns > ns / 10,
  );
  if (builds || startNs === null || !elapsedNs || elapsedNs > ns / 20) return null;
  return { start: startNs, end: startNs + elapsedNs };
}

/** One trace: of a kernel or a workload that was run, of a recorded program, or from a file. */
export class Run extends Activity<RunContents> {
  readonly kind = 'trace';
  /** Shared by every view of the run. It changes with each frame of a pan, so it is no state. */
  readonly viewport = createViewport();
  private narrowing = new AbortController();

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, EMPTY);
  }

  get saved(): Saved | null {
    const { trace, analysis } = this.state;
    return trace && analysis && { kind: 'trace', trace, isOurs: true };
  }

  /** The trace with its index and analysis, whatever range is chosen. */
  get whole(): AnalysedTrace | null {
    const { narrowed, trace, index, analysis } = this.state;
    return narrowed?.whole ?? (trace && index && { trace, index, analysis });
  }

  protected override toKeep(): Saved | null {
    const { whole } = this;
    return whole?.analysis ? { kind: 'trace', trace: whole.trace, isOurs: true } : null;
  }

  get isEmpty(): boolean {
    const { source, trace, output } = this.state;
    return !this.hasBegun || (source.kind === 'record' && !trace && output.length === 0);
  }

  get hasTransfers(): boolean {
    const present = this.state.index?.typesPresent ?? 0;
    return COMMAND_TYPES.some((_, code) => directionOf(code) !== null && present & (1 << code));
  }

  /** Takes a trace that was made elsewhere, such as one ordering of a comparison. */
  adopt(analysed: AnalysedTrace): void {
    this.make('Reading', () => Promise.resolve(this.show(analysed)));
  }

  select(selection: Selection | null): void {
    this.update({ selection });
  }

  /** Selects, and moves the viewport to where the selection can be seen. */
  selectInView(selection: Selection): void {
    const { trace, index } = this.state;
    if (!trace || !index) return;
    this.select(selection);
    bringIntoView(this.viewport, rangeOfSelection(trace, index, selection));
  }

  /** Narrows every view to a RANGE of the whole trace. A bad one changes nothing, and gives its failure. */
  async narrowTo(text: string): Promise<Failure | null> {
    const { whole } = this;
    if (!whole?.analysis) return null;
    this.narrowing.abort();
    const { signal } = (this.narrowing = new AbortController());
    const input = { trace: whole.trace, text, iterations: whole.analysis.iterations };
    const outcome = await this.context.runTask('narrow', input, { signal });
    if (signal.aborted || this.whole?.trace !== whole.trace) return null;
    if (!outcome.ok) return outcome.failure;
    const { range, ...part } = outcome.result;
    this.replaceShown(part, { range, whole });
    const [start, end] = [range.spans[0][0], range.spans[range.spans.length - 1][1]];
    showRange(this.viewport, boundsOf({ start, end }));
    return null;
  }

  showWhole(): void {
    this.narrowing.abort();
    const { narrowed } = this.state;
    if (!narrowed) return;
    this.replaceShown(narrowed.whole, null);
    showAll(this.viewport);
  }

  private replaceShown(shown: AnalysedTrace, narrowed: RunContents['narrowed']): void {
    const { trace, selection, narrowed: before } = this.state;
    if (before) release(trace);
    setExtent(this.viewport, shown.index.extent);
    const kept =
      selection?.kind !== 'range' &&
      selection &&
      trace &&
      carriedOver(selection, trace, shown.trace);
    this.update({ ...shown, narrowed, selection: kept || null });
  }

  fold(process: number): void {
    const folded = new Set(this.folded);
    if (!folded.delete(process)) folded.add(process);
    this.update({ folded });
  }

  /** Unfolds them all instead, if all are folded. */
  foldAll(): void {
    const all = this.state.trace?.processes.map(({ id }) => id) ?? [];
    this.update({ folded: new Set(this.folded.size < all.length ? all : []) });
  }

  private get folded(): ReadonlySet<number> {
    const { folded, trace } = this.state;
    return folded ?? (trace ? foldedAtFirst(trace) : new Set());
  }

  override unload(): void {
    release(this.state.narrowed?.whole.trace ?? null);
    release(this.state.trace);
    super.unload();
  }

  protected receive(update: Update): void {
    const { trace, index, output, programs } = this.state;
    if (update.kind === 'indexed') this.show({ ...update, analysis: null });
    if (update.kind === 'analysed' && trace && index) this.show({ trace, index, ...update });
    if (update.kind === 'built') this.grow({ programs: [...programs, update.program] });
    if (update.kind === 'previews') this.grow({ previews: update.previews });
    if (update.kind === 'output') {
      const { stream, text } = update;
      const last = output.at(-1);
      this.grow({
        output:
          last?.stream === stream
            ? output.with(-1, { stream, text: last.text + text })
            : [...output, { stream, text }],
      });
    }
  }

  protected conclude(result: unknown): Ending | undefined {
    const { source, trace } = this.state;
    if (source.kind === 'run') this.grow({ previews: (result as RunResult).previews });
    if (source.kind !== 'record') return undefined;
    const { exitStatus, captured = null } = result as RecordResult;
    this.grow({ captured });
    // A recording that is stopped ends well, and its program with the signal that we sent.
    if (this.wasStopped) return { status: 'stopped', failure: null };
    if (exitStatus !== 0) return { status: 'failed', failure: this.failureOfProgram(exitStatus) };
    if (captured?.failures.length) return { status: 'failed', failure: captured.failures[0] };
    const empty = trace?.warnings.find(({ code }) => code === 'nothing-recorded');
    return empty && { status: 'failed', failure: { kind: 'input', message: empty.message } };
  }

  /** Its own last words come first: they say more than we can of why nothing was recorded. */
  private failureOfProgram(exitStatus: number): Failure {
    const { output } = this.state;
    const said = output.findLast(({ stream }) => stream === 'stderr') ?? output.at(-1);
    const lastLine = said?.text.trim().split('\n').at(-1)?.slice(0, 300);
    const ended = `The program ended with exit status ${exitStatus}.`;
    if (!lastLine) return { kind: 'crash', message: ended, hint: 'It printed nothing.' };
    return { kind: 'crash', message: lastLine, hint: `${ended} Output has all that it printed.` };
  }

  private show({ trace, index, analysis }: AnalysedTrace): void {
    let { selection } = this.state;
    const before = this.state.trace;
    if (before !== trace) {
      selection = selection && before && carriedOver(selection, before, trace);
      release(before);
      setExtent(this.viewport, index.extent);
    }
    const commands =
      !this.state.analysis && analysis?.wall && sliverOfCommands(analysis.wall, analysis);
    if (commands && this.viewport.getState().following) fitRange(this.viewport, commands);
    const wallNs = analysis?.wall?.isHeadline ? analysis.wall.ns : null;
    const elapsedNs = analysis && (wallNs ?? hungUntil(trace, analysis) ?? analysis.elapsedNs);
    const figures = { elapsedNs, commandCount: trace.commands.count };
    this.grow({ trace, index, analysis, selection, ...figures });
  }
}
