import { listAt, NONE, type RowLists } from '../../trace/model.ts';
import { dependenciesOf } from './dependencies.ts';
import { issueWithWaitLists } from './issue.ts';
import type { Orderable, Ordering } from './ordering.ts';

/** For each step, the first step of its chain. */
type Chains = Uint32Array;

/** Steps that any dependency connects form one chain, so that no queue waits for another. */
function connectedChains(predecessors: RowLists, steps: number): Chains {
  const first = Uint32Array.from({ length: steps }, (_, step) => step);
  function find(step: number): number {
    while (first[step] !== step) step = first[step] = first[first[step]];
    return step;
  }
  for (let step = 0; step < steps; step++) {
    for (const other of listAt(predecessors, step)) {
      const [a, b] = [find(step), find(other)];
      first[Math.max(a, b)] = Math.min(a, b);
    }
  }
  return first.map((_, step) => find(step));
}

/** A step continues the chain of a predecessor that nothing continues yet, or else starts one. */
function branchChains(predecessors: RowLists, steps: number): Chains {
  const first = new Uint32Array(steps);
  const continued = new Uint8Array(steps);
  for (let step = 0; step < steps; step++) {
    const previous = listAt(predecessors, step).findLast((other) => !continued[other]) ?? NONE;
    first[step] = previous === NONE ? step : first[previous];
    if (previous !== NONE) continued[previous] = 1;
  }
  return first;
}

/** Numbers the chains of each device from 0. `most` is the largest number of chains on one. */
function numbered(chains: Chains, { steps }: Orderable): { numbers: Uint32Array; most: number } {
  const numbers = new Uint32Array(steps.length);
  const counts: number[] = [];
  let most = 0;
  steps.forEach(({ operation, device }, step) => {
    if (operation.type === 'user') return;
    counts[device] ??= 0;
    numbers[step] = chains[step] === step ? counts[device]++ : numbers[chains[step]];
    most = Math.max(most, counts[device]);
  });
  return { numbers, most };
}

export const queues: Ordering = {
  name: 'queues',
  summary: 'N in-order queues, with independent chains of commands dealt round-robin',
  takesCount: true,
  schedule(workload, { count, breadth }) {
    const { predecessors } = dependenciesOf(workload);
    const steps = workload.steps.length;
    const connected = numbered(connectedChains(predecessors, steps), workload);
    const { numbers } =
      connected.most >= count ? connected : numbered(branchChains(predecessors, steps), workload);
    return issueWithWaitLists(workload, breadth, {
      slotOf: (step) => numbers[step] % count,
      kindOf: () => ({ outOfOrder: false }),
    });
  },
};
