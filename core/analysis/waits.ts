/** The one place that says what a command was waiting for while it did not run. */
import type { CommandRow } from '../trace/model.ts';
import type { Scope } from './scope.ts';

export const WAIT_LABELS = {
  'other-commands': 'Waiting behind other commands',
  driver: 'Driver latency',
  'late-host': 'Waiting for the host',
  unknown: 'Waiting, cause unknown',
  'not-begun': 'Before this process’s first command',
  pause: 'Between repeats (untimed)',
};
export type Wait = keyof typeof WAIT_LABELS;
export type WaitAccount = Record<Wait, number>;

/** Handing a ready command to a device takes some tens of microseconds on every driver. */
export const USUAL_LATENCY_NS = 50_000;

export function emptyAccount(): WaitAccount {
  return { 'other-commands': 0, driver: 0, 'late-host': 0, unknown: 0, 'not-begun': 0, pause: 0 };
}

/**
 * Books the time from `freeAt`, when all that had to come first had ended, to the command's `start`.
 * Nobody is blamed by elimination unless the trace shows all that could have held the command back.
 * `followsUnseen` is for one that came after a command without times.
 */
export function bookWait(
  account: WaitAccount,
  scope: Scope,
  row: CommandRow,
  freeAt: number,
  start: number,
  followsUnseen: boolean,
): void {
  const { has, pauses } = scope;
  const from = Math.min(start, Math.max(freeAt, scope.startNs));
  const pausedNs = pauses.within(from, start);
  account['not-begun'] += from - freeAt;
  account.pause += pausedNs;
  const queued = scope.queuedAt[row];
  if (Number.isNaN(queued)) {
    account.unknown += start - from - pausedNs;
    return;
  }

  const seesAll = has['every-command'] && !followsUnseen;
  const readyAt = Math.min(start, Math.max(from, queued));
  const pausedEarlyNs = pauses.within(from, readyAt);
  const lateNs = readyAt - from - pausedEarlyNs;
  // The host may have been blocked, unseen, for as long as anything of its own ran.
  const blockedNs = !seesAll ? lateNs : has['host-waits'] ? 0 : scope.working.within(from, readyAt);
  account.unknown += blockedNs;
  account['late-host'] += lateNs - blockedNs;

  const sinceReadyNs = start - readyAt - (pausedNs - pausedEarlyNs);
  // What ran meanwhile may be just what it depended on.
  const wasReady = has['wait-lists'] && has['queue-order'] && !followsUnseen;
  const behindNs = wasReady ? scope.deviceWorking(row).within(readyAt, start) : 0;
  account['other-commands'] += behindNs;
  if (wasReady && seesAll) account.driver += sinceReadyNs - behindNs;
  else account.unknown += sinceReadyNs - behindNs;
}
