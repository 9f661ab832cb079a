import { NONE } from '../trace/model.ts';
import { issueOrder } from './issue.ts';
import type { Ordering } from './ordering.ts';
import { NO_WAITS, ScheduleBuilder } from './schedule-builder.ts';

export const blocking: Ordering = {
  name: 'blocking',
  summary: 'One in-order queue, and the host waits for each command',
  schedule(workload, { breadth }) {
    const schedule = new ScheduleBuilder();
    for (const step of issueOrder(workload, breadth)) {
      const { operation, device } = workload.steps[step];
      if (operation.type === 'user') schedule.add(operation, NONE, NO_WAITS);
      else
        schedule.add(
          operation,
          schedule.queue(device, 0, { outOfOrder: false }),
          NO_WAITS,
          'finish',
        );
    }
    return schedule;
  },
};
