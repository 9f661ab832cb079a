import type { JobHandler } from './context.ts';

export const handleCompare: JobHandler<'compare'> = () =>
  Promise.reject(new Error('Not built yet.'));
