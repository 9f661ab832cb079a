import * as z from 'zod';
import type { Sweep, SweepPoint } from '../../studies/bandwidth/sweep.ts';
import type { JobContract } from './job.ts';
import { deviceChoice } from '../../workload/form/target.ts';

const request = z.object({
  device: deviceChoice,
  /** In bytes. Absent: 1 KiB to 256 MiB, doubling. */
  sizes: z.array(z.int().positive()).min(1).max(200).optional(),
});

/** The sweep comes first, with no points, and then each point as it is measured. */
export type BandwidthEvent = { kind: 'sweep'; sweep: Sweep } | { kind: 'point'; point: SweepPoint };

export const bandwidthJob: JobContract<z.infer<typeof request>, Sweep, BandwidthEvent> = {
  request,
  needsDeviceAlone: true,
  reads: () => [],
  writes: () => [],
};
