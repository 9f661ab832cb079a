import type { JobHandler } from './context.ts';

export const handleTune: JobHandler<'tune'> = () => Promise.reject(new Error('Not built yet.'));
