import { z } from 'zod';
import { JOBS } from '../jobs/index.ts';

/** It becomes a file's name. */
export const runId = z.uuid();

/** What the list shows of an activity and keeps on disk, so that the rest is read only when wanted. */
export const runSummary = z.object({
  id: runId,
  title: z.string().max(4096),
  /** Milliseconds since 1970. */
  createdAt: z.number(),
  source: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('run'), request: JOBS.run.request }),
    z.object({ kind: z.literal('compare'), request: JOBS.compare.request }),
    z.object({ kind: z.literal('tune'), request: JOBS.tune.request }),
    z.object({ kind: z.literal('bandwidth'), request: JOBS.bandwidth.request }),
    z.object({ kind: z.literal('record') }),
    z.object({
      kind: z.literal('file'),
      path: z.string(),
      /** Absent for a trace. */
      holds: z.enum(['compare', 'tune', 'bandwidth']).optional(),
    }),
  ]),
  status: z.enum(['running', 'loading', 'done', 'failed', 'stopped']),
  elapsedNs: z.number().nullable(),
  commandCount: z.number(),
  /** The result in a few words, for what has no elapsed time. */
  note: z.string().optional(),
  /** The name of the device that a sweep measured. */
  device: z.string().optional(),
  /** For one trace of a comparison: that one's id, a slash and the trace's number. */
  partOf: z.string().optional(),
});
export type RunSummary = z.infer<typeof runSummary>;
