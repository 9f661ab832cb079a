import { sharedColumn } from '../trace/columns.ts';
import { type CommandRow, NONE, StatusCode, type Trace, TypeCode } from '../trace/model.ts';
import { mayHaveRunUnseen } from './blind-spots.ts';
import { doneAt, inOrderFlags, overlapNoiseNs, waitsForWholeQueue } from './commands.ts';
import type { HostActivity } from './host-waits.ts';
import { type Analysis, START_REASONS } from './model.ts';
import { dealRows, type Processes } from './processes.ts';
import type { Scope } from './scope.ts';
import { bookWait, emptyAccount, USUAL_LATENCY_NS } from './waits.ts';

const [UNKNOWN, DEPENDENCY, QUEUE_ORDER, BARRIER, USER_EVENT, LATE_HOST, DRIVER, OTHER_COMMANDS] =
  START_REASONS.keys();

/** How far back a cause is sought behind commands that turn out to have run alongside. */
const MOST_PASSED_OVER = 8;

export type Starts = Analysis['starts'] & {
  /** For each row, when it had been enqueued and all before it had ended; -Infinity if unknown. */
  readyAt: Float64Array;
  /** For each row, 1 if a command that has no times may have run just before it. */
  followsUnseen: Uint8Array;
  /** For each row, 1 if it is the first that the host enqueued after waiting for another. */
  followsHostWait: Uint8Array;
};

/**
 * Of all that must come before a command, the last to happen is why it started when it did, unless
 * it then lay ready for long. A command without times, as a barrier is on some drivers, counts as
 * ending with what it waited for.
 */
