import type { JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import { withCounts } from '#core/studies/compare/counts.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import type { Explanation } from '#core/studies/explain/model.ts';
import type { EventHandler, JobOptions, StartJob } from './job-starter.ts';

/**
 * Compares, and then explains each version as it was run. The verdict stands whatever becomes of
 * that, even a stop. `explain` starts a job through its preparer.
 */
export function compareAndCount(
  request: JobRequest<'compare'>,
  onEvent: EventHandler<'compare'>,
  options: JobOptions,
  onMachine: StartJob,
  explain: StartJob,
): RunningJob<JobResult<'compare'>> {
  const { device, model, counts = true } = request;
  const comparing = onMachine('compare', request, onEvent, options);
  let running: RunningJob<unknown> = comparing;
  let isStopped = false;

  async function count(outcome: Outcome<JobResult<'compare'>>): Promise<typeof outcome> {
    if (!outcome.ok || !outcome.result.ran || !counts) return outcome;
    const { comparison, ran } = outcome.result;
    const names = distinctNames(comparison);
    const explanations: (Explanation | string)[] = [];
    for (const [done, target] of ran.entries()) {
      await onEvent({
        kind: 'progress',
        label: `Counting ${names[done]}`,
        done,
        total: ran.length,
      });
      if (isStopped) return outcome;
      const job = explain(
        'explain',
        { device, target, model, repeat: 1 },
        () => undefined,
        options,
      );
      running = job;
      const ended = await job.outcome;
      explanations.push(ended.ok ? ended.result : ended.failure.message);
    }
    const result = { ...outcome.result, comparison: withCounts(comparison, explanations, names) };
    return { ok: true, result };
  }

  return {
    outcome: comparing.outcome.then((outcome) => count(outcome).catch(() => outcome)),
    stop() {
      isStopped = true;
      running.stop();
    },
  };
}
