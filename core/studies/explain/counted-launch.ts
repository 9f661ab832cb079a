/** The few figures of an explained kernel that are kept in the list, for use beside other results. */
import * as z from 'zod';
import type { KernelExplanation } from './model.ts';

export const countedLaunch = z.object({
  step: z.string(),
  global: z.array(z.number()),
  durationNs: z.number(),
  flops: z.number(),
  leastBytes: z.number(),
});
export type CountedLaunch = z.infer<typeof countedLaunch>;

/** Of those that were both counted and timed. */
export function countedLaunches(kernels: KernelExplanation[]): CountedLaunch[] {
  return kernels.flatMap(({ step, global, durationNs, totals, leastBytes }) =>
    totals && durationNs && leastBytes !== null
      ? [{ step, global, durationNs, flops: totals.flops, leastBytes }]
      : [],
  );
}
