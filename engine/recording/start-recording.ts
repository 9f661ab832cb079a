import { runInEngine } from '../client/run-in-engine.ts';
import type { JobStarter } from '../client/start-job.ts';

export const startRecording: JobStarter<'record'> = (...args) => runInEngine('record', ...args);
