/** Waits of the host that the program could do without. */
import { bisectRight } from 'd3';
import { countOf } from '../../base/units.ts';
import { CallCode, type CommandRow, NONE, type Trace, TypeCode } from '../../trace/model.ts';
import { describeCalls } from '../call-sites/sites.ts';
import {
  deviceIndexOfQueues,
  doneAt,
  isTransfer,
  sharesHostMemory,
  deviceOfCommand,
  isCudaTrace,
} from '../commands.ts';
import { statesAccesses } from '../hazards/accesses.ts';
import { Examples, type Finder, type Found, type ProcessEvidence } from './evidence.ts';

const LEAST_CALLS = 3;
/** Fewer waits than this are worth a word only if they cost something. */
const MANY_CALLS = 10;
/** A longer gap between two downloads may be the host using the first. */
const LONGEST_STEP_NS = 50_000;

/** Whether the trace was narrowed to a range that leaves out some of the time between two calls. */
function cutsBetween({ meta, hostCalls }: Trace): (earlier: number, later: number) => boolean {
  const starts = meta.part?.spans.map(([start]) => start) ?? [];
  const spanOf = (call: number): number => bisectRight(starts, hostCalls.start[call], 1);
  return (earlier, later) => starts.length > 1 && spanOf(earlier) !== spanOf(later);
}

/** For each of `Trace.traits`, 1 if the host may see what such a command does without asking. */
function seenByHost({ traits, buffers }: Trace): Uint8Array {
  const open = new Set(buffers.filter(({ host, shared }) => host ?? shared).map(({ id }) => id));
  return Uint8Array.from(traits, (entry) => {
    const { reads = [], writes = [] } = entry;
    if (!statesAccesses(entry)) return Number(open.size > 0);
    return Number([...reads, ...writes].some(({ buffer }) => open.has(buffer)));
  });
}

/**
 * A wait is needless where it drains the device, nothing that it waits for touches the host's memory,
 * and its thread goes on to enqueue more for the same device, which a later call waits for.
 */
function needlessWaits({ trace, scope, host }: ProcessEvidence) {
  const { commands, hostCalls, names } = trace;
  const { waits } = host;
  const isSeen = seenByHost(trace);
  const isCut = cutsBetween(trace);
  const deviceOfQueue = deviceIndexOfQueues(trace);
  const awaitedBy = new Map<number, CommandRow>();
  const found: { call: number; last: CommandRow; next: CommandRow }[] = [];
  for (let wait = 0; wait < waits.count; wait++) {
    const [call, last] = [waits.call[wait], waits.last[wait]];
    if (hostCalls.command[call] === NONE && last >= (awaitedBy.get(call) ?? NONE))
      awaitedBy.set(call, last);
  }
  const candidates = new Map<number, { call: number; last: CommandRow }[]>();
  let [lastDone, hostNeedsUntil, covered, isFresh] = [-Infinity, -Infinity, 0, false];
  for (let place = 0; place < scope.calls.length; place++) {
    const call = scope.calls[place];
    const [kind, row, thread] = [
      hostCalls.kind[call],
      hostCalls.command[call],
      hostCalls.thread[call],
    ];
    const last = row === NONE ? awaitedBy.get(call) : undefined;
    if (row !== NONE && commands.queue[row] !== NONE) {
      for (const each of candidates.get(thread) ?? []) {
        const device = deviceOfQueue[commands.queue[each.last]];
        if (device === deviceOfQueue[commands.queue[row]] && !isCut(each.call, call))
          found.push({ ...each, next: row });
      }
      candidates.delete(thread);
      lastDone = Math.max(lastDone, doneAt(commands, row) || lastDone);
      const touchesHost =
        isTransfer(commands.type[row]) ||
        commands.type[row] === TypeCode.other ||
        isSeen[commands.traits[row]];
      if (kind === CallCode['blocking-enqueue']) covered = found.length;
      else if (touchesHost)
        hostNeedsUntil = Math.max(hostNeedsUntil, doneAt(commands, row) || Infinity);
      isFresh = kind !== CallCode['blocking-enqueue'];
    } else if (last !== undefined) {
      covered = found.length;
      const drains = hostCalls.end[call] >= lastDone;
      // Polls and callbacks are listed as waits, and hold nothing up.
      const blocks =
        kind === CallCode.finish || /wait|synchronize/i.test(names[hostCalls.name[call]]);
      if (
        isFresh &&
        drains &&
        blocks &&
        hostNeedsUntil === -Infinity &&
        commands.queue[last] !== NONE
      )
        candidates.set(thread, [...(candidates.get(thread) ?? []), { call, last }]);
      if (
        hostNeedsUntil !== -Infinity &&
        (hostNeedsUntil <= doneAt(commands, last) ||
          (drains && kind === CallCode.finish && trace.queues.length === 1))
      )
        hostNeedsUntil = -Infinity;
      if (drains) isFresh = false;
    } else if (
      kind === CallCode.untimed ||
      kind === CallCode['all-ranks'] ||
      kind === CallCode['other-ranks']
    )
      // The wait was for the sake of whoever comes next.
      candidates.clear();
    if (
      kind === CallCode['blocking-enqueue'] &&
      row !== NONE &&
      hostNeedsUntil <= doneAt(commands, row)
    )
      hostNeedsUntil = -Infinity;
  }
  return found.slice(0, covered);
}

