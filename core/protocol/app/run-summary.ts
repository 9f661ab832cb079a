import * as z from 'zod';
import { countedLaunch } from '../../studies/explain/counted-launch.ts';
import { target } from '../../workload/form/target.ts';
import { JOBS } from '../jobs/index.ts';
import { provenance } from '../provenance.ts';

/** It becomes a file's name. */
export const runId = z.uuid();

const namedDevice = z.object({
  name: z.string(),
  platform: z.string().optional(),
  driver: z.string().optional(),
  /** The ssh destination of its machine. Absent for the user's own. */
  host: z.string().optional(),
  /** Its place, from 0, where the machine has several of one name. */
  twin: z.int().optional(),
});
export type NamedDevice = z.infer<typeof namedDevice>;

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
    z.object({ kind: z.literal('explain'), request: JOBS.explain.request }),
    z.object({ kind: z.literal('bandwidth'), request: JOBS.bandwidth.request }),
    z.object({ kind: z.literal('record'), request: JOBS.record.request.optional() }),
    z.object({
      kind: z.literal('file'),
      path: z.string(),
      /** The traces of the job's other ranks, which are merged with it. */
      others: z.array(z.string()).optional(),
      /** Absent for a trace. */
      holds: z.enum(['compare', 'tune', 'explain', 'bandwidth']).optional(),
    }),
  ]),
  status: z.enum(['running', 'loading', 'done', 'failed', 'stopped']),
  elapsedNs: z.number().nullable(),
  commandCount: z.number(),
  /** The result in a few words, for what has no elapsed time. */
  note: z.string().optional(),
  /** The device that it was started on, or that a sweep's file names. */
  device: namedDevice.optional(),
  /** The machine that a recording ran on, where that is not the user's own. */
  host: z.string().optional(),
  /** Its provenance, `digested`, so that a row is marked as stale without being read. */
  measured: provenance.optional(),
  /** Of an explanation, so that other results can use its counts without reading it. */
  counted: z.array(countedLaunch).optional(),
  /** What it was made from, where `source` does not tell. No export may replace these. */
  inputs: z.array(target).optional(),
  /** For one trace of a comparison: that one's id, a slash and the trace's number. */
  partOf: z.string().optional(),
});
export type RunSummary = z.infer<typeof runSummary>;

/** The files that it is read from. */
export function filesOf({ source }: Pick<RunSummary, 'source'>): string[] {
  return source.kind === 'file' ? [source.path, ...(source.others ?? [])] : [];
}
