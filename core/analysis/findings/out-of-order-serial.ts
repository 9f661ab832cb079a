import { countOf, formatDuration } from '../../base/units.ts';
import { isSynchronisation, NONE } from '../../trace/model.ts';
import { deviceIndexOfQueues, doneAt, queueLabel } from '../commands.ts';
import { Examples, type Finder } from './evidence.ts';

/** Stamps of neighbours can cross by a tick, which is no real overlap. */
const NEGLIGIBLE_OVERLAP = 0.01;

export const findSerialOutOfOrder: Finder = ({ trace, figures, byStart, readyAt }) => {
  const { commands, queues, devices } = trace;
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const serial = figures.queues.map(
    ({ overlapNs, busyNs }, queue) =>
      queues[queue].outOfOrder &&
      overlapNs <= busyNs * NEGLIGIBLE_OVERLAP &&
      devices[deviceOfQueue[queue]]?.timing !== 'host',
  );
  if (!serial.includes(true)) return [];

  const held = new Examples();
  const previous = new Int32Array(queues.length).fill(NONE);
  for (let i = 0; i < byStart.length; i++) {
    const row = byStart[i];
    const queue = commands.queue[row];
    if (queue === NONE || !serial[queue] || isSynchronisation(commands.type[row])) continue;
    const ahead = previous[queue];
    previous[queue] = row;
    if (ahead === NONE) continue;
    const missedNs = doneAt(commands, ahead) - Math.max(readyAt[row], commands.start[ahead]);
    if (missedNs > 0) held.add(row, missedNs);
  }
  if (held.count === 0) return [];
  return [
    {
      code: 'out-of-order-serial',
      severity: 'advice',
      title: 'Out-of-order was accepted, but commands ran one at a time',
      evidence: `The driver granted out-of-order execution on ${queueLabel(trace, commands.queue[held.rows[0]])}, yet ${countOf(held.count, 'command')} lay ready while another ran, for ${formatDuration(held.totalNs)} in all.`,
      nextStep:
        'Try several in-order queues with pinned memory (by-stage+pinned): some drivers overlap only across queues. Kernels that each fill the device gain nothing either way.',
      rows: held.rows,
    },
  ];
};
