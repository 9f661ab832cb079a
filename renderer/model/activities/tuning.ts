import { countOf } from '#core/base/units.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import { withEvent } from '#core/protocol/jobs/tune.ts';
import { digested, type Provenance } from '#core/protocol/provenance.ts';
import type { Saved } from '#core/protocol/results.ts';
import { tuning as savedTuning, type Trial, type Tuning } from '#core/studies/tune/model.ts';
import type { Update } from '../../platform/worker/tasks.ts';
import type { Context } from '../base/context.ts';
import { Activity } from './activity.ts';

interface TuningContents {
  /** It grows trial by trial. Only one that ran to its end has a `gain`. */
  tuning: Tuning | null;
  selected: Trial | null;
  /** The target, `digested`, as it was after a trial was last applied, which leaves the others as valid. */
  applied: Provenance | null;
}

export class TuningActivity extends Activity<TuningContents> {
  readonly kind = 'tune';

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, { tuning: null, selected: null, applied: null });
  }

  get saved(): Saved | null {
    const { title, provenance, tuning, progress } = this.state;
    return tuning && !progress ? { kind: 'tune', title, provenance, tuning } : null;
  }

  get isEmpty(): boolean {
    return !this.state.tuning?.trials.length;
  }

  select(selected: Trial): void {
    this.update({ selected });
  }

  noteApplied(present: Provenance): void {
    this.update({ applied: digested(present) });
  }

  protected receive(update: Update): void {
    const tuning = withEvent(this.state.tuning, update);
    if (tuning && tuning !== this.state.tuning) this.show(tuning);
  }

  protected conclude(result: unknown): undefined {
    // The first release's journals lack some fields, which this fills in.
    this.show(savedTuning.parse(result));
  }

  private show(tuning: Tuning): void {
    this.grow({ tuning, note: countOf(tuning.trials.length, 'trial') });
  }
}
