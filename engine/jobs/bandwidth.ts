import type { JobHandler } from './context.ts';

export const handleBandwidth: JobHandler<'bandwidth'> = () =>
  Promise.reject(new Error('Not built yet.'));
