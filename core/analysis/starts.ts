import { sharedColumn } from '../trace/columns.ts';
import { NONE, type Trace, TypeCode } from '../trace/model.ts';
import { doneAt, inOrderFlags, waitsForWholeQueue } from './commands.ts';
import type { HostActivity } from './host-waits.ts';
import { type Analysis, START_REASONS } from './model.ts';

const [DEPENDENCY, QUEUE_ORDER, BARRIER, USER_EVENT, LATE_HOST, DRIVER] = (
  ['dependency', 'queue-order', 'barrier', 'user-event', 'late-host', 'driver'] as const
).map((reason) => START_REASONS.indexOf(reason));

/** Handing a ready command to a device takes some tens of microseconds on every driver. */
const USUAL_LATENCY_NS = 50_000;

export type Starts = Analysis['starts'] & {
  /** For each row, when it had been enqueued and all before it had ended; -Infinity if unknown. */
  readyAt: Float64Array;
};

/**
 * Of all that must come before a command, the last to happen is why it started when it did, unless
 * it then lay ready for long. A command without times, as a barrier is on some drivers, counts as
 * ending with what it waited for.
 */
export function findStarts(trace: Trace, host: HostActivity, traceStartNs: number): Starts {
  const { commands, queues } = trace;
  const { count, waitsFor } = commands;
  const reason = sharedColumn(Uint8Array, count);
  const cause = sharedColumn(Int32Array, count);
  const readyAt = new Float64Array(count).fill(-Infinity);
  const previous = new Int32Array(queues.length).fill(NONE);
  const lastBarrier = new Int32Array(queues.length).fill(NONE);
  const lastToEnd = new Int32Array(queues.length).fill(NONE);
  const inOrder = inOrderFlags(trace);
  const returns = host.waits.inOrderOfReturn();
  let nextReturn = 0;
  let nextRepeat = 0;
  let awaitedByHost = NONE;
  let lastOfAll = NONE;

  function endOf(row: number): number {
    if (row === NONE) return -Infinity;
    const done = doneAt(commands, row);
    return Number.isNaN(done) ? readyAt[row] : done;
  }

  for (let row = 0; row < count; row++) {
    if (row === host.repeatStarts[nextRepeat]) {
      nextRepeat++;
      awaitedByHost = lastOfAll;
    }
    for (; nextReturn < returns.length; nextReturn++) {
      const wait = returns[nextReturn];
      const awaited = host.waits.last[wait];
      if (host.waits.returnedAt[wait] > host.enqueuedAt[row] || awaited >= row) break;
      if (endOf(awaited) >= endOf(awaitedByHost)) awaitedByHost = awaited;
    }

    const queue = commands.queue[row];
    let before = NONE;
    let why = QUEUE_ORDER;
    if (queue !== NONE) {
      if (inOrder[queue]) before = previous[queue];
      else if (waitsForWholeQueue(commands, row)) before = lastToEnd[queue];
      else before = lastBarrier[queue];
      if (before !== NONE && before === lastBarrier[queue]) why = BARRIER;
    }
    let freeAt = endOf(before);
    for (let at = waitsFor.starts[row]; at < waitsFor.starts[row + 1]; at++) {
      const awaited = waitsFor.values[at];
      const end = endOf(awaited);
      if (end < freeAt) continue;
      before = awaited;
      freeAt = end;
      why = commands.type[awaited] === TypeCode.user ? USER_EVENT : DEPENDENCY;
    }

    const queued = commands.queued[row];
    let heldNs = freeAt - (Number.isNaN(queued) ? traceStartNs : queued);
    if (queued > freeAt || before === NONE) {
      why = LATE_HOST;
      if (endOf(awaitedByHost) > freeAt) {
        before = awaitedByHost;
        freeAt = endOf(before);
      }
      heldNs = queued - Math.max(freeAt, traceStartNs);
    }
    const ready = queued > freeAt ? queued : freeAt;
    readyAt[row] = ready;
    cause[row] = before;

    const delayNs = commands.start[row] - ready;
    if (commands.type[row] === TypeCode.user) reason[row] = LATE_HOST;
    else if (Number.isFinite(delayNs)) {
      const beforeNs = why === LATE_HOST ? heldNs : freeAt - commands.start[before];
      const layReady = delayNs > heldNs || (delayNs > USUAL_LATENCY_NS && delayNs > beforeNs / 10);
      reason[row] = layReady ? DRIVER : why;
    }

    const end = endOf(row);
    if (end >= endOf(lastOfAll)) lastOfAll = row;
    if (queue === NONE) continue;
    previous[queue] = row;
    if (commands.type[row] === TypeCode.barrier) lastBarrier[queue] = row;
    if (end >= endOf(lastToEnd[queue])) lastToEnd[queue] = row;
  }
  return { reason, cause, readyAt };
}
