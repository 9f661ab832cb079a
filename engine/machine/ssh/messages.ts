/** What this computer and the agent on the other machine tell each other. Both are of one build. */
import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import type { JobOptions } from '../job-starter.ts';

/** Files travel in pieces of this size, so that a Stop or a sign of life is never far behind. */
export const PIECE_BYTES = 256 * 1024;

/** The folders of the other machine. */
export interface Places {
  home: string;
  /** Holds a folder for each set of files that a job has read, laid out as on this computer. */
  trees: string;
  /** Holds a folder for each job's outputs, and goes with the connection. */
  outputs: string;
}

export interface Order {
  name: JobName;
  request: JobRequest<JobName>;
  options: JobOptions;
  files: { path: string; hash: string }[];
  /** To be made, though no file lies in them. */
  folders: string[];
  /** Whatever the job leaves in here goes back. */
  outputs: string;
  /** Empty files in `outputs`, which stand for names that are taken on this computer. */
  takenNames: string[];
}

export type ToAgent = { job: number } & (
  | { kind: 'order'; order: Order }
  | { kind: 'piece'; hash: string; bytes: Uint8Array }
  | { kind: 'sent' }
  | { kind: 'stop' }
);

export type JobNews =
  | { kind: 'lacks'; hashes: string[] }
  | { kind: 'event'; event: JobEvent<JobName> }
  /** The job has ended, and its outputs follow. */
  | { kind: 'returning'; totalBytes: number }
  | { kind: 'piece'; path: string; bytes: Uint8Array; isLast: boolean }
  | { kind: 'outcome'; outcome: Outcome<JobResult<JobName>> };

export type FromAgent = { kind: 'hello'; places: Places } | (JobNews & { job: number });
