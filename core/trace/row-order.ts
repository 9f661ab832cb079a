import { NONE, type CommandTable, type HostCallTable, type RowLists } from './model.ts';

function identity(count: number): Uint32Array {
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = i;
  return order;
}

/** The stable order by `keys` and then by `ties`, or null if the rows are in it already. */
export function sortedOrder(keys: Float64Array, ties = keys): Uint32Array | null {
  let row = 1;
  while (row < keys.length && (keys[row] - keys[row - 1] || ties[row] - ties[row - 1]) >= 0) row++;
  if (row >= keys.length) return null;
  return identity(keys.length).sort((a, b) => keys[a] - keys[b] || ties[a] - ties[b] || a - b);
}

export function waitsPointBack({ starts, values }: RowLists): boolean {
  for (let row = 0; row < starts.length - 1; row++) {
    for (let at = starts[row]; at < starts[row + 1]; at++) if (values[at] >= row) return false;
  }
  return true;
}

/** `order`, with each row's wait list moved ahead of it where that forms no cycle. */
function withWaitsFirst(order: Uint32Array, { starts, values }: RowLists): Uint32Array {
  const result = new Uint32Array(order.length);
  const stack = new Uint32Array(order.length);
  const entered = new Uint8Array(order.length);
  const nextWait = starts.slice();
  let size = 0;
  for (const root of order) {
    if (entered[root]) continue;
    entered[root] = 1;
    stack[0] = root;
    for (let depth = 0; depth >= 0;) {
      const row = stack[depth];
      if (nextWait[row] === starts[row + 1]) {
        result[size++] = row;
        depth--;
        continue;
      }
      const awaited = values[nextWait[row]++];
      if (!entered[awaited]) stack[++depth] = awaited;
      entered[awaited] = 1;
    }
  }
  return result;
}

function ascends(values: Float64Array): boolean {
  return sortedOrder(values) === null;
}

/** Whether no thread's calls contradict the rows. In a program with both APIs, CUDA's commands arrive late. */
function followsCalls({ count, command, thread, start, end }: HostCallTable): boolean {
  const latestOfThread: (number | undefined)[] = [];
  for (let call = 0; call < count; call++) {
    if (command[call] === NONE) continue;
    const other = latestOfThread[thread[call]] ?? call;
    latestOfThread[thread[call]] = call;
    if (command[call] > command[other] && end[call] < start[other]) return false;
    if (command[call] < command[other] && start[call] > end[other]) return false;
  }
  return true;
}

/** The order in which the commands were enqueued, or null if the rows are in it already. */
export function enqueueOrder(commands: CommandTable, hostCalls: HostCallTable): Uint32Array | null {
  const { count, queued, start, waitsFor } = commands;
  const linked = waitsPointBack(waitsFor);
  // A capture numbers commands as the host enqueues them, which no device's stamp can improve on.
  if (linked && hostCalls.count > 0 && ascends(commands.id) && followsCalls(hostCalls)) return null;

  const keys = queued.slice();
  for (let call = 0; call < hostCalls.count; call++) {
    const row = hostCalls.command[call];
    if (row !== NONE && Number.isNaN(keys[row])) keys[row] = hostCalls.start[call];
  }
  const anyQueued = keys.some((key) => !Number.isNaN(key));
  const ties = start.slice();
  for (let row = 0; row < count; row++) {
    if (Number.isNaN(ties[row])) ties[row] = row > 0 ? ties[row - 1] : 0;
    if (!Number.isNaN(keys[row])) continue;
    // A barrier without QUEUED stays behind the command before it: its start says little of its place.
    const previous = row > 0 ? keys[row - 1] : 0;
    if (Number.isNaN(start[row])) keys[row] = previous;
    else keys[row] = anyQueued ? Math.min(previous, start[row]) : start[row];
  }
  const order = sortedOrder(keys, ties);
  return !order && linked ? null : withWaitsFirst(order ?? identity(count), waitsFor);
}
