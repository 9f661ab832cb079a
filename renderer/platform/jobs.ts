import type { JobEvent, JobName, JobRequest, JobResult } from '#core/jobs/index.ts';
import type { RunningJob } from '#core/jobs/job.ts';
import { whileBusy } from './activity.ts';
import { stream } from './api.ts';
import { followJob } from './job-stream.ts';

/** For a job whose traces are not wanted; see `startCapture` for one whose are. */
export function startJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: (event: JobEvent<Name>) => void | Promise<void> = () => undefined,
): RunningJob<JobResult<Name>> {
  const job = new AbortController();
  return {
    outcome: whileBusy(followJob<Name>(stream('job', { name, request }, job.signal), onEvent)),
    stop: () => job.abort(),
  };
}
