import { z } from 'zod';
import type { Comparison } from '../../studies/compare/model.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';

export const MAX_ORDERINGS = 32;
export const MAX_ROUNDS = 10_000;

const request = z.object({
  device: deviceChoice,
  target,
  /** Absent: the sensible combinations for this workload. */
  orderings: z.array(z.string()).min(1).max(MAX_ORDERINGS).optional(),
  rounds: z.int().positive().max(MAX_ROUNDS).optional(),
});

/** Before it ends, the job captures a representative run of each result, numbered as the results. */
export interface CompareResult {
  /** The workload and the device. */
  title: string;
  comparison: Comparison;
  /** For each result, its enqueue sequence in C. */
  hostCode: string[];
}

export const compareJob: JobContract<z.infer<typeof request>, CompareResult> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
};
