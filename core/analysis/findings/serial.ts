/** Commands that could have run side by side, and did not. */
import { countOf } from '../../base/units.ts';
import {
  type BufferAccess,
  type CommandRow,
  type CommandTraits,
  isSynchronisation,
  NONE,
  type Trace,
  TypeCode,
} from '../../trace/model.ts';
import type { Fact } from '../blind-spots.ts';
import {
  deviceIndexOfQueues,
  doneAt,
  NEGLIGIBLE_OVERLAP,
  queueName,
  sharesHostMemory,
  isCudaTrace,
} from '../commands.ts';
import { deviceShares } from '../floor.ts';
import type { Remedy } from '../replay/change.ts';
import { Coverage } from '../spans.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

const MIN_SHARE = 0.05;
const MOST_PAIRS_COMPARED = 4096;

/** A command is known to have been ready only with all of these. */
export const READINESS: Fact[] = [
  'device-times',
  'enqueue-times',
  'wait-lists',
  'queue-order',
  'every-command',
];

function meet(some: BufferAccess[] = [], others: BufferAccess[] = []): boolean {
  return (
    some.length * others.length > MOST_PAIRS_COMPARED ||
    some.some((a) =>
      others.some(
        (b) =>
          a.buffer === b.buffer && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes,
      ),
    )
  );
}

function shareData(a: CommandTraits, b: CommandTraits): boolean {
  return meet(a.writes, b.writes) || meet(a.writes, b.reads) || meet(a.reads, b.writes);
}

/** Tells whether one command leaves another, on the same device, anything to gain beside it. */
function roomCheck(trace: Trace): (running: CommandRow, ready: CommandRow) => boolean {
  const { commands, traits, devices } = trace;
  const shareOf = deviceShares(trace);
  const inHostMemory = Array.from(deviceIndexOfQueues(trace), (at) =>
    sharesHostMemory(devices[at]),
  );
  return (running, ready) => {
    const [first, second] = [commands.type[running], commands.type[ready]];
    if (first !== TypeCode.kernel) {
      // Transfers in one direction share one link.
      if (first === second) return false;
    } else if (second === TypeCode.kernel || inHostMemory[commands.queue[ready]]) {
      if (shareOf(running) >= 1) return false;
    }
    return !shareData(traits[commands.traits[running]], traits[commands.traits[ready]]);
  };
}

/**
 * Claims the time for which the next to start lay ready while another ran, in lanes where nothing
 * ever overlapped. `laneOfQueue` gives NONE for a queue to leave out.
 */
function claimMissedOverlap(
  { trace, scope, starts, claim }: ProcessEvidence,
  laneOfQueue: number[],
  counts: (running: CommandRow, ready: CommandRow) => boolean,
): boolean {
  const { commands } = trace;
  const { byStart } = scope;
  if (!laneOfQueue.some((lane) => lane !== NONE)) return false;
  const hasRoom = roomCheck(trace);
  const previous = new Int32Array(trace.queues.length + trace.devices.length).fill(NONE);
  for (let place = 0; place < byStart.length; place++) {
    const row = byStart[place];
    const lane = commands.queue[row] === NONE ? NONE : laneOfQueue[commands.queue[row]];
    if (lane === NONE || isSynchronisation(commands.type[row])) continue;
    const ahead = previous[lane];
    previous[lane] = row;
    if (ahead === NONE || Number.isNaN(scope.queuedAt[row]) || starts.followsUnseen[row]) continue;
    const from = Math.max(starts.readyAt[row], commands.start[ahead]);
    const to = Math.min(doneAt(commands, ahead), commands.start[row]);
    if (to > from && counts(ahead, row) && hasRoom(ahead, row)) claim.take(row, from, to);
  }
  return claim.totalNs >= scope.activeNs * MIN_SHARE;
}

function isSerial(busyNs: number, overlapNs: number): boolean {
  return overlapNs <= busyNs * NEGLIGIBLE_OVERLAP;
}

