import { issueInTurn } from './issue.ts';
import type { Ordering } from './ordering.ts';

export const blocking: Ordering = {
  name: 'blocking',
  summary: 'One in-order queue, and the host waits for each command',
  schedule: (workload, { breadth }) => issueInTurn(workload, breadth, 'finish'),
};
