import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';

/** While a promise that it returns is pending, no further event is read from the engine. */
export type EventHandler<Name extends JobName> = (event: JobEvent<Name>) => unknown;

export interface JobOptions {
  timeoutSeconds?: number;
  /** Variables for the engine, over those of this process. */
  env?: NodeJS.ProcessEnv;
  /** A recorded program gets this process's terminal. */
  terminal?: boolean;
  /** The engine's working folder, where a relative `-I` is looked for. */
  folder?: string;
  /** What the user calls the machine, where it is not their own. Its devices are marked with it. */
  host?: string;
}

export type JobStarter<Name extends JobName> = (
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  options: JobOptions,
) => RunningJob<JobResult<Name>>;

export type StartJob = <Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  options?: JobOptions,
) => RunningJob<JobResult<Name>>;

/**
 * Leads a job from the user's own computer, which has the files and clang. `onMachine` starts a job
 * where the device is, past any preparer: so a preparer may start the job of its own name.
 */
export type Preparer<Name extends JobName> = (
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  options: JobOptions,
  onMachine: StartJob,
) => RunningJob<JobResult<Name>>;
