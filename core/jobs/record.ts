import { z } from 'zod';
import type { JobContract } from './job.ts';

const request = z.object({
  program: z.string(),
  args: z.array(z.string()),
  folder: z.string(),
  /** Save the first launch of this kernel as a workload, in this folder. */
  capture: z.object({ kernel: z.string(), folder: z.string() }).optional(),
});

export interface RecordResult {
  /** As a shell reports it: 128 plus the signal's number for a program that a signal ended. */
  exitStatus: number;
  /** The workload file that `capture` made. */
  workloadPath: string | null;
}

export const recordJob: JobContract<z.infer<typeof request>, RecordResult> = {
  request,
  paths: ({ program, folder, capture }) => [program, folder, ...(capture ? [capture.folder] : [])],
};
