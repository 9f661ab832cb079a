import { countOf } from '#core/base/units.ts';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import type { Saved } from '#core/protocol/results.ts';
import { countedLaunches } from '#core/studies/explain/counted-launch.ts';
import type { Explanation, KernelExplanation } from '#core/studies/explain/model.ts';
import type { Update } from '../../platform/worker/tasks.ts';
import type { Context } from '../base/context.ts';
import { Activity } from './activity.ts';

function noteOn(kernels: KernelExplanation[]): string {
  const problems = kernels.flatMap(({ problems }) => problems).length;
  if (problems > 0) return countOf(problems, 'problem');
  if (kernels.every(({ totals }) => !totals))
    return kernels.every(({ sampledGroups }) => sampledGroups > 0)
      ? 'No problem found'
      : 'Not counted';
  return countOf(kernels.flatMap(({ findings }) => findings).length, 'finding');
}

/** What the kernels of one target do, line by line. They arrive one after another. */
export class ExplanationActivity extends Activity<{ kernels: KernelExplanation[] }> {
  readonly kind = 'explain';

  constructor(context: Context, summary: RunSummary) {
    super(context, summary, { kernels: [] });
  }

  get saved(): Saved | null {
    const { title, provenance, kernels, progress } = this.state;
    if (progress || kernels.length === 0) return null;
    return { kind: 'explain', title, provenance, explanation: { kernels } };
  }

  get isEmpty(): boolean {
    return this.state.kernels.length === 0;
  }

  /** Null for one that was read from a file. */
  get request(): JobRequest<'explain'> | null {
    const { source } = this.state;
    return source.kind === 'explain' ? source.request : null;
  }

  /** The kernel's or the workload's file. */
  get path(): string | undefined {
    return this.request?.target.path ?? this.state.measured?.path;
  }

  protected receive(update: Update): void {
    if (update.kind === 'explained')
      this.conclude({ kernels: [...this.state.kernels, update.kernel] });
  }

  protected conclude(result: unknown): undefined {
    const { kernels } = result as Explanation;
    this.grow({ kernels });
    this.grow({ note: noteOn(kernels), counted: countedLaunches(kernels) });
  }
}
