import { fileName } from '#core/base/paths.ts';
import { filesOf, type NamedDevice, type RunSummary } from '#core/protocol/app/run-summary.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import type { Sweep } from '#core/studies/bandwidth/sweep.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { whileBusy } from '../../platform/busy.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';
import { isBusy, type Activity, type ActivityKind } from './activity.ts';
import { ComparisonActivity } from './comparison.ts';
import { ExplanationActivity } from './explanation.ts';
import { isSameDevice } from './named-device.ts';
import { Run } from './run.ts';
import { SweepActivity } from './sweep.ts';
import { TuningActivity } from './tuning.ts';

const KINDS = {
  trace: Run,
  compare: ComparisonActivity,
  tune: TuningActivity,
  explain: ExplanationActivity,
  bandwidth: SweepActivity,
} satisfies Record<ActivityKind, unknown>;
type Of<Kind extends ActivityKind> = InstanceType<(typeof KINDS)[Kind]>;
type Started = Exclude<RunSummary['source']['kind'], 'file'>;

const UNDO_MS = 4000;
const MOST_LOADED = 8;
const MOST_LOADED_COMMANDS = 4_000_000;

function kindOf(source: RunSummary['source']): ActivityKind {
  if (source.kind === 'file') return source.holds ?? 'trace';
  return source.kind === 'run' || source.kind === 'record' ? 'trace' : source.kind;
}

interface ActivitiesState {
  /** Newest first. */
  all: Activity[];
  /** Latest choice first. A view shows the first of its kind. */
  chosen: Activity[];
}

/** The list of all that the user has started or opened, and which of it is kept in memory. */
export class Activities extends Store<ActivitiesState> {
  /** Least recently used first. */
  private readonly used = new Set<Activity>();
  /** Closed, while that can still be undone. */
  private readonly closed = new Set<string>();

  constructor(private readonly context: Context) {
    const all = context.startup.runs.map((kept) => new KINDS[kindOf(kept.source)](context, kept));
    super(context.changes, { all, chosen: [] });
  }

  ofKind<Kind extends ActivityKind>(kind: Kind, among = this.state.all): Of<Kind>[] {
    return among.filter((activity): activity is Activity & Of<Kind> => activity.kind === kind);
  }

  shown<Kind extends ActivityKind>(kind: Kind): Of<Kind> | null {
    return this.ofKind(kind, this.state.chosen).at(0) ?? null;
  }

  /** The newest whole sweep of that device, or else the newest part of one. */
  sweepOf(device: NamedDevice | undefined): SweepActivity | null {
    const own = this.ofKind('bandwidth').filter(({ state }) => isSameDevice(state.device, device));
    return own.find(({ summary }) => summary.status === 'done') ?? own.at(0) ?? null;
  }

  get isMeasuring(): boolean {
    return this.state.all.some(({ state }) => state.status === 'running');
  }

  /** A file that is being read can be stopped too, though it keeps nothing else from running. */
  get canStop(): boolean {
    return this.state.all.some(({ state }) => isBusy(state));
  }

  /** Lists it at once, and starts it in its turn. If it is stopped empty, it leaves no row. */
  start<Name extends Started>(
    name: Name,
    request: JobRequest<Name>,
    about: Pick<RunSummary, 'title' | 'device' | 'host' | 'inputs'>,
  ): Activity {
    // A recording keeps how to run its program again, and a range's outline is too long to list.
    const kept = name === 'record' ? { ...request, capture: undefined } : request;
    const source = { kind: name, request: kept } as RunSummary['source'];
    const activity = this.add(kindOf(source), { ...about, source, status: 'running' });
    activity.start(name, request);
    this.afterwards(activity);
    return activity;
  }

  /** A trace or a saved result. Null if it could not be read, which the user is told. */
  async open(path: string, holds: ActivityKind = 'trace'): Promise<Activity | null> {
    const { notices, api } = this.context;
    const doubles = this.readFrom(path);
    const title = fileName(path);
    const source = { kind: 'file', path, holds: holds === 'trace' ? undefined : holds } as const;
    const named = doubles.at(0)?.state.title ?? title;
    const activity = this.add(holds, { title: named, source, status: 'loading' });
    await this.load(activity);
    const { status, failure } = activity.state;
    if (status === 'failed' && failure) {
      this.discard(activity);
      if (activity.foundInstead) return this.open(path, activity.foundInstead);
      const namesIt = failure.message.includes(title);
      notices.reportFailure(
        namesIt ? failure : { ...failure, message: `${title}: ${failure.message}` },
      );
      return null;
    }
    if (!this.state.all.includes(activity)) return null;
    // A file is read again whenever it is wanted, so its older row would show the same.
    if (status === 'done') for (const double of doubles) this.discard(double);
    await api.addRecentFile({ path });
    return activity;
  }

