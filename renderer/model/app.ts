import * as z from 'zod/mini';
import { extensionsOf, isOfKind, TARGET_KINDS } from '#core/base/file-kinds.ts';
import type { AppEvent } from '#core/protocol/app/service.ts';
import { parseSweep } from '#core/studies/bandwidth/sweep.ts';
import type { Caption, Destination } from '../ui/host.ts';
import { Activities } from './activities/activities.ts';
import { isBusy, type Activity } from './activities/activity.ts';
import { captionOf, devicesUsedIn } from './activities/caption.ts';
import { destinationOf, writeSaved, type EXPORTS } from './activities/export.ts';
import { Run } from './activities/run.ts';
import type { SweepActivity } from './activities/sweep.ts';
import { Commands } from './base/commands.ts';
import type { Context, Platform } from './base/context.ts';
import { Jobs } from './base/jobs.ts';
import { Layout } from './base/layout.ts';
import { Notices } from './base/notices.ts';
import { Settings } from './base/settings.ts';
import { Changes, Options } from './base/store.ts';
import { Explanations } from './explanations.ts';
import { Captures } from './captures.ts';
import { Measurements } from './measurements.ts';
import { Versions } from './versions.ts';
import { FIRST_LAUNCH, NO_TUNE_OPTIONS, ViewOptions } from './view-options.ts';
import { Devices } from './workbench/devices.ts';
import { Machines } from './workbench/machines.ts';
import { Workbench } from './workbench/workbench.ts';

const TO_OPEN = {
  anything: {
    name: 'Kernels, workloads, traces and results',
    extensions: extensionsOf(...TARGET_KINDS, 'json'),
  },
  kernel: { name: 'Kernels and workloads', extensions: extensionsOf(...TARGET_KINDS) },
  trace: { name: 'Traces and results', extensions: extensionsOf('json') },
};
/** The setting in which the first release kept its one sweep. */
const OLD_SWEEP = 'bandwidth-sweep';

/** All the state of the window. Making it starts nothing: `start` does. */
export class App implements Context {
  readonly api;
  readonly stream;
  readonly runTask;
  readonly startup;
  readonly changes = new Changes();
  readonly notices = new Notices(this.changes);
  readonly commands = new Commands(this.changes, this.notices);
  readonly views = new ViewOptions(this.changes);
  readonly settings;
  readonly layout;
  readonly jobs;
  /** Newest first. */
  readonly recentFiles;
  readonly machines;
  readonly devices;
  readonly workbench;
  readonly activities;
  readonly measure;
  readonly captures = new Captures(this);
  readonly versions;
  readonly explanations;

  constructor(platform: Platform) {
    this.api = platform.api;
    this.stream = platform.stream;
    this.runTask = platform.runTask;
    this.startup = platform.startup;
    this.settings = new Settings(this.startup.settings, (setting) => {
      this.api.writeSetting(setting).catch(this.notices.reportError);
    });
    this.layout = new Layout(this.changes, this.settings);
    this.jobs = new Jobs(platform, this.notices);
    this.recentFiles = new Options(this.changes, { paths: this.startup.recentFiles });
    this.machines = new Machines(this);
    this.devices = new Devices(this, this.machines);
    this.workbench = new Workbench(this, this.devices);
    this.activities = new Activities(this);
    this.measure = new Measurements(this, this.activities, this.workbench, this.devices);
    this.versions = new Versions(this, this.activities, this.workbench, this.measure);
    this.explanations = new Explanations(this);
  }

  start(): void {
    const { changes, activities, views } = this;
    this.devices.start();
    this.workbench.start();
    this.explanations.start();
    changes.watch(
      () => [this.run],
      () => views.workGroups.change(FIRST_LAUNCH),
    );
    changes.watch(
      () => [this.workbench.state.path],
      () => {
        views.tune.change(NO_TUNE_OPTIONS);
        const tuned = activities.shown('tune')?.state.provenance?.path;
        if (tuned !== this.workbench.state.path) activities.unchoose('tune');
      },
    );
    changes.watch(
      () => [this.devices.choice],
      () => activities.unchoose('bandwidth'),
    );
    const sweepsInSight = () =>
      this.layout.state.view === 'bandwidth' ? [this.sweep, this.sweepOfRun] : [];
    changes.watch(sweepsInSight, () => {
      // One that has just been listed is filled by whoever listed it.
      for (const sweep of sweepsInSight())
        if (sweep && !isBusy(sweep.state)) void activities.load(sweep);
    });
    this.notices.attempt(this.listOldSweep());
    (async () => {
      for await (const event of this.stream('appEvents', undefined))
        this.notices.attempt(this.handle(event));
    })().catch(this.notices.reportError);
  }

  /** The run that the timeline and the panels show. */
  get run(): Run | null {
    return this.activities.shown('trace');
  }

  /** The sweep that was chosen in the list, or else the chosen device's. */
  get sweep(): SweepActivity | null {
    const { activities, measure } = this;
    return activities.shown('bandwidth') ?? activities.sweepOf(measure.device);
  }

  /** A sweep of the very device that the run's commands ran on, if they all ran on one. */
  get sweepOfRun(): SweepActivity | null {
    const { trace, device } = this.run?.state ?? {};
    const used = trace ? devicesUsedIn(trace) : [];
    if (used.length !== 1) return null;
    return this.activities.sweepOf(device && trace?.devices.length === 1 ? device : used[0]);
  }

