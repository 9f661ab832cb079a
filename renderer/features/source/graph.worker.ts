import { expose } from 'comlink';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { workloadGraph, type WorkloadGraph } from '#core/workload/file/graph.ts';
import type { GraphQuestion } from './graph.ts';

// A thrown error would lose its line on the way out of the worker.
expose(({ workload, ...options }: GraphQuestion): WorkloadGraph | Failure => {
  try {
    return workloadGraph(workload, options);
  } catch (error) {
    return toFailure(error);
  }
});
