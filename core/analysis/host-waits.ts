import { sortRows } from '../base/sorted-rows.ts';
import { withRoom } from '../trace/columns.ts';
import { CallCode, type CommandRow, NONE, type Trace } from '../trace/model.ts';
import { appearedAt, doneAt, isTransfer } from './commands.ts';
import type { Process } from './processes.ts';
import { SpanSet } from './spans.ts';

/** The moments at which a host thread came back from waiting for commands. */
export class HostWaits {
  count = 0;
  /** The host call. Those of one call follow each other. */
  call = new Int32Array(0);
  returnedAt = new Float64Array(0);
  /** The last command to end among those waited for. */
  last = new Int32Array(0);
  /** The command that the call guarantees finished, or NONE where it only happened to wait. */
  guaranteed = new Int32Array(0);
  /** 1 where the guarantee extends to all that came earlier on that command's queue. */
  wholeQueue = new Uint8Array(0);

  add(
    call: number,
    returnedAt: number,
    last: CommandRow,
    guaranteed: CommandRow,
    wholeQueue: boolean,
  ): void {
    const at = this.count++;
    if (at === this.last.length) {
      this.returnedAt = withRoom(this.returnedAt, this.count);
      this.call = withRoom(this.call, this.count);
      this.last = withRoom(this.last, this.count);
      this.guaranteed = withRoom(this.guaranteed, this.count);
      this.wholeQueue = withRoom(this.wholeQueue, this.count);
    }
    this.returnedAt[at] = returnedAt;
    this.call[at] = call;
    this.last[at] = last;
    this.guaranteed[at] = guaranteed;
    this.wholeQueue[at] = wholeQueue ? 1 : 0;
  }

  inOrderOfReturn(): Uint32Array {
    const order = new Uint32Array(this.count).map((_, index) => index);
    sortRows(order, this.returnedAt);
    return order;
  }
}

export interface HostActivity {
  /** For each row, the call that enqueued it, or NONE. Empty without host calls. */
  callOf: Int32Array;
  /** For each row, its `queued`, or else the start of its call. */
  queuedAt: Float64Array;
  /**
   * For each row, when the host began to enqueue it. Never NaN, and never decreases within a process.
   * Empty without host calls.
   */
  enqueuedAt: Float64Array;
  waits: HostWaits;
  /** The first row of every repeat after the first. */
  repeatStarts: CommandRow[];
}

function enqueueTimes(
  { commands, hostCalls, meta }: Trace,
  processes: Process[],
): Omit<HostActivity, 'waits' | 'repeatStarts'> {
  const size = hostCalls.count === 0 ? 0 : commands.count;
  const callOf = new Int32Array(size).fill(NONE);
  const enqueuedAt = new Float64Array(size);
  let queuedAt = commands.queued;
  for (let call = 0; call < hostCalls.count; call++)
    if (hostCalls.command[call] !== NONE) callOf[hostCalls.command[call]] = call;
  for (const { rows } of size === 0 ? [] : processes) {
    let latest = -Infinity;
    for (let place = 0; place < rows.length; place++) {
      const row = rows[place];
      const time = callOf[row] === NONE ? appearedAt(commands, row) : hostCalls.start[callOf[row]];
      if (time > latest) latest = time;
      enqueuedAt[row] = latest;
      if (callOf[row] !== NONE && Number.isNaN(queuedAt[row]) && time <= commands.start[row]) {
        if (queuedAt === commands.queued) queuedAt = queuedAt.slice();
        queuedAt[row] = time;
      }
    }
  }
  if (meta.part) {
    // What held a command up before its range began is not in the trace.
    const during = SpanSet.of(meta.part.spans);
    const { start } = commands;
    queuedAt = queuedAt.map((time, row) => {
      if (Number.isNaN(start[row])) return time;
      const began = during.lastStartBy(start[row]);
      return Math.max(time, began === -Infinity ? start[row] : began);
    });
  }
  return { callOf, queuedAt, enqueuedAt };
}

export function readHostActivity(trace: Trace, processes: Process[]): HostActivity {
  const host: HostActivity = {
    ...enqueueTimes(trace, processes),
    waits: new HostWaits(),
    repeatStarts: [],
  };
  const newestOnQueue = new Int32Array(trace.queues.length).fill(NONE);
  const lastToEndOnQueue = new Int32Array(trace.queues.length).fill(NONE);
  for (const process of processes) readCalls(trace, process, host, newestOnQueue, lastToEndOnQueue);
  host.repeatStarts.sort((a, b) => a - b);
  return host;
}

function readCalls(
  { commands, hostCalls }: Trace,
  { rows, calls }: Process,
  { enqueuedAt, waits, repeatStarts }: HostActivity,
  newestOnQueue: Int32Array,
  lastToEndOnQueue: Int32Array,
): void {
  let admitted = 0;

  function admitRowsEnqueuedBefore(call: number): void {
    const start = hostCalls.start[call];
    const end = hostCalls.end[call];
    for (; admitted < rows.length; admitted++) {
      const nextRow = rows[admitted];
      if (enqueuedAt[nextRow] > start || enqueuedAt[nextRow] >= end) break;
      const queue = commands.queue[nextRow];
      if (queue === NONE) continue;
      newestOnQueue[queue] = nextRow;
      const last = lastToEndOnQueue[queue];
      const lastDone = last === NONE ? NaN : doneAt(commands, last);
      if (Number.isNaN(lastDone) || doneAt(commands, nextRow) >= lastDone)
        lastToEndOnQueue[queue] = nextRow;
    }
  }

  for (let place = 0; place < calls.length; place++) {
    const call = calls[place];
    const end = hostCalls.end[call];
    if (Number.isNaN(end)) continue;
    const row = hostCalls.command[call];
    switch (hostCalls.kind[call]) {
      case CallCode.enqueue:
        if (row !== NONE && isTransfer(commands.type[row]) && commands.end[row] <= end)
          waits.add(call, end, row, NONE, false);
        break;
      case CallCode['blocking-enqueue']:
        if (row !== NONE) waits.add(call, end, row, row, false);
        break;
      case CallCode.wait: {
        const { starts, values } = hostCalls.waitsFor;
        for (let at = starts[call]; at < starts[call + 1]; at++)
          waits.add(call, end, values[at], values[at], false);
        break;
      }
      case CallCode.finish: {
        admitRowsEnqueuedBefore(call);
        const queue = hostCalls.queue[call];
        if (queue !== NONE && newestOnQueue[queue] !== NONE)
          waits.add(call, end, lastToEndOnQueue[queue], newestOnQueue[queue], true);
        break;
      }
      case CallCode.untimed:
        admitRowsEnqueuedBefore(call);
        if (admitted > 0 && admitted < rows.length && rows[admitted] !== repeatStarts.at(-1))
          repeatStarts.push(rows[admitted]);
    }
  }
}