/** For each queue its device, if the process's commands never overlap there. */
function serialDevices({ trace, scope }: ProcessEvidence): number[] {
  const { commands } = trace;
  const { byStart } = scope;
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const covers = trace.devices.map(() => new Coverage());
  for (let place = 0; place < byStart.length; place++) {
    const row = byStart[place];
    const device = commands.queue[row] === NONE ? NONE : deviceOfQueue[commands.queue[row]];
    if (device === NONE || isSynchronisation(commands.type[row])) continue;
    covers[device].add(commands.start[row], doneAt(commands, row));
    if (covers.length === 1 && !isSerial(scope.activeNs, covers[0].twiceNs)) return [];
  }
  return Array.from(deviceOfQueue, (device) =>
    device !== NONE && isSerial(covers[device].onceNs, covers[device].twiceNs) ? device : NONE,
  );
}

function missed({ claim, timeAndShare }: ProcessEvidence): string {
  return `${countOf(claim.count, 'command')} lay ready while another ran, for ${timeAndShare(claim.totalNs)}`;
}

/** No ordering beats the floor, so only the device's time above it is to be had. */
export function sideBySide({
  figures: { floorNs },
  scope,
  claim,
}: ProcessEvidence): Remedy | undefined {
  if (floorNs === null) return undefined;
  const atMostNs = Math.min(claim.totalNs, scope.working.totalNs - floorNs);
  return {
    change: { sideBySide: true },
    condition: 'if commands that are ready ran side by side',
    atMostNs,
  };
}

function findOnOneQueue(evidence: ProcessEvidence): Found[] {
  const { trace, figures, claim } = evidence;
  const lanes = figures.queues.map(({ busyNs, overlapNs }, queue) =>
    trace.queues[queue].outOfOrder && busyNs > 0 && isSerial(busyNs, overlapNs) ? queue : NONE,
  );
  if (!claimMissedOverlap(evidence, lanes, () => true)) return [];
  return [
    {
      code: 'out-of-order-serial',
      severity: 'advice',
      title: 'Out-of-order was accepted, but commands ran one at a time',
      evidence: `The driver granted out-of-order execution on ${queueName(trace, trace.commands.queue[claim.rows[0]])}, yet ${missed(evidence)}.`,
      nextStep:
        'Try several in-order queues with pinned memory (by-stage+pinned): some drivers overlap only across queues.',
      rows: claim.rows,
      remedy: sideBySide(evidence),
    },
  ];
}

function findAcrossQueues(evidence: ProcessEvidence): Found[] {
  const { trace, claim } = evidence;
  const { queue } = trace.commands;
  const apart = (a: CommandRow, b: CommandRow): boolean => queue[a] !== queue[b];
  if (!claimMissedOverlap(evidence, serialDevices(evidence), apart)) return [];
  return [
    {
      code: 'queues-serial',
      severity: 'advice',
      title: 'Commands on several queues ran one at a time',
      evidence: `The queues of one device never overlapped, yet ${missed(evidence)}.`,
      nextStep: `${isCudaTrace(trace) ? 'Keep work off the default stream, which takes turns with the others' : 'Call clFlush on each queue before waiting for any, since a driver may hold a queue back until then'}. Transfers may need pinned memory to overlap. If nothing helps, merge small kernels into one launch.`,
      rows: claim.rows,
      remedy: sideBySide(evidence),
    },
  ];
}

export const serialOutOfOrder: Finder = {
  subject: 'serial out-of-order queues',
  appliesTo: ({ queues }) => queues.some(({ outOfOrder }) => outOfOrder),
  needs: READINESS,
  find: findOnOneQueue,
};

export const serialQueues: Finder = {
  subject: 'missed overlap between queues',
  appliesTo: ({ queues }) => queues.length > 1,
  needs: READINESS,
  find: findAcrossQueues,
};
