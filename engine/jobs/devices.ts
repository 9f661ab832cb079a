import type { JobHandler } from './context.ts';

export const handleDevices: JobHandler<'devices'> = () =>
  Promise.reject(new Error('Not built yet.'));
