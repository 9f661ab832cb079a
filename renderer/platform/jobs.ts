import type { JobEvent, JobName, JobRequest, JobResult } from '#core/jobs/index.ts';
import type { RunningJob } from '#core/jobs/job.ts';
import { reportError } from '../state/notices.ts';
import { whileBusy } from './activity.ts';
import { api, stream } from './api.ts';
import { followJob } from './job-stream.ts';

export function stopJob(id: string): void {
  api.stopJob({ id }).catch(reportError);
}

/** For a job whose traces are not wanted; see `startCapture` for one whose are. */
export function startJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: (event: JobEvent<Name>) => void | Promise<void> = () => undefined,
): RunningJob<JobResult<Name>> {
  const id = crypto.randomUUID();
  const messages = stream('job', { name, request, id, keep: false });
  return { outcome: whileBusy(followJob<Name>(messages, onEvent)), stop: () => stopJob(id) };
}
