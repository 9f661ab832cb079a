import { listDevices } from '../../backends/opencl/drivers/devices.ts';
import type { JobHandler } from './context.ts';

export const handleDevices: JobHandler<'devices'> = listDevices;