  get caption(): Caption {
    return captionOf(this.run);
  }

  get bandwidthPage(): 'trace' | 'device' {
    return this.layout.state.bandwidthOf ?? (this.run?.hasTransfers ? 'trace' : 'device');
  }

  /** What the user is looking at: the list marks it, and Export and Close act on it. */
  get onScreen(): Activity | null {
    const { activities, layout } = this;
    const { view } = layout.state;
    if (view === 'compare') return activities.shown('compare');
    if (view === 'kernel') return this.explanations.shown;
    if (view === 'tuning') return activities.shown('tune');
    return view === 'bandwidth' && this.bandwidthPage === 'device' ? this.sweep : this.run;
  }

  /** Whether the view draws the shown run, whatever the panel below it holds. */
  get isRunInSight(): boolean {
    const { view } = this.layout.state;
    const showsTransfers = view === 'bandwidth' && this.bandwidthPage !== 'device';
    return view === 'timeline' || view === 'work-groups' || showsTransfers;
  }

  /** Chooses it, and turns to a view that shows it. */
  show(activity: Activity): void {
    const { layout } = this;
    void this.activities.choose(activity);
    if (activity.kind === 'bandwidth') return layout.showBandwidthOf('device');
    if (activity.kind === 'explain') return layout.showView('kernel');
    if (activity.kind === 'compare') return layout.showView('compare');
    if (activity.kind === 'tune') return layout.showView('tuning');
    if (layout.state.welcome || ['compare', 'kernel', 'tuning'].includes(layout.state.view))
      layout.showView('timeline');
    else if (this.onScreen !== activity) layout.showBandwidthOf('trace');
  }

  /** Opens each as what it is, and runs nothing. The traces of one job's ranks become one run. */
  async openFiles(paths: string[]): Promise<void> {
    const traces = paths.filter((path) => !isOfKind(path, ...TARGET_KINDS, 'header'));
    if (traces.length > 1) this.layout.showView('timeline');
    const isJob = traces.length > 1 && (await this.activities.openRanks(traces));
    for (const path of paths.filter((path) => !isJob || !traces.includes(path)))
      await this.openFile(path).catch(this.notices.reportError);
  }

  async chooseAndOpenFiles(wanted: keyof typeof TO_OPEN = 'anything'): Promise<void> {
    const filters = [TO_OPEN[wanted], { name: 'All files', extensions: ['*'] }];
    await this.openFiles(await this.api.chooseFiles({ title: 'Open', kind: 'files', filters }));
  }

  async export(how: (typeof EXPORTS)[number]): Promise<void> {
    const activity = this.onScreen;
    const saved = activity?.saved;
    const destination = activity && destinationOf(activity, how);
    if (!saved || !destination) return;
    const isAll =
      activity.holdsAllOfItsFile && !(activity instanceof Run && activity.state.narrowed);
    const rewrites = how.format === 'json' && isAll ? activity : undefined;
    await this.exportTo(destination, (path) => writeSaved(this, saved, how.format, path), rewrites);
  }

  /** `rewrites` may replace its own file, which loses nothing by it. */
  async exportTo(
    destination: Destination,
    write: (path: string) => Promise<unknown>,
    rewrites?: Activity,
  ): Promise<void> {
    const { activities, workbench, onScreen } = this;
    const inSight = [onScreen, this.run].filter((each) => !!each);
    const inputs = [
      ...inSight.flatMap((each) =>
        each === rewrites ? each.inputs : [...each.inputs, ...each.ownFile],
      ),
      ...(workbench.target ? [workbench.target] : []),
      ...workbench.documents.state.all.map(({ path }) => ({ path })),
    ];
    const path = await this.api.chooseSavePath({ ...destination, inputs });
    if (path === null) return;
    await write(path);
    await activities.readAgain(path);
  }

  private async openFile(path: string): Promise<void> {
    if (isOfKind(path, ...TARGET_KINDS, 'header')) return void (await this.workbench.open(path));
    // A trace is drawn as it is read, and only reading tells it from a saved result.
    this.layout.showView('timeline');
    const opened = await this.activities.open(path);
    if (opened && opened.kind !== 'trace') this.show(opened);
  }

  private async listOldSweep(): Promise<void> {
    const text = this.settings.read(OLD_SWEEP, z.string());
    if (text === undefined) return;
    const { isOnDisk } = await this.activities.addSweep(parseSweep(text));
    if (isOnDisk) this.settings.write(OLD_SWEEP, null);
    this.activities.unchoose('bandwidth');
  }

  private async handle(event: AppEvent): Promise<void> {
    switch (event.kind) {
      case 'command':
        return this.commands.run(event.id);
      case 'open':
        return this.openFiles(event.paths);
      case 'recent-files':
        return this.recentFiles.change({ paths: event.paths });
      case 'problem':
        return this.notices.reportFailure(event.failure);
      case 'runs-dropped':
        return this.activities.noteDropped(event.ids);
      case 'connection':
      case 'ssh-asks':
      case 'ssh-answered':
        return this.machines.hear(event);
      case 'close':
        if (await this.workbench.settleEdits(event.edits)) await this.api.closeWindow();
    }
  }
}

/** The one that views import. The shell sets it before anything is drawn. */
export let app: App;

export function createApp(platform: Platform): App {
  return (app = new App(platform));
}
