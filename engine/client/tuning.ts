import { runInEngine } from './run-in-engine.ts';
import type { JobStarter } from './start-job.ts';

export const startTuning: JobStarter<'tune'> = (...args) => runInEngine('tune', ...args);
