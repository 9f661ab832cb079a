import type { Failure } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { changesSince, type Provenance } from '#core/protocol/provenance.ts';
import type { CountedLaunch } from '#core/studies/explain/counted-launch.ts';
import { DEVICE_MODELS, type ModelName } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation, Place } from '#core/studies/explain/model.ts';
import type { Activities } from './activities/activities.ts';
import { isBusy, type Activity } from './activities/activity.ts';
import type { ExplanationActivity } from './activities/explanation.ts';
import { isSameDevice } from './activities/named-device.ts';
import type { Run } from './activities/run.ts';
import type { Context } from './base/context.ts';
import { Store } from './base/store.ts';
import type { Measurements } from './measurements.ts';
import type { Devices } from './workbench/devices.ts';
import type { Workbench } from './workbench/workbench.ts';

/** Without a `target`, the workbench's. Without a `device`, the chosen one. */
export type Explain = Partial<JobRequest<'explain'>>;

/** A launch as another explanation of the same file counted it. */
export interface OtherLaunch extends CountedLaunch {
  /** What has changed since. Empty for another kernel of the file as it is. */
  changes: string[];
  measuredAt: number;
}

interface ExplanationsState {
  /** The step in sight, wherever an explanation has one of that name. */
  step: string | null;
  /** The line that the user chose, which holds only for that kernel. */
  chosen: { kernel: KernelExplanation; place: Place } | null;
  /** What the next one is counted as. Absent: as its own device. */
  model: ModelName | undefined;
}

interface Owners extends Context {
  activities: Activities;
  workbench: Workbench;
  devices: Devices;
  measure: Measurements;
}

const MOST_EARLIER = 5;

/** A stray access ends a CPU's process, and on a GPU fails the launch or whatever follows it. */
export function mayComeFromAProblem({ kind }: Failure): boolean {
  return ['crash', 'opencl', 'timeout', 'wrong-output'].includes(kind);
}

/** Its job's own request. One that no job made is known only by the files that it names. */
function subjectOf({ state: { source, measured } }: Activity): Explain | null {
  if (source.kind === 'run' || source.kind === 'explain')
    return { target: source.request.target, device: source.request.device };
  if (!measured) return null;
  const { path, form, parameters } = measured;
  return { target: { path, form, parameters } };
}

function isSameWork(one: Provenance | undefined, other: Provenance | undefined): boolean {
  return !!one && one.path === other?.path && changesSince(one, other).length === 0;
}

/** Starts explanations, and knows which one, which of its kernels and which line are in sight. */
export class Explanations extends Store<ExplanationsState> {
  constructor(private readonly app: Owners) {
    super(app.changes, { step: null, chosen: null, model: undefined });
  }

  start(): void {
    const { changes, activities, workbench, layout, devices } = this.app;
    changes.watch(
      () => [workbench.state.path],
      () => {
        if (activities.shown('explain')?.path !== workbench.state.path)
          activities.unchoose('explain');
      },
    );
    changes.watch(
      () => [devices.choice],
      () => this.set({ model: undefined }),
    );
    changes.watch(
      () => [this.selectedStep],
      () => this.selectedStep !== null && this.showStep(this.selectedStep),
    );
    const inSight = () => (layout.state.view === 'kernel' ? this.shown : null);
    changes.watch(
      () => [inSight()],
      () => {
        const shown = inSight();
        if (shown && !isBusy(shown.state)) void activities.load(shown);
      },
    );
  }

  /** The one that was chosen, or else the newest of the open file. */
  get shown(): ExplanationActivity | null {
    const { activities, workbench } = this.app;
    const isOfOpenFile = ({ path }: ExplanationActivity) => path === workbench.state.path;
    return activities.shown('explain') ?? activities.ofKind('explain').find(isOfOpenFile) ?? null;
  }

  get kernel(): KernelExplanation | null {
    const kernels = this.shown?.state.kernels ?? [];
    return kernels.find(({ step }) => step === this.state.step) ?? kernels.at(0) ?? null;
  }

  /** Until the user chooses, the line that most needs a look. */
  get place(): Place | null {
    const { kernel } = this;
    if (!kernel) return null;
    if (this.state.chosen?.kernel === kernel) return this.state.chosen.place;
    const costliest = kernel.lines.toSorted((a, b) => b.share - a.share).at(0);
    return kernel.problems.at(0) ?? kernel.findings.at(0) ?? costliest ?? kernel;
  }

  showStep(step: string): void {
    this.set({ step });
  }

  choosePlace(place: Place): void {
    const { kernel } = this;
    if (kernel) this.set({ chosen: { kernel, place } });
  }

