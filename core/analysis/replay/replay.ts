/**
 * Plays a process again with a change. Whatever is not changed keeps its measured duration, and
 * waits for what it waited for: with no change, every call and command falls where it was.
 */
import { runningNs } from '../../trace/cpu-time.ts';
import { CallCode, NONE } from '../../trace/model.ts';
import type { Fact } from '../blind-spots.ts';
import { doneAt } from '../commands.ts';
import type { Groundwork } from '../groundwork.ts';
import type { Scope } from '../scope.ts';
import { USUAL_LATENCY_NS } from '../waits.ts';
import type { Change } from './change.ts';
import { DeviceSide, type Scratch } from './device-side.ts';

/** Without these, a replay would move what it should not. */
export const REPLAY_NEEDS: Fact[] = ['device-times', 'enqueue-times', 'every-command'];

const [DROPPED, UNBLOCKED] = [1, 2];
/** About what an enqueue costs that does not wait. */
const ENQUEUE_NS = 10_000;
/** Coming back from a wait takes less. More is work that the call did, such as staging a transfer. */
const LONGEST_WAKING_NS = 200_000;

interface Thread {
  /** The call that it is in, or NONE, and by how much that has moved. */
  call: number;
  shift: number;
  /** When it came back from its last call, as it was and in the replay. */
  was: number;
  is: number;
  enqueues: boolean;
}

class Replay {
  private readonly device: DeviceSide;
  private readonly threads: (Thread | undefined)[] = [];
  private readonly inCalls: Thread[] = [];
  /** The thread that last came back from a call. */
  private latest: Thread | undefined;
  private hostShift = 0;
  private hostEnd = -Infinity;

  constructor(
    private readonly groundwork: Groundwork,
    private readonly scope: Scope,
    private readonly change: Change,
    private readonly scratch: Scratch & { marks: Uint8Array; firstWait: Int32Array },
  ) {
    this.device = new DeviceSide(groundwork, scope, change, scratch);
  }

  private kept(from: number, to: number): number {
    return to - from - (this.change.cut?.within(from, to) ?? 0);
  }

  private leave(thread: Thread): void {
    const { trace, host } = this.groundwork;
    const { commands, hostCalls } = trace;
    const { done, marks, firstWait } = this.scratch;
    const { call } = thread;
    const [start, end] = [hostCalls.start[call], hostCalls.end[call]];
    let [was, is] = [-Infinity, -Infinity];
    const waitFor = (row: number): void => {
      const lateNs = doneAt(commands, row) - end;
      if (!(lateNs <= USUAL_LATENCY_NS) || Number.isNaN(done[row])) return;
      was = Math.max(was, doneAt(commands, row) - Math.max(0, lateNs));
      is = Math.max(is, done[row] - Math.max(0, lateNs));
    };
    for (
      let wait = firstWait[call];
      wait !== NONE && wait < host.waits.count && host.waits.call[wait] === call;
      wait++
    ) {
      let row = host.waits.last[wait];
      while (row !== NONE && Number.isNaN(commands.end[row]))
        row = this.groundwork.starts.cause[row];
      if (row !== NONE) waitFor(row);
    }
    // Some drivers run a kernel inside the call that enqueues it.
    const own = hostCalls.command[call];
    if (
      own !== NONE &&
      commands.end[own] <= end &&
      commands.end[own] - commands.start[own] > (end - start) / 2
    )
      waitFor(own);
    // Out of order, another command may now be the last to end.
    const queue = hostCalls.queue[call];
    if (
      hostCalls.kind[call] === CallCode.finish &&
      was > -Infinity &&
      trace.queues[queue].outOfOrder &&
      this.inCalls.length === 1 &&
      this.latest === thread
    )
      is = Math.max(is, this.device.queueDone[queue] - USUAL_LATENCY_NS);

    const begins = start + thread.shift;
    const ownNs = this.kept(Math.max(start, was), end);
    if (marks[call] === DROPPED) thread.is = begins;
    else if (marks[call] !== UNBLOCKED) thread.is = Math.max(begins, is) + ownNs;
    else if (own === NONE) thread.is = begins;
    else
      thread.is = begins + (ownNs > LONGEST_WAKING_NS ? ownNs : Math.min(end - start, ENQUEUE_NS));
    thread.was = end;
    thread.call = NONE;
    if (!this.latest || end >= this.latest.was) {
      this.latest = thread;
      this.hostShift = thread.is - end;
    }
    if (thread.is > this.hostEnd) this.hostEnd = thread.is;
  }

