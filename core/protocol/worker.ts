import type { JobEvent, JobName, JobRequest, JobResult } from './jobs/index.ts';
import type { Outcome } from './jobs/job.ts';

/** The engine answers here, because stdout belongs to the kernel's printf. */
export const REPLY_FD = 3;

/** What kernels print in a warm-up comes here. The run prints it again, unless it ends before that. */
export const WARM_UP_FD = 4;

/** The progress label under which a crash is the compiler's, since no kernel is running. */
export const BUILDING = 'Building';

/** The one frame on the engine's stdin, which then stays open as a sign that the client lives. */
export interface JobOrder<Name extends JobName = JobName> {
  name: Name;
  request: JobRequest<Name>;
  host?: string;
}

export type Reply<Name extends JobName> =
  { event: JobEvent<Name> } | { outcome: Outcome<JobResult<Name>> };
