import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import type { EventHandler, JobOptions, JobStarter } from './job-starter.ts';
import { startRecording } from './recording/start-recording.ts';
import { runInEngine } from './run-in-engine.ts';
import { startTuning } from './tuning.ts';

/** A computer with devices. It starts jobs, supervises them, and records programs. */
export interface Machine {
  start<Name extends JobName>(
    name: Name,
    request: JobRequest<Name>,
    onEvent: EventHandler<Name>,
    options?: JobOptions,
  ): RunningJob<JobResult<Name>>;
}

/** The jobs that are more than one engine process from start to end. */
const OWN_SUPERVISORS: { [Name in JobName]?: JobStarter<Name> } = {
  record: startRecording,
  tune: startTuning,
};

export const thisMachine: Machine = {
  start: (name, request, onEvent, options = {}) =>
    OWN_SUPERVISORS[name]?.(request, onEvent, options) ??
    runInEngine(name, request, onEvent, options),
};
