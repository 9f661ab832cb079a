import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import { startRecording } from './recording/start-recording.ts';
import { runInEngine, type EventHandler, type JobOptions } from './run-in-engine.ts';
import { startTuning } from './tuning.ts';

export type { EventHandler, JobOptions };

export type JobStarter<Name extends JobName> = (
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  options: JobOptions,
) => RunningJob<JobResult<Name>>;

/** The jobs that are more than one engine process from start to end. */
const OWN_SUPERVISORS: { [Name in JobName]?: JobStarter<Name> } = {
  record: startRecording,
  tune: startTuning,
};

export function startJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  options: JobOptions = {},
): RunningJob<JobResult<Name>> {
  return (
    OWN_SUPERVISORS[name]?.(request, onEvent, options) ??
    runInEngine(name, request, onEvent, options)
  );
}
