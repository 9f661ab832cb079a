import { countOf } from '#core/base/units.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { Saved } from '#core/protocol/results.ts';
import { ENDED_EARLY, type Sweep } from '#core/studies/bandwidth/sweep.ts';
import type { Update } from '../../platform/worker/tasks.ts';
import type { Context } from '../base/context.ts';
import { Activity, type Ending } from './activity.ts';

/** The transfer rates of one device. */
export class SweepActivity extends Activity<{ sweep: Sweep | null }> {
  readonly kind = 'bandwidth';

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, { sweep: null });
  }

  get saved(): Saved | null {
    const { sweep, progress, status } = this.state;
    if (!sweep || progress) return null;
    const notes = status === 'done' ? sweep.notes : [...new Set([...sweep.notes, ENDED_EARLY])];
    return { kind: 'bandwidth', sweep: { ...sweep, notes } };
  }

  get isEmpty(): boolean {
    return !this.state.sweep?.points.length;
  }

  adopt(sweep: Sweep): void {
    this.make('Reading', () => Promise.resolve(sweep));
  }

  protected receive(update: Update): void {
    const { sweep } = this.state;
    if (update.kind === 'sweep') this.conclude(update.sweep);
    if (update.kind === 'point' && sweep)
      this.conclude({ ...sweep, points: [...sweep.points, update.point] });
  }

  protected conclude(result: unknown): Ending | undefined {
    const sweep = result as Sweep;
    const { name, platform, driver, host } = sweep.device;
    const device = { name, platform, driver, host, twin: this.state.device?.twin };
    this.grow({ sweep, device, note: countOf(sweep.points.length, 'point') });
    return sweep.notes.includes(ENDED_EARLY) ? { status: 'stopped', failure: null } : undefined;
  }
}
