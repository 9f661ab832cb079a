import type { Api } from '../../workload/device/model.ts';
import { planFor } from '../../workload/ordering/index.ts';
import type { Orderable } from '../../workload/ordering/ordering.ts';
import type { Plan } from '../../workload/plan/model.ts';
import type { Workload } from '../../workload/plan/workload.ts';

function samePlan(a: Plan, b: Plan): boolean {
  const modes = ({ queues }: Plan) => queues.map(({ outOfOrder }) => outOfOrder).join();
  return (
    a.hostMemory === b.hostMemory &&
    a.asGraph === b.asGraph &&
    modes(a) === modes(b) &&
    JSON.stringify(a.hostActions) === JSON.stringify(b.hostActions) &&
    a.commands.length === b.commands.length &&
    a.commands.every((command, index) => {
      const other = b.commands[index];
      return (
        command.operation === other.operation &&
        command.queue === other.queue &&
        command.then === other.then &&
        command.waitsFor.join() === other.waitsFor.join()
      );
    })
  );
}

/** CUDA has no out-of-order stream, and a graph takes its place. */
function onStreams(names: string[]): string[] {
  return names
    .filter((name) => !/^barriers|^out-of-order.*breadth/.test(name))
    .map((name) => name.replace('out-of-order', 'graph'));
}

/**
 * What "find the best ordering" tries, `in-order` first, or for a recorded range `as-written`. Each further candidate widens every
 * interval, so those that come to the same plan as an earlier one are left out.
 */
export function candidatePlans(
  workload: Orderable & Pick<Workload, 'ordering' | 'recorded'>,
  api: Api = 'opencl',
): Plan[] {
  const pinned = new Set(
    workload.memories.flatMap((each) =>
      each.kind === 'buffer' && each.host === 'pinned' ? each.name : [],
    ),
  );
  const transfers = workload.steps.some(
    ({ operation }) =>
      (operation.type === 'write' || operation.type === 'read') &&
      !pinned.has(operation.host?.memory ?? ''),
  );
  const overlapping = ['out-of-order', 'barriers', 'by-stage', 'queues:2', 'queues:3', 'queues:8'];
  const names = transfers
    ? [
        'in-order',
        'out-of-order',
        'queues:3',
        ...['in-order', ...overlapping].map((name) => `${name}+pinned`),
        'out-of-order+pinned+breadth',
        'queues:3+pinned+breadth',
      ]
    : ['in-order', ...overlapping, 'queues:32', 'out-of-order+breadth', 'queues:8+breadth'];
  if (workload.recorded)
    names.unshift('as-written', ...(transfers ? ['as-written+pinned', 'by-stage'] : []));
  if (workload.hostActions || workload.steps.some(({ placement }) => placement !== undefined))
    names.push('as-written');
  names.push(workload.ordering);

  const plans: Plan[] = [];
  for (const name of api === 'cuda' ? onStreams(names) : names) {
    const plan = planFor(workload, name);
    if (!plans.some((earlier) => samePlan(earlier, plan))) plans.push(plan);
  }
  return plans;
}
