import { NONE } from '../../trace/model.ts';
import type { Step } from '../plan/workload.ts';
import { byLevel } from './graph.ts';
import type { Orderable, Ordering } from './ordering.ts';
import { NO_WAITS, ScheduleBuilder } from './schedule-builder.ts';

/** A step that names no queue goes to its device's only one, which is in-order unless declared. */
function slotOf({ device, placement }: Step, { queues }: Orderable): number {
  const slot = placement?.queue ?? queues.findIndex((queue) => queue.device === device);
  return slot === NONE ? queues.length : slot;
}

/** Levels that keep all that the file states: wait lists, each queue's order, and finishes. */
function writtenLevels(workload: Orderable): Uint32Array {
  const level = new Uint32Array(workload.steps.length);
  const nextOnQueue = new Map<string, number>();
  let afterFinish = 0;
  let highest = 0;
  const pauses = new Set(workload.hostActions?.map(({ after }) => after));
  workload.steps.forEach((step, index) => {
    if (pauses.has(index)) afterFinish = Math.max(afterFinish, highest);
    const queue = `${step.device} ${slotOf(step, workload)}`;
    level[index] = (step.placement?.waitsFor ?? NO_WAITS).reduce(
      (most, other) => Math.max(most, level[other] + 1),
      Math.max(afterFinish, nextOnQueue.get(queue) ?? 0),
    );
    highest = Math.max(highest, level[index]);
    nextOnQueue.set(queue, level[index] + 1);
    if (step.placement?.then === 'finish') afterFinish = level[index] + 1;
  });
  return level;
}

export const asWritten: Ordering = {
  name: 'as-written',
  summary: 'The queues and wait lists that the workload states, right or wrong',
  schedule(workload, { breadth }) {
    const schedule = new ScheduleBuilder(workload.steps.length);
    const { commandOf } = schedule;
    for (const index of breadth ? byLevel(writtenLevels(workload)) : workload.steps.keys()) {
      const step = workload.steps[index];
      const { operation, device, placement } = step;
      const slot = slotOf(step, workload);
      const kind = workload.queues.at(slot) ?? { outOfOrder: false };
      const queue = operation.type === 'user' ? NONE : schedule.queue(device, slot, kind);
      const waitsFor = placement?.waitsFor.map((other) => commandOf[other]) ?? NO_WAITS;
      commandOf[index] = schedule.add(operation, queue, waitsFor, placement?.then);
    }
    return schedule;
  },
};
