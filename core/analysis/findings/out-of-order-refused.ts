import { countOf } from '../../base/units.ts';
import { queueLabel } from '../commands.ts';
import type { Finding } from '../model.ts';
import { type Finder, MAX_EXAMPLES, type TraceEvidence } from './evidence.ts';

function find({ trace }: TraceEvidence): Finding[] {
  const refused = trace.queues.flatMap(({ outOfOrder, outOfOrderAsked }, queue) =>
    outOfOrderAsked && !outOfOrder ? [queue] : [],
  );
  if (refused.length === 0) return [];
  const which =
    refused.length === 1 ? queueLabel(trace, refused[0]) : countOf(refused.length, 'queue');
  return [
    {
      code: 'out-of-order-refused',
      severity: 'note',
      title: 'Out-of-order was refused',
      evidence: `Out-of-order execution was asked for on ${which}, and the driver did not grant it, so commands there ran in order.`,
      nextStep: 'Use several in-order queues to let independent commands overlap.',
      rows: refused
        .slice(0, MAX_EXAMPLES)
        .map((queue) => trace.commands.queue.indexOf(queue))
        .filter((row) => row >= 0),
    },
  ];
}

export const refusedOutOfOrder: Finder<TraceEvidence> = {
  subject: 'refused queues',
  needs: [],
  find,
};
