import { toFailure } from '#core/base/errors.ts';
import type { Plan } from '#core/workload/plan/model.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { PreparedPlan, Session } from '../../../backends/session.ts';

const REFUSED = {
  code: 'out-of-order-refused',
  message: 'The device refuses out-of-order queues, so in-order queues stood in for them.',
};

/**
 * Prepares the plan, on in-order queues where the device refuses the other kind. That is safe, as
 * in order is one of the ways in which an out-of-order queue may run. Its capture tells of both.
 */
export function prepareAsGranted(session: Session, plan: Plan): PreparedPlan {
  try {
    return session.prepare(plan);
  } catch (error) {
    const queues = plan.queues.map((queue) =>
      session.devices[queue.device]?.outOfOrder ? queue : { ...queue, outOfOrder: false },
    );
    const refused = queues.some((queue, id) => queue.outOfOrder !== plan.queues[id].outOfOrder);
    if (!refused || plan.asGraph || toFailure(error).kind !== 'unsupported') throw error;
    const prepared = session.prepare({ ...plan, queues });
    return {
      release: () => prepared.release(),
      run: (options) =>
        prepared.run({
          ...options,
          onCapture: (event) => options?.onCapture?.(withRefusal(event, plan)),
        }),
    };
  }
}

function withRefusal(event: CaptureEvent, asked: Plan): CaptureEvent {
  if (event.kind !== 'describe' || !event.queues) return event;
  return {
    ...event,
    queues: event.queues.map((queue) => ({
      ...queue,
      outOfOrderAsked: asked.queues[queue.id].outOfOrder,
    })),
    warnings: [...(event.warnings ?? []), REFUSED],
  };
}
