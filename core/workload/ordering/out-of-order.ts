import { issueWithWaitLists, oneQueue } from './issue.ts';
import type { Ordering } from './ordering.ts';

export const outOfOrder: Ordering = {
  name: 'out-of-order',
  summary: 'One out-of-order queue, with a wait list on each command',
  schedule: (workload, { breadth }) => issueWithWaitLists(workload, breadth, oneQueue(true)),
};
