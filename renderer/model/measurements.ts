import { fileName } from '#core/base/paths.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { applyToForm, applyToWorkload } from '#core/studies/tune/apply.ts';
import { describeConfiguration, type Configuration } from '#core/studies/tune/model.ts';
import { parseRepeats } from '#core/workload/form/target.ts';
import type { Activities } from './activities/activities.ts';
import { Run } from './activities/run.ts';
import type { TuningActivity } from './activities/tuning.ts';
import type { Context } from './base/context.ts';
import type { ViewId } from './base/layout.ts';
import type { Devices } from './workbench/devices.ts';
import { DEFAULT_ORDERING, type Workbench } from './workbench/workbench.ts';

const VIEWS_OF_A_RUN: ViewId[] = ['timeline', 'work-groups', 'bandwidth'];

type Settings<Name extends 'compare' | 'tune'> = Omit<JobRequest<Name>, 'device' | 'target'>;

/** Starts activities from what is on the workbench, and brings their results back to it. */
export class Measurements {
  constructor(
    private readonly context: Context,
    private readonly activities: Activities,
    private readonly workbench: Workbench,
    private readonly devices: Devices,
  ) {}

  /** Work-group times are measured too while their view is showing, unless `workGroups` says. */
  async run(workGroups?: boolean): Promise<void> {
    const { workbench } = this;
    const { layout, changes } = this.context;
    const subject = await this.subject();
    if (!subject) return;
    const { ordering, repeat, building } = workbench.state;
    const { view, welcome } = layout.state;
    const request = {
      ...subject,
      ordering,
      repeat: parseRepeats(repeat),
      workGroups: workGroups ?? (view === 'work-groups' || undefined),
    };
    layout.showView(!welcome && VIEWS_OF_A_RUN.includes(view) ? view : 'timeline');
    const run = this.activities.start('run', request, this.runTitle());
    // The run builds the target itself, so it goes ahead of a build that is under way.
    if (building) workbench.build();
    const programs = () => (run instanceof Run ? run.state.programs : []);
    const stopWatching = changes.watch(programs, () =>
      workbench.adoptPrograms(subject.target.path, programs()),
    );
    await run.ended;
    stopWatching();
  }

  /** Without `orderings`, it tries the sensible ones. */
  async compare(settings: Settings<'compare'> = {}): Promise<void> {
    const subject = await this.subject();
    if (subject)
      await this.activities.start(
        'compare',
        { ...subject, ...settings },
        `Orderings of ${this.name()}`,
      ).ended;
  }

  async tune(settings: Settings<'tune'> = {}): Promise<void> {
    const subject = await this.subject();
    const title = `Tuning of ${settings.kernel ?? this.name()}`;
    if (subject) await this.activities.start('tune', { ...subject, ...settings }, title).ended;
  }

  async sweep(): Promise<void> {
    const { choice, state } = this.devices;
    if (!state.chosen) return;
    this.context.layout.showBandwidthOf('device');
    await this.activities.start(
      'bandwidth',
      { device: choice },
      `Bandwidth of ${state.chosen.name}`,
    ).ended;
  }

  async record(request: JobRequest<'record'>): Promise<void> {
    const title = [fileName(request.program), ...request.args].join(' ');
    this.context.layout.showView('timeline');
    const run = this.activities.start('record', request, title);
    await run.ended;
    if (run instanceof Run && run.state.capturedPath)
      await this.workbench.open(run.state.capturedPath);
  }

  /** As `Workbench.changesSince`, but what Apply itself changed does not count. */
  changesSinceTuning({ state: { provenance, applied } }: TuningActivity): string[] | null {
    const changes = this.workbench.changesSince(provenance);
    return changes?.length && applied ? this.workbench.changesSince(applied) : changes;
  }

  /** Into the form, or into a workload's text as an edit that is not yet saved. */
  applyTrial(activity: TuningActivity, configuration: Configuration): void {
    const { workbench } = this;
    const subject = activity.state.tuning?.subject;
    if (!subject || this.changesSinceTuning(activity)?.length !== 0) return;
    const { path, workload } = workbench.state;
    const document = workload ? workbench.documents.find(path) : undefined;
    if (document) {
      workbench.documents.edit(
        document.path,
        applyToWorkload(document.text, subject, configuration),
      );
    } else {
      workbench.updateForm(applyToForm(workbench.state.form, configuration));
    }
    if (workbench.present) activity.noteApplied(workbench.present);
    this.context.notices.show({
      tone: 'success',
      message: `Applied ${describeConfiguration(configuration)} to ${subject.kernel}`,
      hint: document && `${fileName(document.path)} is edited, and not yet saved.`,
    });
  }

  private async subject(): Promise<JobRequest<'inspect'> | null> {
    await this.devices.listed();
    this.workbench.readWorkload();
    const { target } = this.workbench;
    return target && { device: this.devices.choice, target };
  }

  private name(): string {
    const { path, form, workload } = this.workbench.state;
    return (!workload && form.kernel) || fileName(path ?? '').replace(/(\.workload)?\.\w+$/i, '');
  }

  /** "saxpy · local 64": what tells this run from the others, such as the one before tuning. */
  private runTitle(): string {
    const { form, workload, ordering } = this.workbench.state;
    const typed = workload
      ? []
      : [form.local && `local ${form.local}`, form.options].filter(Boolean);
    const isImplied = typed.length > 0 && ordering === DEFAULT_ORDERING;
    return [this.name(), ...typed, ...(isImplied ? [] : [ordering])].join(' · ');
  }
}
