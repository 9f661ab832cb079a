import { inputError } from '../../base/errors.ts';
import type { Api } from '../device/model.ts';
import type { Plan } from '../plan/model.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import { suggest } from '../../base/suggest.ts';
import { asGraph } from './as-graph.ts';
import { asWritten } from './as-written.ts';
import { barriers } from './barriers.ts';
import { blocking } from './blocking.ts';
import { byStage } from './by-stage.ts';
import { planHostActions } from './host-actions.ts';
import { inOrder } from './in-order.ts';
import type { Orderable, Ordering, OrderingOptions } from './ordering.ts';
import { outOfOrder } from './out-of-order.ts';
import { queues } from './queues.ts';

export const ORDERINGS: readonly Ordering[] = [
  blocking,
  inOrder,
  outOfOrder,
  barriers,
  queues,
  byStage,
  asWritten,
  asGraph,
];

/** Those that the API can run, and one that has been chosen anyway. */
export function orderingsFor(api: Api | undefined, chosen?: Ordering): Ordering[] {
  const foreign = api === 'cuda' ? [outOfOrder, barriers] : [asGraph];
  return ORDERINGS.filter((each) => each === chosen || !foreign.includes(each));
}

export interface OrderingChoice extends OrderingOptions {
  ordering: Ordering;
  pinned: boolean;
}

const MODIFIERS = ['pinned', 'breadth'];

/** `in-order`, or `queues:N`. */
export function orderingPattern({ name, takesCount }: Ordering): string {
  return takesCount ? `${name}:N` : name;
}

/** Reads a name such as `queues:3+pinned`. */
export function parseOrdering(text: string): OrderingChoice {
  const [head, ...modifiers] = text.split('+').map((part) => part.trim());
  const [name, ...counts] = head.split(':');
  const ordering = ORDERINGS.find((known) => known.name === name);
  if (!ordering || (counts.length > 0 && !ordering.takesCount)) {
    const hint = suggest(head, ORDERINGS.map(orderingPattern));
    throw inputError(`There is no ordering "${head}".`, hint);
  }
  const count = ordering.takesCount ? Number(/^\d+$/.exec(counts.join(':'))?.[0]) : 1;
  if (!(count >= 1 && count <= WORKLOAD_LIMITS.queues)) {
    throw inputError(
      `"${head}" needs a number of queues from 1 to ${WORKLOAD_LIMITS.queues}.`,
      `For example: ${name}:3`,
    );
  }
  const stray = modifiers.find((modifier) => !MODIFIERS.includes(modifier));
  if (stray !== undefined) {
    throw inputError(`An ordering has no option "+${stray}".`, suggest(stray, MODIFIERS));
  }
  return {
    ordering,
    count,
    pinned: modifiers.includes('pinned'),
    breadth: modifiers.includes('breadth'),
  };
}

export function formatOrdering({ ordering, count, pinned, breadth }: OrderingChoice): string {
  const head = ordering.takesCount ? `${ordering.name}:${count}` : ordering.name;
  return head + (pinned ? '+pinned' : '') + (breadth ? '+breadth' : '');
}

export function planFor(workload: Orderable, orderingName: string): Plan {
  const choice = parseOrdering(orderingName);
  const schedule = choice.ordering.schedule(workload, choice);
  const { queues, commands, commandOf: commandOfStep } = schedule;
  const hostMemory = choice.pinned ? 'pinned' : 'pageable';
  const graph = choice.ordering === asGraph && { asGraph: true };
  const plan = {
    ordering: formatOrdering(choice),
    hostMemory,
    queues,
    commands,
    ...graph,
  } as const;
  const { hostActions } = workload;
  if (!hostActions) return plan;
  const isAsWritten = choice.ordering === asWritten;
  return {
    ...plan,
    commandOfStep,
    hostActions: planHostActions(hostActions, schedule, isAsWritten),
  };
}
