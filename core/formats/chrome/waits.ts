/** Turns a tool's records of synchronisation into wait lists. */

import { CLOCK_SLACK_NS, StreamOrder, type StreamSync } from '../../trace/stream-order.ts';

/** `unstated`: the file says that the host waited, and not for what. */
export type Sync = StreamSync | { kind: 'unstated' };

export interface PlacedCommand {
  id: number;
  slice: number;
  queue: number;
  call?: number;
  /** Where the file does not tell, the latest that it can have been. */
  enqueuedAt: number;
  waitsFor?: PlacedCommand[];
}

export interface WaitingCall {
  slice: number;
  sync?: Sync;
  waitsFor?: PlacedCommand[];
}

interface Times {
  start: Float64Array;
  end: Float64Array;
}

/** Of the commands enqueued before a call, the last to end while it lasted. */
function lastEndedWithin(
  byEnd: PlacedCommand[],
  { start, end }: Times,
  call: number,
): PlacedCommand[] {
  let [low, high] = [0, byEnd.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (end[byEnd[middle].slice] <= end[call]) low = middle + 1;
    else high = middle;
  }
  for (let at = low - 1; at >= 0 && end[byEnd[at].slice] >= start[call]; at--)
    if (byEnd[at].enqueuedAt <= start[call]) return [byEnd[at]];
  return [];
}

/**
 * Fills in `waitsFor` for one process, whose commands come in the order of enqueueing. A wait that
 * the measured times contradict is left out.
 */
export function resolveWaits(commands: PlacedCommand[], calls: WaitingCall[], times: Times): void {
  const { start, end } = times;
  const byEnd = commands
    .filter(({ slice }) => !Number.isNaN(end[slice]))
    .sort((a, b) => end[a.slice] - end[b.slice]);
  const order = new StreamOrder<PlacedCommand>();
  const endedBy = (awaited: Iterable<PlacedCommand>, time: number): PlacedCommand[] =>
    [...awaited].filter(({ slice }) => end[slice] <= time + CLOCK_SLACK_NS);

  function enqueue(command: PlacedCommand): void {
    const awaited = order.enqueue(command);
    if (awaited) command.waitsFor = endedBy(awaited, start[command.slice]);
  }

  const apply = (sync: Sync, call: number): PlacedCommand[] =>
    sync.kind === 'unstated' ? lastEndedWithin(byEnd, times, call) : order.apply(sync);

  // Old files count whole microseconds. At a tie, the order of the slices is that of the calls.
  const isBefore = ({ call, enqueuedAt }: PlacedCommand, slice: number): boolean =>
    enqueuedAt < start[slice] || (enqueuedAt === start[slice] && (call ?? -1) < slice);
  let next = 0;
  for (const call of calls.toSorted((a, b) => start[a.slice] - start[b.slice])) {
    if (!call.sync) continue;
    while (next < commands.length && isBefore(commands[next], call.slice))
      enqueue(commands[next++]);
    call.waitsFor = endedBy(apply(call.sync, call.slice), end[call.slice]);
  }
  commands.slice(next).forEach(enqueue);
}
