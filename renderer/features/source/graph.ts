import type { GraphOptions } from '#core/workload/file/graph.ts';
import type { WorkloadFile } from '#core/workload/file/parse.ts';

export interface GraphQuestion extends GraphOptions {
  workload: WorkloadFile;
}

/** Unrolling millions of steps takes seconds, which typing must not wait for. */
export function startGraphWorker(): Worker {
  return new Worker(new URL('./graph.worker.ts', import.meta.url), { type: 'module' });
}
