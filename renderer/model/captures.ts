import { isCudaTrace } from '#core/analysis/commands.ts';
import { fileName } from '#core/base/paths.ts';
import { secondRunOf, type RecordRequest } from '#core/protocol/jobs/record.ts';
import type { Trace } from '#core/trace/model.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { rangeCaptureOf } from '#core/workload/recorded/outline.ts';
import {
  describeLaunchChoice,
  INDEPENDENT,
  type CapturedWorkload,
  type CaptureRequest,
} from '#core/workload/recorded/request.ts';
import { differenceUpTo, launchCaptureOf } from '#core/workload/recorded/second-run.ts';
import { Run } from './activities/run.ts';
import type { Activities } from './activities/activities.ts';
import type { Context } from './base/context.ts';
import type { Explanations } from './explanations.ts';
import type { Measurements } from './measurements.ts';
import type { Devices } from './workbench/devices.ts';
import type { Workbench } from './workbench/workbench.ts';

interface Owners extends Context {
  activities: Activities;
  workbench: Workbench;
  devices: Devices;
  measure: Measurements;
  explanations: Explanations;
}

type Wanted = Omit<CaptureRequest, 'folder'>;

/** A trace's file may have come from anyone, so the user is asked before its program first runs. */
function programOf({ state: { source }, whole }: Run): RecordRequest | undefined {
  return (source.kind === 'record' && source.request) || whole?.trace.meta.command;
}

/** Brings a launch or a range of a recording to the workbench, by running its program again. */
export class Captures {
  constructor(private readonly app: Owners) {}

  /** CUDA tells neither a kernel's source nor its buffers. */
  canCapture(run: Run): boolean {
    return Boolean(run.whole?.analysis && programOf(run) && !isCudaTrace(run.whole.trace));
  }

  /** `id` is that of a launch in the run's trace. */
  async explain(run: Run, id: number): Promise<void> {
    if (await this.openLaunch(run, id)) await this.app.explanations.explain();
  }

  async tune(run: Run, id: number): Promise<void> {
    if (await this.openLaunch(run, id)) await this.app.measure.tune();
  }

  async findOrdering(run: Run, range: string): Promise<void> {
    const trace = run.whole?.trace;
    if (!trace) return;
    const wanted = rangeCaptureOf(trace, range);
    const workload = await this.capture(run, range, wanted);
    if (workload && (await this.open(workload, trace, run))) await this.compare();
  }

  async compareAs(path: string, isIndependent: boolean): Promise<void> {
    const { workbench } = this.app;
    if (workbench.state.path !== path && !(await workbench.open(path, 'compare'))) return;
    workbench.setParameter(INDEPENDENT, isIndependent ? '1' : '0');
    await this.compare();
  }

  private async compare(): Promise<void> {
    this.app.layout.showView('compare');
    await this.app.measure.compare();
  }

  private async openLaunch(run: Run, id: number): Promise<boolean> {
    const trace = run.whole?.trace;
    if (!trace) return false;
    const row = trace.commands.id.indexOf(id);
    const { launch, rank } = launchCaptureOf(trace, row);
    const subject = describeLaunchChoice(launch);
    const workload = await this.capture(run, subject, { launches: [launch], rank }, (second) => {
      const message = differenceUpTo(trace, second, row);
      const hint = `What was captured is ${subject} in that run.`;
      if (message) this.app.notices.show({ tone: 'warning', message, hint });
    });
    return workload !== null && this.open(workload, trace, run);
  }

  /** It goes on the device that the program used, where that is at hand. */
  private async open({ path }: CapturedWorkload, trace: Trace, run: Run): Promise<boolean> {
    const { devices, workbench } = this.app;
    await devices.listed();
    const host = hostOf(run);
    if (host !== undefined && devices.state.chosen?.host !== host) await devices.useMachine(host);
    const used = devices.state.devices.filter(
      (device) => device.host === host && trace.devices.some(({ name }) => name === device.name),
    );
    if (used.length > 0 && !used.some((each) => each === devices.state.chosen))
      devices.choose(used[0]);
    return workbench.open(path);
  }

  /** Null where it failed or was stopped. The second run stays in the list only to tell why it failed. */
  private async capture(
    run: Run,
    subject: string,
    wanted: Wanted,
    check?: (second: Trace) => void,
  ): Promise<CapturedWorkload | null> {
    const { activities } = this.app;
    const second = await this.runAgain(run, subject, wanted);
    let workload = second?.state.captured?.workloads.at(0);
    const trace = second?.whole?.trace;
    if (second && trace && second.state.status !== 'stopped') check?.(trace);
    if (!second || !workload) return null;
    const wasStopped = second.state.status === 'stopped';
    activities.discard(second);
    if (workload.lacksSource && !wanted.range && !wasStopped) {
      // A program that has only binaries fails then, and the first capture serves.
      const third = await this.runAgain(run, `${subject}, from source`, {
        ...wanted,
        refusesBinaries: true,
      });
      workload = third?.state.captured?.workloads.at(0) ?? workload;
      if (third) activities.discard(third);
    }
    void activities.choose(run);
    return workload;
  }

  private async runAgain(run: Run, subject: string, wanted: Wanted): Promise<Run | null> {
    const { activities, startup } = this.app;
    const program = programOf(run);
    if (!program) return null;
    const name = `${fileName(program.program).replace(/[^\w.-]/g, '_')}-${run.id.slice(0, 8)}`;
    const folder = pathBeside(
      startup.capturesFolder,
      `${fileName(startup.capturesFolder)}/${name}`,
    );
    const request = secondRunOf(program, { ...wanted, folder });
    const about = { title: `Capturing ${subject}`, host: hostOf(run) };
    const second = activities.start('record', request, about);
    await second.ended;
    return second instanceof Run ? second : null;
  }
}

function hostOf(run: Run): string | undefined {
  return run.state.host ?? run.whole?.trace.devices.at(0)?.host;
}
