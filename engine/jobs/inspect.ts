import type { JobHandler } from './context.ts';

export const handleInspect: JobHandler<'inspect'> = () =>
  Promise.reject(new Error('Not built yet.'));
