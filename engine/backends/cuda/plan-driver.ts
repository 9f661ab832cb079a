import { toFailure, unsupported } from '#core/base/errors.ts';
import type { Warning } from '#core/trace/model.ts';
import type { Operation, Plan } from '#core/workload/plan/model.ts';
import { findCudaLibrary } from '#system/cuda-toolkit.ts';
import type { Handle } from '../shared/addon.ts';
import { blockOf, commonOperation } from '../shared/operations.ts';
import type { PlanDriver } from '../shared/plan-driver.ts';
import { cudaAddon, type NativeOperation } from './addon.ts';
import { callError } from './cuda-errors.ts';
import { cudaLaunch, withMemories, type CudaResources } from './launches.ts';

/** Gives the label that a run needs where events stand in. */
function startStamps(): Warning[] {
  const library = findCudaLibrary('cupti');
  let reason = 'CUPTI was not found';
  try {
    if (library) cudaAddon().useCupti(library);
    if (library) return [];
  } catch (error) {
    reason = `CUPTI could not be used (${toFailure(error).message})`;
  }
  const message = `${reason}, so CUDA events time these commands. Each reads some 3 µs too long, which is five times a tiny kernel, and a graph’s nodes have no times of their own.`;
  return [{ code: 'timed-by-events', message }];
}

function checkPlan({ queues, commands, asGraph, hostActions = [] }: Plan): void {
  if (!asGraph && queues.some(({ outOfOrder }) => outOfOrder))
    throw unsupported(
      'A CUDA stream is always in order.',
      'For the same freedom, try graph or queues:3.',
    );
  if (
    asGraph &&
    (hostActions.length > 0 || commands.some(({ operation }) => operation.type === 'user'))
  )
    throw unsupported(
      'A graph is launched whole, so the host cannot wait or set an event within it.',
    );
}

function nativeOperation(operation: Operation, resources: CudaResources): NativeOperation {
  const { memories, programs } = resources;
  switch (operation.type) {
    case 'kernel': {
      const launch = withMemories(
        cudaLaunch(operation, resources),
        (name) => memories.get(name).handle,
      );
      return { type: 'kernel', module: programs.get(operation.program).handle, ...launch };
    }
    case 'map':
    case 'unmap':
      throw unsupported('CUDA cannot map a buffer.', 'Read or write it, from pinned memory.');
    default:
      if (operation.type === 'user' && operation.status < 0)
        throw unsupported('An event cannot be made to fail in CUDA.');
      return commonOperation(operation, memories);
  }
}

export function planDriver(
  context: Handle<'context'>,
  resources: CudaResources,
  warmUpOutput: number | undefined,
): PlanDriver {
  return {
    ...{ resources, callError, warmUpOutput, warnings: startStamps() },
    callNames: {
      launch: 'cuLaunchKernel',
      flush: 'cuStreamQuery',
      finish: 'cuStreamSynchronize',
      wait: 'cuEventSynchronize',
    },
    create(plan, tables) {
      checkPlan(plan);
      const created = cudaAddon().createPlan(context, {
        ...tables,
        asGraph: plan.asGraph ?? false,
        operations: tables.operations.map(({ operation }) => nativeOperation(operation, resources)),
      });
      return { ...created, outOfOrder: plan.queues.map(({ outOfOrder }) => outOfOrder) };
    },
    collectionFor: (isWatched) => (isWatched ? 'poll' : 'lazy'),
    localSizeOf: (launch) => blockOf(launch, resources),
  };
}