export function findStarts(
  trace: Trace,
  host: HostActivity,
  processes: Processes,
  scopes: Scope[],
): Starts {
  const { commands, queues } = trace;
  const { count, waitsFor } = commands;
  const { waits } = host;
  const reason = sharedColumn(Uint8Array, count);
  const cause = sharedColumn(Int32Array, count);
  const hasOneCause = sharedColumn(Uint8Array, count);
  const readyAt = new Float64Array(count).fill(-Infinity);
  const followsUnseen = new Uint8Array(count);
  const followsHostWait = new Uint8Array(count);
  const previous = new Int32Array(queues.length).fill(NONE);
  const lastBarrier = new Int32Array(queues.length).fill(NONE);
  const lastToEnd = new Int32Array(queues.length).fill(NONE);
  const awaitedByTeam = new Int32Array(processes.teamCount).fill(NONE);
  const inOrder = inOrderFlags(trace);

  function endOf(row: CommandRow): number {
    if (row === NONE) return -Infinity;
    const done = doneAt(commands, row);
    return Number.isNaN(done) ? readyAt[row] : done;
  }

  function isUnseen(row: CommandRow): boolean {
    if (row === NONE || !Number.isNaN(commands.end[row])) return false;
    return followsUnseen[row] === 1 || mayHaveRunUnseen(commands, row);
  }

  /** Measured times outweigh a promised order: what was still running at `time` held nothing back. */
  function endedBy(row: CommandRow, time: number): CommandRow {
    for (let passed = 0; row !== NONE && passed < MOST_PASSED_OVER; passed++, row = cause[row]) {
      const overlapNs = endOf(row) - time;
      // A user event's end is the host's word, which may come late.
      if (!(overlapNs > 0) || commands.type[row] === TypeCode.user) return row;
      const ranNs = Number.isNaN(commands.start[row]) ? Infinity : endOf(row) - commands.start[row];
      if (overlapNs <= overlapNoiseNs(trace, ranNs)) return row;
    }
    return NONE;
  }

  function nameReadyWait(scope: Scope, row: CommandRow, delayNs: number): void {
    const account = emptyAccount();
    bookWait(account, scope, row, readyAt[row], commands.start[row], followsUnseen[row] === 1);
    const share = account['other-commands'] / delayNs;
    hasOneCause[row] = Number(share === 0 || share === 1);
    reason[row] = share >= 0.5 ? OTHER_COMMANDS : account.driver > 0 ? DRIVER : UNKNOWN;
  }

  function follow(scope: Scope, returns: Uint32Array): void {
    const { rows, queuedAt } = scope;
    let nextReturn = 0;
    let nextRepeat = 0;
    let lastOfAll = NONE;
    let anyUnfinished = false;
    for (let place = 0; place < rows.length; place++) {
      const row = rows[place];
      const team = processes.teamOf(row);
      for (; host.repeatStarts[nextRepeat] <= row; nextRepeat++) awaitedByTeam[team] = lastOfAll;
      for (; nextReturn < returns.length; nextReturn++) {
        const awaited = waits.last[returns[nextReturn]];
        if (waits.returnedAt[returns[nextReturn]] > host.enqueuedAt[row] || awaited >= row) break;
        const waiting = processes.teamOf(awaited);
        if (endOf(awaited) >= endOf(awaitedByTeam[waiting])) awaitedByTeam[waiting] = awaited;
        followsHostWait[row] = 1;
        if (isUnseen(awaited)) followsUnseen[row] = 1;
      }

      const queue = commands.queue[row];
      const start = commands.start[row];
      let before = NONE;
      let why = QUEUE_ORDER;
      if (queue !== NONE) {
        if (inOrder[queue]) before = previous[queue];
        else if (waitsForWholeQueue(commands, row)) before = lastToEnd[queue];
        else before = lastBarrier[queue];
        if (anyUnfinished || isUnseen(previous[queue])) followsUnseen[row] = 1;
        before = endedBy(before, start);
        if (before !== NONE && before === lastBarrier[queue]) why = BARRIER;
        else if (before !== NONE && commands.queue[before] !== queue) why = UNKNOWN;
      }
      let freeAt = endOf(before);
      for (let at = waitsFor.starts[row]; at < waitsFor.starts[row + 1]; at++) {
        const awaited = waitsFor.values[at];
        if (isUnseen(awaited)) followsUnseen[row] = 1;
        const end = endOf(awaited);
        if (end < freeAt || (end > start && endedBy(awaited, start) !== awaited)) continue;
        before = awaited;
        freeAt = end;
        why = commands.type[awaited] === TypeCode.user ? USER_EVENT : DEPENDENCY;
      }

      const queued = queuedAt[row];
      let heldNs = freeAt - (Number.isNaN(queued) ? scope.startNs : queued);
      if (queued > freeAt || before === NONE) {
        why = LATE_HOST;
        const awaited = endedBy(awaitedByTeam[team], Number.isNaN(queued) ? start : queued);
        if (endOf(awaited) > freeAt) {
          before = awaited;
          freeAt = endOf(before);
        }
        heldNs = queued - Math.max(freeAt, scope.startNs);
      }
      readyAt[row] = queued > freeAt ? queued : freeAt;
      cause[row] = before;

      const delayNs = start - readyAt[row];
      if (commands.type[row] === TypeCode.user) reason[row] = LATE_HOST;
      else if (Number.isFinite(delayNs)) {
        const ranNs = Number.isNaN(queued) ? 0 : freeAt - commands.start[before];
        const beforeNs = why === LATE_HOST ? heldNs : ranNs;
        const layReady =
          delayNs > 0 &&
          (delayNs > heldNs || (delayNs > USUAL_LATENCY_NS && !(delayNs <= beforeNs / 10)));
        if (layReady) nameReadyWait(scope, row, delayNs);
        else if (why !== LATE_HOST || !Number.isNaN(queued)) reason[row] = why;
      }

      const end = endOf(row);
      if (end >= endOf(lastOfAll)) lastOfAll = row;
      if (queue === NONE) continue;
      if (commands.status[row] === StatusCode.unfinished) anyUnfinished = true;
      previous[queue] = row;
      if (commands.type[row] === TypeCode.barrier) lastBarrier[queue] = row;
      if (end >= endOf(lastToEnd[queue])) lastToEnd[queue] = row;
    }
  }

  const processOfWait = (wait: number): number => processes.indexOf(waits.last[wait]);
  dealRows(waits.inOrderOfReturn(), scopes.length, processOfWait).forEach((returns, index) =>
    follow(scopes[index], returns),
  );
  return { reason, cause, hasOneCause, readyAt, followsUnseen, followsHostWait };
}
