import * as z from 'zod';
import { copies } from '../../studies/explain/copy/model.ts';
import { MODEL_NAMES } from '../../studies/explain/device-models.ts';
import type { Explanation, KernelExplanation } from '../../studies/explain/model.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';
import type { JobContract } from './job.ts';
import type { GuessesEvent } from './run.ts';

const request = z.object({
  device: deviceChoice,
  target,
  /** A workload's step or kernel. Absent: the first step of every name. */
  step: z.string().optional(),
  /** Absent: the device's own. */
  model: z.enum(MODEL_NAMES).optional(),
  /** Timed runs of the plain kernel. Absent: as many as fit in a moment. */
  repeat: z.int().positive().optional(),
  /** Look for problems alone, and never run the plain kernel, which may crash. */
  problemsOnly: z.boolean().optional(),
  /** Add NVIDIA's counters. A CUDA kernel gets them anyway. */
  hardware: z.boolean().optional(),
  /** Measure the device's peaks, although they are kept. */
  measurePeaks: z.boolean().optional(),
  /** Set on the user's computer, which has clang, for the machine that has the device. */
  copies: copies.optional(),
});

export type ExplainEvent =
  | GuessesEvent
  /** Each kernel as soon as it is done. The result holds them all again. */
  | { kind: 'explained'; kernel: KernelExplanation };

export const explainJob: JobContract<z.infer<typeof request>, Explanation, ExplainEvent> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
};
