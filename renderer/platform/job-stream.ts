import type { JobMessage } from '#core/protocol/app/service.ts';
import { toFailure } from '#core/base/errors.ts';
import type { JobEvent, JobName, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';

export const STOPPED: Outcome<never> = {
  ok: false,
  failure: { kind: 'cancelled', message: 'Stopped.' },
};

/** Hands on a job's events and gives its outcome. Never rejects. */
export async function followJob<Name extends JobName>(
  batches: AsyncIterable<JobMessage[]>,
  onEvent: (event: JobEvent<Name>) => void | Promise<void>,
): Promise<Outcome<JobResult<Name>>> {
  try {
    for await (const batch of batches) {
      for (const message of batch) {
        if (message.kind === 'outcome') return message.outcome as Outcome<JobResult<Name>>;
        await onEvent(message);
      }
    }
  } catch (error) {
    return { ok: false, failure: toFailure(error) };
  }
  return {
    ok: false,
    failure: {
      kind: 'cancelled',
      message: 'clscope closed before this run ended.',
      hint: 'What had arrived by then is kept.',
    },
  };
}
