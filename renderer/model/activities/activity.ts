import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { filesOf, type RunSummary } from '#core/protocol/app/run-summary.ts';
import { targetsOf, type JobName, type JobRequest } from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import { digested, type Provenance } from '#core/protocol/provenance.ts';
import type { Saved } from '#core/protocol/results.ts';
import type { Target } from '#core/workload/form/target.ts';
import { whileBusy } from '../../platform/busy.ts';
import { STOPPED } from '../../platform/job-stream.ts';
import { releaseViews } from '../../platform/memory.ts';
import type { TaskOptions } from '../../platform/worker/client.ts';
import { Pacer } from '../../platform/worker/pacer.ts';
import type { Update } from '../../platform/worker/tasks.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';

export type ActivityKind = Saved['kind'];

export interface Progress {
  label: string;
  done?: number;
  total?: number;
}

export interface ActivityState extends RunSummary {
  /** Null unless it is running or loading. */
  progress: Progress | null;
  /** When its job's turn came, by `performance.now()`. */
  beganAt: number | null;
  /** False while its contents are only on disk. */
  loaded: boolean;
  failure: Failure | null;
  /** What it measured, where that is known. */
  provenance: Provenance | null;
}

export type Ending = Pick<ActivityState, 'status' | 'failure'>;

export const WAITING = 'Waiting for its turn';

const UNREAD = { progress: null, beganAt: null, loaded: false, failure: null, provenance: null };

export function isBusy({ status }: Pick<RunSummary, 'status'>): boolean {
  return status === 'running' || status === 'loading';
}

/**
 * Something that the user started, and its result. Each kind says what it makes of a job's updates;
 * progress, Stop, failure and the place on disk are the same for all. The same updates come from
 * a live job, from its journal and from a saved file, so there is one way to fill an activity.
 */
export abstract class Activity<Contents extends object = object> extends Store<
  ActivityState & Contents