function findNeedlessWaits(evidence: ProcessEvidence): Found[] {
  const { trace } = evidence;
  const { commands, hostCalls, queues } = trace;
  if (evidence.host.waits.count <= LEAST_CALLS) return [];
  const found = needlessWaits(evidence);
  if (found.length < LEAST_CALLS) return [];
  const examples = new Examples();
  for (const { last, next } of found)
    examples.add(next, commands.start[next] - doneAt(commands, last) || 0);
  const calls = found.map(({ call }) => call);
  const needsEvent = found.some(
    ({ last, next }) =>
      commands.queue[last] !== commands.queue[next] || queues[commands.queue[next]].outOfOrder,
  );
  return [
    {
      code: 'needless-synchronisation',
      severity: 'advice',
      title: 'The host waits for results that it does not read',
      evidence: `${countOf(calls.length, 'wait')} emptied the device, although no data went to or from the host and more commands followed: ${describeCalls(trace, calls)}.`,
      nextStep: `${needsEvent ? 'Put the commands on one in-order queue, or pass the earlier one’s event to the next, and remove the wait' : 'Remove the wait, since the queue keeps its commands in order'}. Keep it where it serves a timer or another library${isCudaTrace(trace) ? ', or where a kernel works on the host’s memory in place' : ''}.`,
      rows: examples.rows,
      stack: hostCalls.stack[found.find(({ next }) => next === examples.rows[0])?.call ?? calls[0]],
      remedy: { change: { unblocked: calls }, condition: 'without these waits' },
      leastShare: calls.length < MANY_CALLS ? 0.02 : 0,
    },
  ];
}

export const needlessSynchronisation: Finder = {
  subject: 'needless waits',
  appliesTo: ({ hostCalls: { kind } }) =>
    kind.includes(CallCode.finish) || kind.includes(CallCode.wait),
  needs: ['wait-lists', 'queue-order', 'host-waits', 'every-command'],
  find: findNeedlessWaits,
};

/** An upload need not block, nor a download that the next one follows at once. The host may need any other. */
function findBlockingTransfers({ trace, scope, figures }: ProcessEvidence): Found[] {
  const { commands, hostCalls } = trace;
  const calls: number[] = [];
  const examples = new Examples();
  const pending = new Map<number, number>();
  const isCut = cutsBetween(trace);
  let covered = 0;
  for (let place = 0; place < scope.calls.length; place++) {
    const call = scope.calls[place];
    const [kind, row, thread] = [
      hostCalls.kind[call],
      hostCalls.command[call],
      hostCalls.thread[call],
    ];
    const blocks = kind === CallCode['blocking-enqueue'];
    if (row !== NONE) {
      const earlier = pending.get(thread);
      if (earlier !== undefined) {
        const isUpload = commands.type[hostCalls.command[earlier]] === TypeCode.write;
        const followsAtOnce = hostCalls.start[call] - hostCalls.end[earlier] < LONGEST_STEP_NS;
        const needNotBlock =
          isUpload || (blocks && followsAtOnce && commands.type[row] === TypeCode.read);
        if (needNotBlock && !isCut(earlier, call)) calls.push(earlier);
        pending.delete(thread);
      }
      const type = commands.type[row];
      if (blocks && (type === TypeCode.write || type === TypeCode.read)) pending.set(thread, call);
    }
    if (blocks || kind === CallCode.finish || kind === CallCode.wait) covered = calls.length;
  }
  calls.length = covered;
  if (calls.length <= LEAST_CALLS) return [];
  for (const call of calls)
    examples.add(hostCalls.command[call], hostCalls.end[call] - hostCalls.start[call]);
  const isInPlace = sharesHostMemory(deviceOfCommand(trace, examples.rows[0]));
  const isInLoop = figures.iterations !== null && calls.length >= figures.iterations.count - 1;
  return [
    {
      code: 'blocking-transfers',
      severity: 'advice',
      title: 'Transfers block the host, which has more to enqueue',
      evidence: `${countOf(calls.length, 'transfer')} did not return until done, and then the host went on to the next command: ${describeCalls(trace, calls)}.`,
      nextStep: `${isCudaTrace(trace) ? 'Use cudaMemcpyAsync' : 'Pass CL_FALSE'}${isInPlace ? '' : ', from pinned memory'}, and leave that memory alone until a later wait.${isInLoop ? ' To overlap transfers with kernels too, find the best ordering of a few iterations.' : ''}`,
      rows: examples.rows,
      remedy: { change: { unblocked: calls }, condition: 'if these calls did not block' },
      leastShare: isInLoop && examples.totalNs > scope.activeNs * 0.1 ? 0 : 0.02,
    },
  ];
}

export const blockingCalls: Finder = {
  subject: 'blocking transfers',
  appliesTo: ({ hostCalls }) => hostCalls.kind.includes(CallCode['blocking-enqueue']),
  needs: ['host-waits', 'every-command'],
  find: findBlockingTransfers,
};
