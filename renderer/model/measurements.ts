import { fileName } from '#core/base/paths.ts';
import type { NamedDevice } from '#core/protocol/app/run-summary.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { applyToForm, applyToWorkload } from '#core/studies/tune/apply.ts';
import type { Configuration } from '#core/studies/tune/model.ts';
import { describeConfiguration, describeTimed } from '#core/studies/tune/wording.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { parseRepeats } from '#core/workload/form/target.ts';
import type { Activities } from './activities/activities.ts';
import type { Activity } from './activities/activity.ts';
import { isSameDevice, labelOf, named } from './activities/named-device.ts';
import { Run } from './activities/run.ts';
import { TuningActivity } from './activities/tuning.ts';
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

  /** The chosen one. */
  get device(): NamedDevice | undefined {
    const { chosen, devices } = this.devices.state;
    return chosen ? named(chosen, devices) : undefined;
  }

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
    const run = this.activities.start('run', request, {
      title: this.runTitle(),
      device: this.device,
    });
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
        { title: `Orderings of ${this.name()}`, device: this.device },
      ).ended;
  }

  async tune(settings: Settings<'tune'> = {}): Promise<void> {
    const subject = await this.subject();
    const about = { title: `Tuning of ${settings.kernel ?? this.name()}`, device: this.device };
    this.context.layout.showView('tuning');
    if (subject) await this.activities.start('tune', { ...subject, ...settings }, about).ended;
  }

  async sweep(): Promise<void> {
    const { device } = this;
    if (!device) return;
    this.context.layout.showBandwidthOf('device');
    await this.activities.start(
      'bandwidth',
      { device: this.devices.choice },
      { title: `Bandwidth of ${labelOf(device)}`, device },
    ).ended;
  }

  async record(request: JobRequest<'record'>, host?: string): Promise<void> {
    const title = [fileName(request.program), ...request.args].join(' ');
    this.context.layout.showView('timeline');
    // Any word of the command may name a file.
    const words = [request.program, ...request.args.map((word) => word.replace(/^-[^=]*=/, ''))];
    const inputs = words.map((word) => ({ path: pathBeside(`${request.folder}/.`, word) }));
    const run = this.activities.start('record', request, {
      title,
      host,
      inputs: host === undefined ? inputs : [],
    });
    await run.ended;
    const captured = run instanceof Run ? run.state.captured?.workloads.at(0) : undefined;
    if (captured) await this.workbench.open(captured.path);
  }

  /** What has changed since it was measured. Null where nothing that is open can be held against it. */
  changesSince(activity: Activity): string[] | null {
    const { workbench, device: now } = this;
    const { measured = null, device: then } = activity.state;
    if (activity.kind === 'bandwidth') {
      if (!then?.driver || !now || !isSameDevice(then, now)) return null;
      return then.driver === now.driver ? [] : [`driver ${then.driver} → ${now.driver}`];
    }
    const { tuning, applied } = activity instanceof TuningActivity ? activity.state : {};
    let changes = workbench.changesSince(measured);
    // What Apply itself changed does not count.
    if (changes?.length && applied) changes = workbench.changesSince(applied);
    if (!changes) return null;
    if (then && now && then.name === now.name && then.host === now.host && then.twin !== now.twin)
      changes.push(`${labelOf(then)} → ${labelOf(now)}`);
    // A tuning from the command line may name no kernel among its arguments.
    const { form, workload } = workbench.state;
    const tuned = workload || measured?.form?.kernel ? undefined : tuning?.subject.kernel;
    if (tuned && form.kernel && tuned !== form.kernel)
      changes.push(`kernel ${tuned} → ${form.kernel}`);
    return changes;
  }

  /** Into the form, or into a workload's text as an edit that is not yet saved. */
  applyTrial(activity: TuningActivity, configuration: Configuration): void {
    const { workbench } = this;
    const { tuning, provenance } = activity.state;
    const device = this.devices.state.chosen;
    if (!tuning || !provenance || !device || this.changesSince(activity)?.length !== 0) return;
    const { subject } = tuning;
    const { path, workload } = workbench.state;
    const document = workload ? workbench.documents.find(path) : undefined;
    if (document) {
      // From what was measured: an earlier Apply may have changed sizes that this trial never saw.
      const { sources, parameters = {} } = provenance;
      const measured = { text: sources[document.path], parameters };
      const applied = applyToWorkload(measured, subject, configuration, device);
      workbench.documents.edit(document.path, applied.text);
      for (const [name, text] of Object.entries(applied.parameters))
        workbench.setParameter(name, text);
    } else {
      workbench.updateForm(applyToForm(workbench.state.form, subject, configuration));
    }
    if (workbench.present) activity.noteApplied(workbench.present);
    this.context.notices.show({
      tone: 'success',
      message: `Applied ${describeConfiguration(configuration)} to ${describeTimed(subject)}`,
      hint: document && `${fileName(document.path)} is edited, and not yet saved.`,
    });
  }

  async subject(): Promise<JobRequest<'inspect'> | null> {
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