> {
  abstract readonly kind: ActivityKind;
  /** Settles when it is no longer running or loading, however it ends. */
  ended: Promise<void> = Promise.resolve();
  /** False where it could not be read again, and so must not be unloaded. */
  isOnDisk = true;
  /** The kind that its file turned out to hold, if that is another. */
  foundInstead: ActivityKind | null = null;
  /** Its file is whole and in clscope's own format, so that saving over it loses nothing. */
  holdsAllOfItsFile = false;
  protected hasBegun = false;
  private stopper = new AbortController();
  private isDisposed = false;
  /** How it ended, which loading it again does not change. */
  private outcome: RunSummary['status'];
  private readonly redraws: Pacer;

  constructor(
    protected readonly context: Context,
    summary: RunSummary,
    private readonly empty: Contents,
  ) {
    super(context.changes, { ...summary, ...UNREAD, ...empty });
    this.outcome = summary.status;
    this.redraws = new Pacer(() => context.changes.announce());
  }

  /** What Export writes. Null while there is nothing, or more is coming. */
  abstract get saved(): Saved | null;
  /** Nothing has arrived that is worth a row. */
  abstract get isEmpty(): boolean;
  protected abstract receive(update: Update): void;
  protected abstract conclude(result: unknown): Ending | undefined;

  get id(): string {
    return this.state.id;
  }

  get summary(): RunSummary {
    const { id, title, createdAt, source, elapsedNs, commandCount, note } = this.state;
    const { device, host, measured, inputs, partOf, counted } = this.state;
    return {
      ...{ id, title, createdAt, source, elapsedNs, commandCount, note },
      ...{ device, host, measured, inputs, partOf, counted, status: this.outcome },
    };
  }

  /** The files that it is read from, if there are any. */
  get ownFile(): Target[] {
    return filesOf(this.state).map((path) => ({ path }));
  }

  /** What it was made from, apart from its own file. */
  get inputs(): Target[] {
    const { source, measured, inputs: others = [] } = this.state;
    // Its provenance is of one version alone.
    const inputs =
      source.kind === 'compare' ? [...others, ...targetsOf('compare', source.request)] : others;
    if (!measured) {
      const request = ('request' in source && source.request) || {};
      return 'target' in request ? [...inputs, request.target as Target] : inputs;
    }
    const { path, form, parameters = {}, sources } = measured;
    return [
      ...inputs,
      { path, form, parameters },
      ...Object.keys(sources).map((path) => ({ path })),
    ];
  }

  start<Name extends JobName>(name: Name, request: JobRequest<Name>): void {
    void this.keep();
    this.fill('running', WAITING, (options) =>
      this.context.jobs.run(name, request, {
        ...options,
        keepAs: this.id,
        host: this.state.host,
        onTurn: () => {
          this.hasBegun = true;
          const label = name === 'record' ? 'Recording' : 'Starting';
          this.update({ progress: { label }, beganAt: performance.now() });
        },
      }),
    );
  }

  /** Reads it from disk, unless it is in memory. */
  load(): Promise<void> {
    const { id, source, loaded, progress } = this.state;
    const { runTask } = this.context;
    if (loaded || progress) return this.ended;
    this.fill('loading', 'Reading', async (options) => {
      if (source.kind !== 'file') return runTask('replay', { id }, options);
      if (source.others) return runTask('merge', { paths: filesOf({ source }) }, options);
      const read = await runTask('read', { path: source.path, holds: this.kind }, options);
      if (!read.ok) return read;
      this.foundInstead = read.result.holds === this.kind ? null : read.result.holds;
      this.holdsAllOfItsFile = read.result.isAll;
      if (this.foundInstead) throw inputError('This file now holds something else. Open it again.');
      return { ok: true, result: read.result.result };
    });
    return this.ended;
  }

  /** For a result that no job makes: `work` gives it, and it is kept as a file. */
  protected make(label: string, work: () => Promise<unknown>): void {
    const { source } = this.state;
    this.isOnDisk = false;
    this.fill('loading', label, ({ signal }) =>
      Promise.race([
        work().then((result) => ({ ok: true as const, result })),
        new Promise<Outcome<never>>((end) => signal?.addEventListener('abort', () => end(STOPPED))),
      ]),
    );
    const write = async (): Promise<void> => {
      const saved = this.toKeep();
      if (!saved || source.kind !== 'file') return;
      const written = await this.context.runTask('write', { saved, path: source.path });
      this.isOnDisk = written.ok;
      if (written.ok) await this.keep();
      else if (!this.isDisposed) this.context.notices.reportFailure(written.failure);
    };
    this.ended = whileBusy(this.ended.then(write));
  }

  protected noteProvenance(provenance: Provenance): void {
    this.grow({ provenance, measured: digested(provenance) });
    // So that a crash leaves it in the list too.
    if (this.state.status === 'running') void this.keep();
  }

  protected toKeep(): Saved | null {
    return this.saved;
  }

  /** What has arrived is kept. */
  stop(): void {
    this.stopper.abort();
  }

  rename(title: string): void {
    this.update({ title });
    void whileBusy(this.keep());
  }

  noteDropped(): void {
    this.isOnDisk = false;
  }

  /** Lets go of its contents, which `load` brings back. */
  unload(): void {
    releaseViews();
    this.update({ ...UNREAD, ...this.empty });
  }

  dispose(): void {
    this.isDisposed = true;
    this.stop();
    this.unload();
  }

  protected get wasStopped(): boolean {
    return this.stopper.signal.aborted || this.outcome === 'stopped';
  }

  protected update(change: Partial<ActivityState> | Partial<Contents>): void {
    this.set(change as Partial<ActivityState & Contents>);
  }

  /** Views hear of it no more often than they can afford to draw. */
  protected grow(change: Partial<ActivityState> | Partial<Contents>): void {
    this.set(change as Partial<ActivityState & Contents>, { quietly: true });
    this.redraws.request();
  }

  private async keep(): Promise<void> {
    const { api, notices } = this.context;
    const lacksItsFile = this.state.source.kind === 'file' && !this.isOnDisk;
    if (!lacksItsFile && !this.isDisposed)
      await api.keepRun(this.summary).catch(notices.reportError);
  }

  private fill(
    status: 'running' | 'loading',
    label: string,
    work: (options: TaskOptions) => Promise<Outcome<unknown>>,
  ): void {
    const before = this.summary;
    const { signal } = (this.stopper = new AbortController());
    const isReplay = status === 'loading' && before.source.kind !== 'file';
    const onUpdate = (update: Update): void => {
      if (this.isDisposed) return;
      if (update.kind === 'measuring') this.noteProvenance(update.provenance);
      else if (update.kind !== 'progress') this.receive(update);
      else if (!isReplay) this.grow({ progress: update });
    };
    const end = async (outcome: Outcome<unknown>): Promise<void> => {
      this.redraws.cancel();
      if (this.isDisposed) return;
      if (status === 'loading' && !outcome.ok && signal.aborted) {
        // It is read afresh when it is next chosen. Only a first reading has no outcome to keep.
        if (this.outcome === 'loading') this.outcome = 'stopped';
        const { elapsedNs, commandCount } = before;
        return this.update({ elapsedNs, commandCount, status: this.outcome, progress: null });
      }
      const ending: Ending = outcome.ok
        ? (this.conclude(outcome.result) ?? { status: 'done', failure: null })
        : {
            status: outcome.failure.kind === 'cancelled' ? 'stopped' : 'failed',
            failure: outcome.failure,
          };
      // A file that is missing now may be back later.
      const loaded = outcome.ok || before.source.kind !== 'file' || !this.isOnDisk;
      if (loaded) this.outcome = ending.status;
      // The figures in its row were of what the file held before.
      else this.update({ elapsedNs: null, commandCount: 0, note: undefined });
      this.update({ ...ending, progress: null, loaded });
      if (loaded) await this.keep();
    };
    if (before.source.kind === 'file' && !before.partOf) this.update({ measured: undefined });
    this.update({ ...UNREAD, ...this.empty, status, progress: { label } });
    this.ended = whileBusy(
      work({ signal, onUpdate })
        .catch((error: unknown) => ({ ok: false, failure: toFailure(error) }) as const)
        .then(end),
    );
  }
}
