import type { Operation } from '../plan/model.ts';
import { listAt, NONE } from '../../trace/model.ts';
import { dependenciesOf } from './dependencies.ts';
import { byLevel } from './graph.ts';
import type { Ordering } from './ordering.ts';
import { NO_WAITS, ScheduleBuilder } from './schedule-builder.ts';

const BARRIER: Operation = { type: 'barrier', name: 'barrier' };

export const barriers: Ordering = {
  name: 'barriers',
  summary: 'One out-of-order queue, with a barrier between levels of independent commands',
  schedule(workload) {
    const { predecessors, level } = dependenciesOf(workload);
    const schedule = new ScheduleBuilder(workload.steps.length);
    const { commandOf } = schedule;
    /** For each queue, the level of its commands that no barrier has closed yet. */
    const openLevel = new Map<number, number>();

    for (const step of byLevel(level)) {
      const { operation, device } = workload.steps[step];
      if (operation.type === 'user') {
        commandOf[step] = schedule.add(operation, NONE, NO_WAITS);
        continue;
      }
      const queue = schedule.queue(device, 0, { outOfOrder: true });
      // A barrier holds only its own queue, so another device's commands need a wait list.
      const waitsFor = Array.from(listAt(predecessors, step), (other) => commandOf[other]).filter(
        (command) => schedule.commands[command].queue !== queue,
      );
      const isBarrierItself = operation.type === 'barrier' && waitsFor.length === 0;
      if (!isBarrierItself && (openLevel.get(queue) ?? Infinity) < level[step]) {
        schedule.add(BARRIER, queue, NO_WAITS);
      }
      commandOf[step] = schedule.add(operation, queue, waitsFor);
      if (isBarrierItself) openLevel.delete(queue);
      else openLevel.set(queue, level[step]);
    }
    return schedule;
  },
};