  /** Turns to the Kernel view, and settles when the explanation has ended. */
  async explain(given: Explain = {}): Promise<void> {
    const { activities, devices, layout, measure, workbench } = this.app;
    await devices.listed();
    if (!given.target) workbench.readWorkload();
    const target = given.target ?? workbench.target;
    if (!target) return;
    const { device = devices.choice, step, problemsOnly } = given;
    const request = { model: this.state.model, ...given, device, target };
    const name = step ?? target.form?.kernel ?? fileName(target.path).replace(/\..*/, '');
    const countedAs = request.model ? ` as ${DEVICE_MODELS[request.model].label}` : '';
    const title = problemsOnly ? `Check of ${name}` : `${name} explained${countedAs}`;
    const ofDevice = ({ state: { source } }: Activity) =>
      source.kind !== 'record' &&
      'request' in source &&
      'device' in source.request &&
      source.request.device === device;
    const named =
      device === devices.choice
        ? measure.device
        : activities.state.all.find(ofDevice)?.state.device;
    if (step !== undefined) this.showStep(step);
    layout.showView('kernel');
    await activities.start('explain', request, { title, device: named }).ended;
  }

  /** The shown one's file, as it now stands on the workbench. */
  async again(change: Explain = {}): Promise<void> {
    const { shown, kernel } = this;
    if (!shown) return;
    if ('model' in change) this.set({ model: change.model });
    const { step, model, problemsOnly, hardware } = shown.request ?? { model: kernel?.model };
    const isOpen = shown.path === this.app.workbench.state.path;
    const own = subjectOf(shown)?.target;
    if (!isOpen && !own) return;
    // A form may have gone on to another kernel, which is then the one to explain.
    const keepsStep = !isOpen || this.app.workbench.state.workload !== null;
    return this.explain({
      ...{ model, problemsOnly, hardware, step: keepsStep ? step : undefined },
      ...{ ...change, target: isOpen ? undefined : own },
    });
  }

  /** A kernel of a run, with that run's own arguments and device. One that is kept is shown again. */
  async explainStep(run: Run, step: string): Promise<void> {
    const { activities, layout } = this.app;
    const kept = this.ofWork(run).find(
      ({ state, request }) =>
        request?.model === this.state.model && state.counted?.some((each) => each.step === step),
    );
    if (kept) {
      this.showStep(step);
      layout.showView('kernel');
      return activities.choose(kept);
    }
    const subject = subjectOf(run);
    if (subject) return this.explain({ ...subject, step });
  }

  canExplain(run: Run): boolean {
    return subjectOf(run) !== null;
  }

  /** Looks for what may have made a run crash, without running the plain kernel. */
  async checkRun(run: Run): Promise<void> {
    const subject = subjectOf(run);
    if (subject) return this.explain({ ...subject, problemsOnly: true });
  }

  /** The counts of the kernels that were explained with the very source and arguments of a run. */
  countedIn(run: Run): CountedLaunch[] {
    return this.ofWork(run).flatMap(({ state }) => state.counted ?? []);
  }

  /**
   * What belongs on a kernel's roofline, newest first: its own earlier versions on that device, and
   * the other kernels of the same version.
   */
  launchesBeside({ state: shown }: ExplanationActivity, step: string): OtherLaunch[] {
    const { measured: now, device, createdAt } = shown;
    const others = new Map<string, OtherLaunch>();
    const earlier = new Map<string, OtherLaunch>();
    for (const { state } of this.app.activities.ofKind('explain')) {
      const { measured: then, counted = [] } = state;
      if (!now || then?.path !== now.path) continue;
      if (!isSameDevice(state.device ?? then.device, device ?? now.device)) continue;
      const changes = changesSince(then, now).map(({ text }) => text);
      const version = JSON.stringify([then.sources, then.form, then.parameters]);
      for (const launch of counted) {
        const [kept, key] = changes.length > 0 ? [earlier, version] : [others, launch.step];
        const belongs =
          changes.length > 0
            ? launch.step === step && state.createdAt < createdAt
            : launch.step !== step;
        if (belongs && !kept.has(key))
          kept.set(key, { ...launch, changes, measuredAt: state.createdAt });
      }
    }
    return [...[...earlier.values()].slice(0, MOST_EARLIER), ...others.values()];
  }

  private ofWork({ state: run }: Run): ExplanationActivity[] {
    return this.app.activities
      .ofKind('explain')
      .filter(({ state }) => isSameWork(state.measured, run.measured));
  }

  /** The name of the command that is selected on the timeline. */
  private get selectedStep(): string | null {
    const { trace, selection } = this.app.activities.shown('trace')?.state ?? {};
    return trace && selection?.kind === 'command'
      ? trace.names[trace.commands.name[selection.row]]
      : null;
  }
}
