import { type CommandRow, NONE, StatusCode, type Trace, TypeCode } from '../../trace/model.ts';
import { waitsForWholeQueue } from '../commands.ts';
import type { HostActivity } from '../host-waits.ts';

/** For each row, the earliest time at which the host knew it finished, directly or by implication. */
function timesKnownFinished({ commands, queues }: Trace, { waits }: HostActivity): Float64Array {
  const known = new Float64Array(commands.count).fill(Infinity);
  const finishes = new Float64Array(commands.count).fill(Infinity);
  for (let wait = 0; wait < waits.count; wait++) {
    const row = waits.guaranteed[wait];
    const times = waits.wholeQueue[wait] ? finishes : known;
    if (row !== NONE) times[row] = Math.min(times[row], waits.returnedAt[wait]);
  }
  const wholeQueueKnown = new Float64Array(queues.length).fill(Infinity);
  const anyLaterKnown = new Float64Array(queues.length).fill(Infinity);
  const { starts, values } = commands.waitsFor;
  for (let row = commands.count - 1; row >= 0; row--) {
    const queue = commands.queue[row];
    let time = known[row];
    if (queue !== NONE) {
      wholeQueueKnown[queue] = Math.min(wholeQueueKnown[queue], finishes[row]);
      time = Math.min(time, wholeQueueKnown[queue]);
      if (commands.type[row] === TypeCode.barrier) time = Math.min(time, anyLaterKnown[queue]);
      anyLaterKnown[queue] = Math.min(anyLaterKnown[queue], time);
      if (!queues[queue].outOfOrder || waitsForWholeQueue(commands, row))
        wholeQueueKnown[queue] = time;
    }
    known[row] = time;
    for (let at = starts[row]; at < starts[row + 1]; at++)
      if (time < known[values[at]]) known[values[at]] = time;
  }
  return known;
}

/** For each row, when the host let it go: by enqueueing it, or by setting a user event before it. */
function timesReleased({ commands, queues }: Trace, { enqueuedAt }: HostActivity): Float64Array {
  if (!commands.type.includes(TypeCode.user)) return enqueuedAt;
  const released = enqueuedAt.slice();
  for (let row = 0; row < commands.count; row++) {
    if (commands.type[row] !== TypeCode.user) continue;
    if (commands.status[row] === StatusCode.unfinished) released[row] = Number.MAX_VALUE;
    else if (commands.end[row] > released[row]) released[row] = commands.end[row];
  }
  const wholeQueue = new Float64Array(queues.length).fill(-Infinity);
  const lastBarrier = new Float64Array(queues.length).fill(-Infinity);
  const { starts, values } = commands.waitsFor;
  for (let row = 0; row < commands.count; row++) {
    const queue = commands.queue[row];
    if (queue === NONE) continue;
    const followsAll = !queues[queue].outOfOrder || waitsForWholeQueue(commands, row);
    let time = Math.max(released[row], (followsAll ? wholeQueue : lastBarrier)[queue]);
    for (let at = starts[row]; at < starts[row + 1]; at++)
      time = Math.max(time, released[values[at]]);
    released[row] = time;
    wholeQueue[queue] = Math.max(wholeQueue[queue], time);
    if (commands.type[row] === TypeCode.barrier) lastBarrier[queue] = time;
  }
  return released;
}

/**
 * Whether the host knew one command finished before it let another go. A trace cannot show a
 * program's locks, so what one thread has learnt counts for all threads.
 */
export function hostOrder(
  trace: Trace,
  host: HostActivity,
): (earlier: CommandRow, later: CommandRow) => boolean {
  if (host.waits.count === 0) return () => false;
  const known = timesKnownFinished(trace, host);
  const released = timesReleased(trace, host);
  return (earlier, later) => known[earlier] <= released[later];
}
