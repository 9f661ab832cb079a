import { unsupported } from '#core/base/errors.ts';
import type { Plan } from '#core/workload/plan/model.ts';
import { localSizeOf } from '#core/workload/program/range-rules.ts';
import type { Handle } from '../shared/addon.ts';
import { isCallFailure } from '../shared/call-failure.ts';
import { isNvidiaOpenCl } from '../shared/nvidia.ts';
import { kernelOf, type Resources } from '../shared/operations.ts';
import type { PlanDriver } from '../shared/plan-driver.ts';
import { openClAddon } from './addon.ts';
import { callError } from './opencl-errors.ts';
import { nativeOperation } from './operations.ts';
import type { Programs } from './programs.ts';

function withRefusedQueue(error: unknown, { queues }: Plan, { devices }: Resources): unknown {
  const refusing = queues.find(
    ({ outOfOrder, device }) => outOfOrder && !devices[device].outOfOrder,
  );
  if (!isCallFailure(error) || error.call !== 'clCreateCommandQueue' || !refusing) return error;
  return unsupported(
    `${devices[refusing.device].name} refuses out-of-order queues. ${callError(error).message}`,
    'Several in-order queues can overlap too: try queues:3.',
  );
}

export function planDriver(
  context: Handle<'context'>,
  resources: Resources<Programs>,
  warmUpOutput: number | undefined,
): PlanDriver {
  const { devices, programs } = resources;
  return {
    ...{ resources, callError, warmUpOutput, warnings: [] },
    callNames: {
      launch: 'clEnqueueNDRangeKernel',
      flush: 'clFlush',
      finish: 'clFinish',
      wait: 'clWaitForEvents',
    },
    create(plan, tables) {
      if (plan.asGraph)
        throw unsupported('Only CUDA launches a plan as a graph.', 'In OpenCL, try out-of-order.');
      const enqueuesKernels = tables.operations.some(
        ({ operation }) =>
          operation.type === 'kernel' && programs.get(operation.program).enqueuesKernels,
      );
      try {
        return openClAddon().createPlan(context, {
          ...tables,
          onDeviceQueues: devices.flatMap((device, index) =>
            enqueuesKernels && device.onDeviceQueue ? [index] : [],
          ),
          operations: tables.operations.map(({ operation, device }) =>
            nativeOperation(operation, device, resources),
          ),
        });
      } catch (error) {
        throw withRefusedQueue(error, plan, resources);
      }
    },
    collectionFor(isWatched) {
      if (devices.some((device) => !device.trueTimestamps)) return 'wait';
      if (!isWatched) return 'lazy';
      return isNvidiaOpenCl(devices[0]) ? 'take-turns' : 'poll';
    },
    localSizeOf: (launch) => localSizeOf(launch.range, kernelOf(launch, programs).limits),
  };
}
