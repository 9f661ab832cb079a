import * as z from 'zod';
import type { DeviceListing } from '../../workload/device/model.ts';
import type { JobContract } from './job.ts';

export const devicesJob: JobContract<{ checksRecording?: boolean }, DeviceListing> = {
  request: z.object({ checksRecording: z.boolean().optional() }),
  needsDeviceAlone: false,
  reads: () => [],
  writes: () => [],
};
