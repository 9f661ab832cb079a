import * as z from 'zod';
import type { Comparison } from '../../studies/compare/model.ts';
import { MODEL_NAMES } from '../../studies/explain/device-models.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target, type Target } from '../../workload/form/target.ts';

export const MAX_ORDERINGS = 32;
export const MAX_ROUNDS = 10_000;

const request = z.object({
  device: deviceChoice,
  target,
  /** Other versions of the target, to compare with it in place of its orderings. */
  rivals: z.array(target).min(1).max(MAX_ORDERINGS).optional(),
  /** What to call the target and then each rival. */
  names: z.array(z.string()).optional(),
  /** The memories in which versions must agree. Absent: all that the target gives back. */
  checked: z.array(z.string()).min(1).optional(),
  /** The relative error that an output may have. */
  tolerance: z.number().nonnegative().optional(),
  /** False: the versions are not explained afterwards. `model` is as for `explain`. */
  counts: z.boolean().optional(),
  model: z.enum(MODEL_NAMES).optional(),
  /** Absent: the sensible combinations for this workload. */
  orderings: z.array(z.string()).min(1).max(MAX_ORDERINGS).optional(),
  rounds: z.int().positive().max(MAX_ROUNDS).optional(),
});

/** Before it ends, the job captures a representative run of each result, numbered as the results. */
export interface CompareResult {
  /** The workload and the device. */
  title: string;
  comparison: Comparison;
  /** For each ordering, its enqueue sequence in C. Empty for versions. */
  hostCode: string[];
  /** Each version as it was run, with nothing left to guess. */
  ran?: Target[];
}

export const compareJob: JobContract<z.infer<typeof request>, CompareResult> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target, rivals = [] }) => [target, ...rivals].flatMap(pathsOfTarget),
  targets: ({ target, rivals = [] }) => [target, ...rivals],
  writes: () => [],
};
