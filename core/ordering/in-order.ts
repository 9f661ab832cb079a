import { issueWithWaitLists, oneQueue } from './issue.ts';
import type { Ordering } from './ordering.ts';

export const inOrder: Ordering = {
  name: 'in-order',
  summary: 'One in-order queue',
  schedule: (workload, { breadth }) => issueWithWaitLists(workload, breadth, oneQueue(false)),
};
