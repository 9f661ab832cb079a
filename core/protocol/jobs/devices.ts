import { z } from 'zod';
import type { DeviceListing } from '../../workload/device/model.ts';
import type { JobContract } from './job.ts';

export const devicesJob: JobContract<object, DeviceListing> = {
  request: z.object({}),
  needsDeviceAlone: false,
  reads: () => [],
  writes: () => [],
};