  /** As one run. False, with nothing said, unless the files are the ranks of one job. */
  async openRanks(paths: string[]): Promise<boolean> {
    const [path, ...others] = paths.toSorted(new Intl.Collator('en', { numeric: true }).compare);
    const doubles = this.readFrom(path, ...others);
    const title = doubles.at(0)?.state.title ?? `${fileName(path)} and ${others.length} more`;
    const run = this.add('trace', {
      title,
      source: { kind: 'file', path, others },
      status: 'loading',
    });
    await this.load(run);
    const { status } = run.state;
    if (status === 'failed') this.discard(run);
    if (status === 'done') for (const double of doubles) this.discard(double);
    return status !== 'failed';
  }

  /** For when the file has been written anew. A row that it no longer fits goes. */
  async readAgain(path: string): Promise<void> {
    for (const activity of this.readFrom(path).filter(({ state }) => !isBusy(state))) {
      activity.unload();
      await this.load(activity);
      if (!activity.state.loaded) this.discard(activity);
    }
  }

  /** The first is the baseline. */
  async compareRuns(runs: Run[]): Promise<void> {
    const titles = [...new Set(runs.map(({ state }) => state.title))];
    const alone = runs.length === 2 ? 'Before and after' : `${runs.length} runs`;
    const title = titles.length > 1 ? titles.join(' against ') : `${alone}: ${titles[0]}`;
    const inputs = runs.flatMap((run) => [...run.inputs, ...run.ownFile]);
    const comparison = this.add('compare', { ...(await this.newFile('compare')), title, inputs });
    comparison.compare(async () => {
      const states = [];
      for (const run of runs) states.push(await this.load(run).then(() => run.state));
      return states;
    });
    this.afterwards(comparison);
  }

  /** Chooses one of the compared traces as a run, which is listed the first time. */
  async chooseCompared(comparison: ComparisonActivity, place: number): Promise<Run | null> {
    const { compared } = comparison.state;
    const part = compared?.runs[place];
    if (!compared || !part) return null;
    const partOf = `${comparison.id}/${place}`;
    const find = () =>
      this.ofKind('trace').find(({ id, state }) => id === part.runId || state.partOf === partOf);
    const name = distinctNames(compared.comparison)[place];
    const wasRun = compared.hostCode.length > 0 || compared.comparison.versionsOf;
    const title = wasRun ? `${part.trace.meta.title} · ${name}` : name;
    const { device, measured } = compared.hostCode.length > 0 ? comparison.state : {};
    const about = {
      title,
      partOf,
      device,
      measured,
      inputs: [...comparison.inputs, ...comparison.ownFile],
    };
    if (!find()) {
      const file = await this.newFile('trace');
      // A second click may have come meanwhile.
      if (!find()) this.add('trace', { ...file, ...about }).adopt(part);
    }
    const run = find() ?? null;
    if (run) void this.choose(run);
    return run;
  }

  async addSweep(sweep: Sweep): Promise<SweepActivity> {
    const title = `Bandwidth of ${sweep.device.name}`;
    const createdAt = Date.parse(sweep.measuredAt) || Date.now();
    const activity = this.add('bandwidth', {
      ...(await this.newFile('bandwidth')),
      title,
      createdAt,
    });
    activity.adopt(sweep);
    await activity.ended;
    return activity;
  }

  choose(activity: Activity): Promise<void> {
    this.set({ chosen: [activity, ...this.state.chosen.filter((other) => other !== activity)] });
    return this.load(activity);
  }

  /** Its view then shows none, or one that it finds for itself. */
  unchoose(kind: ActivityKind): void {
    const stays = ({ state, kind: own }: Activity) => own !== kind || state.status === 'running';
    this.set({ chosen: this.state.chosen.filter(stays) });
  }

