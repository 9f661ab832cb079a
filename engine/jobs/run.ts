import type { JobHandler } from './context.ts';

export const handleRun: JobHandler<'run'> = () => Promise.reject(new Error('Not built yet.'));
