import { inputError } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Activities } from './activities/activities.ts';
import type { Activity } from './activities/activity.ts';
import type { Context } from './base/context.ts';
import type { Measurements } from './measurements.ts';
import type { Workbench } from './workbench/workbench.ts';

/** Sets what is in the editor against what an earlier run measured. Both are run anew, in turns. */
export class Versions {
  constructor(
    private readonly context: Context,
    private readonly activities: Activities,
    private readonly workbench: Workbench,
    private readonly measure: Measurements,
  ) {}

  /** A run or an explanation keeps the texts that it was built from, and no compiled program. */
  canCompareWith({ state: { source, status, measured } }: Activity): boolean {
    const { path } = this.workbench.state;
    const isOneVersion = source.kind === 'run' || source.kind === 'explain';
    if (path === null || !isOneVersion || status !== 'done' || !measured) return false;
    const [was, is] = [measured.path, path].map((each) => kindOfTarget(each) === 'workload');
    return was === is && Object.hasOwn(measured.sources, measured.path);
  }

  /** The newest run of the open file that the editor or the form has moved on from. */
  get before(): Activity | undefined {
    const device = this.workbench.present?.device;
    return this.activities.state.all.find((run) => {
      const { measured } = run.state;
      if (!device || !measured || !this.canCompareWith(run)) return false;
      return !!this.workbench.changesSince({ ...measured, device })?.length;
    });
  }

  async compareWith(run = this.before): Promise<void> {
    if (!run) return;
    const { activities, context } = this;
    await activities.load(run);
    const { provenance, title } = run.state;
    if (!provenance) throw inputError(`The source of ${title} is no longer kept.`);
    const now = await this.measure.subject();
    if (!now) return;
    const { path, form, parameters, sources: edits } = provenance;
    const target = { path, edits, form, parameters };
    // The earlier text may name a header that the present one does not.
    await context.api.findSources(target);
    context.layout.showView('compare');
    await activities.start(
      'compare',
      { device: now.device, target, rivals: [now.target], names: ['Before', 'After'] },
      { title: `Before and after: ${fileName(now.target.path)}`, device: this.measure.device },
    ).ended;
  }

  /** The same versions, whatever the editor holds by now. */
  async compareAgain(
    { state: { source, title, device } }: Activity,
    tolerance: number,
  ): Promise<void> {
    if (source.kind === 'compare')
      await this.activities.start('compare', { ...source.request, tolerance }, { title, device })
        .ended;
  }
}
