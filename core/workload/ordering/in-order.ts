import { issueInTurn, issueWithWaitLists, oneQueue } from './issue.ts';
import type { Ordering } from './ordering.ts';

export const inOrder: Ordering = {
  name: 'in-order',
  summary: 'One in-order queue',
  schedule: (workload, { breadth }) =>
    workload.steps.every(({ device }) => device === 0)
      ? issueInTurn(workload, breadth)
      : issueWithWaitLists(workload, breadth, oneQueue(false)),
};
