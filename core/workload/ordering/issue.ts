import type { PlanCommand, PlanQueue } from '../plan/model.ts';
import { NONE } from '../../trace/model.ts';
import { dependenciesOf } from './dependencies.ts';
import { byLevel, GraphBuilder } from './graph.ts';
import type { Orderable, Schedule } from './ordering.ts';
import { NO_WAITS, ScheduleBuilder } from './schedule-builder.ts';

/** The steps' indices in the order in which the host enqueues them. */
function issueOrder(workload: Orderable, breadth: boolean): Iterable<number> {
  return breadth ? byLevel(dependenciesOf(workload).level) : workload.steps.keys();
}

/** Enqueues each step on its device's one in-order queue, with no wait lists. */
export function issueInTurn(
  workload: Orderable,
  breadth: boolean,
  then?: PlanCommand['then'],
): Schedule {
  const schedule = new ScheduleBuilder(workload.steps.length);
  for (const step of issueOrder(workload, breadth)) {
    const { operation, device } = workload.steps[step];
    schedule.commandOf[step] =
      operation.type === 'user'
        ? schedule.add(operation, NONE, NO_WAITS)
        : schedule.add(operation, schedule.queue(device, 0, { outOfOrder: false }), NO_WAITS, then);
  }
  return schedule;
}

export interface QueueChoice {
  /** Which of its device's queues a step goes to. */
  slotOf(step: number): number;
  kindOf(slot: number): Omit<PlanQueue, 'device'>;
}

export function oneQueue(outOfOrder: boolean): QueueChoice {
  return { slotOf: () => 0, kindOf: () => ({ outOfOrder }) };
}

/** Enqueues each step with the shortest wait list that keeps what its queue's order does not. */
export function issueWithWaitLists(
  workload: Orderable,
  breadth: boolean,
  choice: QueueChoice,
): Schedule {
  const { starts, values } = dependenciesOf(workload).predecessors;
  const schedule = new ScheduleBuilder(workload.steps.length);
  const graph = new GraphBuilder(workload.steps.length);
  const { commandOf } = schedule;
  const latestInOrder: number[] = [];

  for (const step of issueOrder(workload, breadth)) {
    const { operation, device } = workload.steps[step];
    const slot = choice.slotOf(step);
    const queue =
      operation.type === 'user' ? NONE : schedule.queue(device, slot, choice.kindOf(slot));
    const inOrder = queue !== NONE && !schedule.queues[queue].outOfOrder;
    const previous = inOrder ? (latestInOrder[queue] ?? NONE) : NONE;

    const earlier = previous === NONE ? [] : [previous];
    for (let at = starts[step]; at < starts[step + 1]; at++) {
      const command = commandOf[values[at]];
      if (!inOrder || schedule.commands[command].queue !== queue) earlier.push(command);
    }
    const waitsFor = graph.add(earlier).filter((command) => command !== previous);
    commandOf[step] = schedule.add(operation, queue, waitsFor);
    if (inOrder) latestInOrder[queue] = commandOf[step];
  }
  return schedule;
}
