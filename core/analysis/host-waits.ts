import { sortRows } from '../base/sorted-rows.ts';
import { withRoom } from '../trace/columns.ts';
import { CallCode, type CommandRow, NONE, type Trace } from '../trace/model.ts';
import { appearedAt, doneAt, isTransfer } from './commands.ts';

/** The moments at which a host thread came back from waiting for commands. */
export class HostWaits {
  count = 0;
  returnedAt = new Float64Array(0);
  /** The last command to end among those waited for. */
  last = new Int32Array(0);
  /** The command that the call guarantees finished, or NONE where it only happened to wait. */
  guaranteed = new Int32Array(0);
  /** 1 where the guarantee extends to all that came earlier on that command's queue. */
  wholeQueue = new Uint8Array(0);

  add(returnedAt: number, last: CommandRow, guaranteed: CommandRow, wholeQueue: boolean): void {
    const at = this.count++;
    if (at === this.last.length) {
      this.returnedAt = withRoom(this.returnedAt, this.count);
      this.last = withRoom(this.last, this.count);
      this.guaranteed = withRoom(this.guaranteed, this.count);
      this.wholeQueue = withRoom(this.wholeQueue, this.count);
    }
    this.returnedAt[at] = returnedAt;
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
  /** For each row, when the host began to enqueue it. Never decreases or is NaN; empty without host calls. */
  enqueuedAt: Float64Array;
  waits: HostWaits;
  /** The first row of every repeat after the first. */
  repeatStarts: CommandRow[];
}

function enqueueTimes({ commands, hostCalls }: Trace): Float64Array {
  if (hostCalls.count === 0) return new Float64Array(0);
  const times = new Float64Array(commands.count);
  for (let row = 0; row < commands.count; row++) times[row] = appearedAt(commands, row);
  for (let call = 0; call < hostCalls.count; call++)
    if (hostCalls.command[call] !== NONE) times[hostCalls.command[call]] = hostCalls.start[call];
  let latest = -Infinity;
  for (let row = 0; row < commands.count; row++) {
    if (times[row] > latest) latest = times[row];
    else times[row] = latest;
  }
  return times;
}

export function readHostActivity(trace: Trace): HostActivity {
  const { commands, hostCalls } = trace;
  const enqueuedAt = enqueueTimes(trace);
  const waits = new HostWaits();
  const repeatStarts: CommandRow[] = [];
  const newestOnQueue = new Int32Array(trace.queues.length).fill(NONE);
  const lastToEndOnQueue = new Int32Array(trace.queues.length).fill(NONE);
  let nextRow = 0;

  function admitRowsEnqueuedBefore(call: number): void {
    const start = hostCalls.start[call];
    const end = hostCalls.end[call];
    for (; enqueuedAt[nextRow] <= start && enqueuedAt[nextRow] < end; nextRow++) {
      const queue = commands.queue[nextRow];
      if (queue === NONE) continue;
      newestOnQueue[queue] = nextRow;
      const last = lastToEndOnQueue[queue];
      const lastDone = last === NONE ? NaN : doneAt(commands, last);
      if (Number.isNaN(lastDone) || doneAt(commands, nextRow) >= lastDone)
        lastToEndOnQueue[queue] = nextRow;
    }
  }

  for (let call = 0; call < hostCalls.count; call++) {
    const end = hostCalls.end[call];
    if (Number.isNaN(end)) continue;
    const row = hostCalls.command[call];
    switch (hostCalls.kind[call]) {
      case CallCode.enqueue:
        if (row !== NONE && isTransfer(commands.type[row]) && commands.end[row] <= end)
          waits.add(end, row, NONE, false);
        break;
      case CallCode['blocking-enqueue']:
        if (row !== NONE) waits.add(end, row, row, false);
        break;
      case CallCode.wait: {
        const { starts, values } = hostCalls.waitsFor;
        for (let at = starts[call]; at < starts[call + 1]; at++)
          waits.add(end, values[at], values[at], false);
        break;
      }
      case CallCode.finish: {
        admitRowsEnqueuedBefore(call);
        const queue = hostCalls.queue[call];
        if (queue !== NONE && newestOnQueue[queue] !== NONE)
          waits.add(end, lastToEndOnQueue[queue], newestOnQueue[queue], true);
        break;
      }
      case CallCode.untimed:
        admitRowsEnqueuedBefore(call);
        if (nextRow > (repeatStarts.at(-1) ?? 0) && nextRow < commands.count)
          repeatStarts.push(nextRow);
    }
  }
  return { enqueuedAt, waits, repeatStarts };
}
