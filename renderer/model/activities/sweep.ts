import { countOf } from '#core/base/units.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { Saved } from '#core/protocol/results.ts';
import type { Sweep } from '#core/studies/bandwidth/sweep.ts';
import type { Update } from '../../platform/worker/tasks.ts';
import type { Context } from '../base/context.ts';
import { Activity } from './activity.ts';

/** The transfer rates of one device. */
export class SweepActivity extends Activity<{ sweep: Sweep | null }> {
  readonly kind = 'bandwidth';

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, { sweep: null });
  }

  get saved(): Saved | null {
    const { sweep, progress } = this.state;
    return sweep && !progress ? { kind: 'bandwidth', sweep } : null;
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

  protected conclude(result: unknown): undefined {
    const sweep = result as Sweep;
    this.grow({ sweep, device: sweep.device.name, note: countOf(sweep.points.length, 'point') });
  }
}
