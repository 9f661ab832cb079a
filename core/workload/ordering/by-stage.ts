import type { Operation } from '../plan/model.ts';
import { issueWithWaitLists } from './issue.ts';
import type { Ordering } from './ordering.ts';

const STAGES = ['upload', 'compute', 'download'] as const;

function stageOf(operation: Operation): (typeof STAGES)[number] {
  switch (operation.type) {
    case 'write':
      return 'upload';
    case 'read':
      return 'download';
    case 'map':
    case 'unmap':
      return operation.access === 'write' ? 'upload' : 'download';
    default:
      return 'compute';
  }
}

export const byStage: Ordering = {
  name: 'by-stage',
  summary: 'An in-order queue each for uploads, kernels and downloads',
  schedule: (workload, { breadth }) =>
    issueWithWaitLists(workload, breadth, {
      slotOf: (step) => STAGES.indexOf(stageOf(workload.steps[step].operation)),
      kindOf: (slot) => ({ outOfOrder: false, name: STAGES[slot] }),
    }),
};
