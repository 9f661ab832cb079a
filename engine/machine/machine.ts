import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import { startJob, type EventHandler, type JobOptions } from './start-job.ts';

/** A computer with devices. It starts jobs, supervises them, and records programs. */
export interface Machine {
  start<Name extends JobName>(
    name: Name,
    request: JobRequest<Name>,
    onEvent: EventHandler<Name>,
    options?: JobOptions,
  ): RunningJob<JobResult<Name>>;
}

export const thisMachine: Machine = { start: startJob };
