import { issueWithWaitLists } from './issue.ts';
import type { Ordering } from './ordering.ts';

export const asGraph: Ordering = {
  name: 'graph',
  summary: 'In CUDA: one graph, whose edges are the dependencies, launched in one call',
  schedule: (workload, { breadth }) =>
    issueWithWaitLists(workload, breadth, {
      slotOf: () => 0,
      kindOf: () => ({ outOfOrder: true, name: 'graph' }),
    }),
};
