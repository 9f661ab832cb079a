import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import { reportError } from '../base/notices.ts';
import { useRuns } from './runs.ts';
import { whileBusy } from '../../platform/busy.ts';
import { api, stream } from '../../platform/api.ts';
import { followJob } from '../../platform/job-stream.ts';

const MEASURING_JOBS: JobName[] = ['compare', 'tune', 'bandwidth'];

/** While a job measures, Run waits for it and Stop ends it. */
export function runningJob<Result>(
  name: JobName,
  id: string,
  outcome: Promise<Outcome<Result>>,
): RunningJob<Result> {
  const job = { outcome, stop: () => void api.stopJob({ id }).catch(reportError) };
  if (!MEASURING_JOBS.includes(name)) return job;
  useRuns.setState(({ measurements }) => ({ measurements: [...measurements, job] }));
  void outcome.then(() =>
    useRuns.setState(({ measurements }) => ({
      measurements: measurements.filter((other) => other !== job),
    })),
  );
  return job;
}

/** For a job whose traces are not wanted; see `startCapture` for one whose are. */
export function startJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: (event: JobEvent<Name>) => void | Promise<void> = () => undefined,
): RunningJob<JobResult<Name>> {
  const id = crypto.randomUUID();
  const messages = stream('job', { name, request, id, keep: false });
  return runningJob(name, id, whileBusy(followJob<Name>(messages, onEvent)));
}
