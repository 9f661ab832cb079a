import { fileName } from '../../base/paths.ts';
import { inputError } from '../../base/errors.ts';
import { parseOrdering } from '../ordering/index.ts';
import type { PlanQueue } from '../plan/model.ts';
import type { Environment } from './environment.ts';
import { deviceIndex, StepExpander } from './expand.ts';
import { inField } from './field-error.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import { MemoryTable } from './memories.ts';
import type { Workload } from '../plan/workload.ts';
import { resolveParameters } from './parameters.ts';
import { inFile, type WorkloadFile } from './parse.ts';
import type { WorkloadDocument, WrittenStep } from './schema.ts';
import type { Scope } from './scope.ts';

function statesItsPlace(step: WrittenStep): boolean {
  return 'steps' in step
    ? step.steps.some(statesItsPlace)
    : 'waitFor' in step || 'then' in step || 'wait' in step;
}

/** The ordering to use when the user names none. */
export function defaultOrdering({ ordering, queues, steps }: WorkloadDocument): string {
  return ordering ?? (queues || steps.some(statesItsPlace) ? 'as-written' : 'in-order');
}

function queuesOf({ queues = {}, devices = 1 }: WorkloadDocument, scope: Scope): PlanQueue[] {
  if (Object.keys(queues).length > WORKLOAD_LIMITS.queues) {
    throw inputError(`A workload may have at most ${WORKLOAD_LIMITS.queues} queues.`);
  }
  return Object.entries(queues).map(([name, { outOfOrder = false, device = 0 }]) => ({
    name,
    outOfOrder,
    device: inField(name, () => inField('device', () => deviceIndex(device, scope, devices))),
  }));
}

/** Works out every number and unrolls every loop. What it throws names the line at fault. */
export function resolveWorkload(
  file: WorkloadFile,
  environment: Environment,
): Omit<Workload, 'programs'> {
  const { document, path } = file;
  return inFile(file, () => {
    const ordering = defaultOrdering(document);
    inField('ordering', () => parseOrdering(ordering));
    const { scope, parameters } = resolveParameters(
      document,
      environment.device,
      environment.parameters,
    );

    const memories = new MemoryTable(environment, path);
    inField('images', () => memories.declareImages(document.images ?? {}, scope));
    inField('buffers', () => memories.declareBuffers(document.buffers ?? {}, scope));
    const queues = inField('queues', () => queuesOf(document, scope));
    const deviceCount = document.devices ?? 1;
    const expander = new StepExpander({ environment, memories, queues, deviceCount });
    expander.expandAll(document.steps, scope);

    return {
      title: document.title ?? fileName(path).replace(/(\.workload)?\.jsonc?$/i, ''),
      ordering,
      parameters,
      memories: [...memories.byName.values()],
      queues,
      steps: expander.steps,
      ...(expander.hostActions.length > 0 && { hostActions: expander.hostActions }),
      ...(document.recorded && { recorded: document.recorded }),
      expectations: memories.expectations,
    };
  });
}