  private leaveCallsUntil(time: number): void {
    const { inCalls } = this;
    for (let at = inCalls.length - 1; at >= 0; at--) {
      if (this.groundwork.trace.hostCalls.end[inCalls[at].call] > time) continue;
      this.leave(inCalls[at]);
      inCalls[at] = inCalls[inCalls.length - 1];
      inCalls.pop();
    }
  }

  /**
   * A trace cannot show a program's locks, so a call follows the last one of any thread. Of the time
   * since its own last call, a thread keeps that in which it ran.
   */
  private enter(call: number): void {
    const { hostCalls, threads } = this.groundwork.trace;
    const [start, index, row] = [
      hostCalls.start[call],
      hostCalls.thread[call],
      hostCalls.command[call],
    ];
    this.leaveCallsUntil(start);
    const thread = (this.threads[index] ??= {
      call: NONE,
      shift: 0,
      was: NaN,
      is: NaN,
      enqueues: false,
    });
    if (thread.call === NONE) {
      const { latest } = this;
      let begins = latest ? latest.is + this.kept(latest.was, start) : start;
      if (latest !== thread && thread.was <= start) {
        const ranNs =
          runningNs(threads[index].cpu, thread.was, start) ?? (thread.enqueues ? Infinity : 0);
        begins = Math.max(begins, thread.is + Math.min(ranNs, this.kept(thread.was, start)));
      }
      thread.shift = begins - start;
      if (Number.isNaN(hostCalls.end[call])) this.hostEnd = Math.max(this.hostEnd, begins);
      else {
        thread.call = call;
        this.inCalls.push(thread);
      }
    }
    if (row === NONE) return;
    thread.enqueues = true;
    const queued = this.scope.queuedAt[row];
    const cutNs = queued > start ? queued - start - this.kept(start, queued) : 0;
    this.scratch.shift[row] = thread.shift - cutNs;
  }

  /** When the last call or command ends. */
  play(): number {
    const { trace, host } = this.groundwork;
    const { byStart, calls } = this.scope;
    const drops = this.change.dropped !== undefined;
    let next = 0;
    for (let place = 0; place < byStart.length; place++) {
      const row = byStart[place];
      const start = trace.commands.start[row];
      while (next < calls.length && trace.hostCalls.start[calls[next]] <= start)
        this.enter(calls[next++]);
      this.leaveCallsUntil(start - USUAL_LATENCY_NS);
      this.device.start(
        row,
        this.hostShift,
        drops && this.scratch.marks[host.callOf[row]] === DROPPED,
      );
    }
    while (next < calls.length) this.enter(calls[next++]);
    this.leaveCallsUntil(Infinity);
    return Math.max(this.hostEnd, this.device.lastDone);
  }
}

/** Where a process began and ended its calls and commands. */
export function spanOfScope(
  { trace: { hostCalls } }: Groundwork,
  { calls, startNs, endNs }: Scope,
): [number, number] {
  let end = endNs;
  for (let place = 0; place < calls.length; place++) {
    const time = hostCalls.end[calls[place]] || hostCalls.start[calls[place]];
    if (time > end) end = time;
  }
  return [calls.length > 0 ? hostCalls.start[calls[0]] : startNs, end];
}

/** Gives how much sooner a process would end. Null where its trace cannot tell. */
export function replayer(groundwork: Groundwork): (scope: Scope, change: Change) => number | null {
  const { commands, hostCalls } = groundwork.trace;
  const { waits } = groundwork.host;
  let scratch: ConstructorParameters<typeof Replay>[3] | undefined;
  return (scope, change) => {
    const { has, rows } = scope;
    if (REPLAY_NEEDS.some((fact) => !has[fact]) || (has['host-calls'] && !has['host-waits']))
      return null;
    if (!scratch) {
      scratch = {
        done: new Float64Array(commands.count),
        shift: new Float64Array(commands.count),
        marks: new Uint8Array(hostCalls.count),
        firstWait: new Int32Array(hostCalls.count).fill(NONE),
      };
      for (let wait = waits.count - 1; wait >= 0; wait--)
        scratch.firstWait[waits.call[wait]] = wait;
    }
    const { done, shift, marks } = scratch;
    for (let place = 0; place < rows.length; place++) done[rows[place]] = shift[rows[place]] = NaN;
    const { dropped = [], unblocked = [] } = change;
    for (const call of dropped) marks[call] = DROPPED;
    for (const call of unblocked) marks[call] = UNBLOCKED;
    const end = new Replay(groundwork, scope, change, scratch).play();
    for (const calls of [dropped, unblocked]) for (const call of calls) marks[call] = 0;
    return spanOfScope(groundwork, scope)[1] - end;
  };
}