  /** Reads it if need be, and unloads those that have been unused longest. */
  async load(activity: Activity): Promise<void> {
    this.used.delete(activity);
    this.used.add(activity);
    await activity.load();
    let count = 0;
    let commands = 0;
    for (const other of [...this.used].reverse()) {
      if (!other.state.loaded || other.kind === 'tune' || other.kind === 'bandwidth') continue;
      count++;
      commands += other.state.commandCount;
      const isNeeded = other === activity || other === this.shown(other.kind) || !other.isOnDisk;
      if (!isNeeded && (count > MOST_LOADED || commands > MOST_LOADED_COMMANDS)) other.unload();
    }
  }

  stopAll(): void {
    for (const activity of this.state.all) activity.stop();
  }

  /** Removes it from the list, and after a moment for Undo from the disk. A user's file stays. */
  close(activity: Activity): void {
    const { summary, state, kind, isOnDisk } = activity;
    const siblings: Activity[] = this.ofKind(kind);
    const place = siblings.indexOf(activity);
    const neighbour = siblings.at(place + 1) ?? siblings.slice(0, place).at(-1);
    if (neighbour && kind === 'trace' && activity === this.shown(kind)) void this.choose(neighbour);
    if (isBusy(state) || !isOnDisk) return this.discard(activity);
    this.takeOffList(activity);
    this.closed.add(summary.id);
    const undo = (): void => {
      if (this.closed.delete(summary.id)) void this.load(this.add(kind, summary));
    };
    const message = `Closed ${summary.title}.`;
    this.context.notices.show({ tone: 'success', message, action: { label: 'Undo', run: undo } });
    setTimeout(() => this.forgetClosed([summary.id]), UNDO_MS);
  }

  forgetClosed(ids = [...this.closed]): void {
    for (const id of ids) if (this.closed.delete(id)) this.forget(id);
  }

  /** They are no longer on disk, so they last only as long as they stay in memory. */
  noteDropped(ids: string[]): void {
    for (const activity of this.state.all.filter(({ id }) => ids.includes(id))) {
      activity.noteDropped();
      if (!activity.state.loaded && !isBusy(activity.state)) this.takeOffList(activity);
    }
  }

  private readFrom(...paths: string[]): Activity[] {
    return this.state.all.filter(({ state }) => filesOf(state).join('\0') === paths.join('\0'));
  }

  private add<Kind extends ActivityKind>(
    kind: Kind,
    given: Pick<RunSummary, 'title' | 'source' | 'status'> & Partial<RunSummary>,
  ): Of<Kind> {
    const blank = {
      id: crypto.randomUUID(),
      createdAt: Date.now(),
      elapsedNs: null,
      commandCount: 0,
    };
    const summary = { ...blank, ...given, title: given.title.slice(0, 200) };
    const activity = new KINDS[kind](this.context, summary);
    const { all, chosen } = this.state;
    this.set({
      all: [activity, ...all].sort((a, b) => b.state.createdAt - a.state.createdAt),
      chosen: [activity, ...chosen],
    });
    return activity as Of<Kind>;
  }

  private async newFile(kind: ActivityKind): Promise<Pick<RunSummary, 'id' | 'source' | 'status'>> {
    const id = crypto.randomUUID();
    const path = await whileBusy(this.context.api.pathForRun({ id }));
    const holds = kind === 'trace' ? undefined : kind;
    return { id, source: { kind: 'file', path, holds }, status: 'loading' };
  }

  private afterwards(activity: Activity): void {
    const tidy = (): void => {
      if (activity.state.status !== 'stopped') return;
      if (activity.isEmpty) this.discard(activity);
      // The device's last whole sweep takes its place again.
      else if (activity === this.shown('bandwidth')) this.unchoose('bandwidth');
    };
    this.context.notices.attempt(this.load(activity).then(tidy));
  }

  /** As `close`, with no Undo. */
  discard(activity: Activity): void {
    this.takeOffList(activity);
    this.forget(activity.id);
  }

  private forget(id: string): void {
    this.context.notices.attempt(this.context.api.forgetRun({ id }));
  }

  private takeOffList(activity: Activity): void {
    const without = (list: Activity[]) => list.filter((other) => other !== activity);
    const wasShown = activity === this.shown(activity.kind);
    this.used.delete(activity);
    this.set({ all: without(this.state.all), chosen: without(this.state.chosen) });
    activity.dispose();
    const next = this.shown(activity.kind);
    if (next && wasShown) void this.load(next);
  }
}
