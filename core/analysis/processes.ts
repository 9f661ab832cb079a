/** Which commands can have anything to do with each other. No analysis reaches across these parts. */
import { type CommandRow, NONE, type Trace } from '../trace/model.ts';
import { processLabel, queueName } from './commands.ts';

/** One process, or several that wait for each other's events. */
export interface Process {
  /** Empty where it is the only one. */
  label: string;
  /** Its commands, in the order of enqueueing, and its host calls, in the order of their starts. */
  rows: Uint32Array;
  calls: Uint32Array;
}

export interface Processes {
  /** Never empty. */
  list: Process[];
  /** The index in `list` of a command's process. */
  indexOf(row: CommandRow): number;
  /**
   * Within a process, threads that share no queue, buffer or event are taken not to wait for each
   * other. Those that do, and their commands, form a team, which has a number below `teamCount`.
   */
  teamOf(row: CommandRow): number;
  teamCount: number;
}

/** Disjoint sets of queues, numbered from 0, and threads, numbered after them. */
class Sets {
  private readonly parent: Uint32Array;

  constructor(size: number) {
    this.parent = upTo(size);
  }

  find(member: number): number {
    const { parent } = this;
    while (parent[member] !== member) member = parent[member] = parent[parent[member]];
    return member;
  }

  join(a: number, b: number): void {
    if (a === b || a === NONE || b === NONE) return;
    const [first, second] = [this.find(a), this.find(b)];
    this.parent[Math.max(first, second)] = Math.min(first, second);
  }

  /** Joins all members that are given the same key. */
  joiner<Key>(): (key: Key, member: number) => void {
    const firsts = new Map<Key, number>();
    return (key, member) => {
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, member);
      else this.join(first, member);
    };
  }

  roots(): Uint32Array {
    return this.parent.map((_, member) => this.find(member));
  }
}

function upTo(count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let at = 0; at < count; at++) numbers[at] = at;
  return numbers;
}

/** Gives each command's member: its queue, or for a user event the first to touch it. */
function joinByEvents({ commands, hostCalls, queues }: Trace, sets: Sets): Int32Array {
  const memberOf = commands.queue.slice();
  function touch(member: number, row: CommandRow): void {
    if (memberOf[row] === NONE) memberOf[row] = member;
    else sets.join(member, memberOf[row]);
  }
  for (let call = 0; call < hostCalls.count; call++) {
    const thread = queues.length + hostCalls.thread[call];
    const { starts, values } = hostCalls.waitsFor;
    sets.join(thread, hostCalls.queue[call]);
    if (hostCalls.command[call] !== NONE) touch(thread, hostCalls.command[call]);
    for (let at = starts[call]; at < starts[call + 1]; at++) touch(thread, values[at]);
  }
  const { starts, values } = commands.waitsFor;
  for (let row = 0; row < commands.count; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++) touch(memberOf[row], values[at]);
  return memberOf;
}

function joinByBuffers({ commands, queues, traits }: Trace, sets: Sets): void {
  const joinUsers = sets.joiner<string>();
  const latestQueue = new Int32Array(traits.length).fill(NONE);
  const seen = new Set<number>();
  for (let row = 0; row < commands.count; row++) {
    const entry = commands.traits[row];
    const queue = commands.queue[row];
    if (queue === NONE || latestQueue[entry] === queue) continue;
    const isFirstUse = latestQueue[entry] === NONE;
    latestQueue[entry] = queue;
    if (!isFirstUse && seen.size === seen.add(entry * queues.length + queue).size) continue;
    const { reads = [], writes = [] } = traits[entry];
    for (const { buffer } of [...reads, ...writes])
      joinUsers(`${queues[queue].process} ${buffer}`, queue);
  }
}

/** A queue of which nothing tells who uses it goes with another on its device, or else with all such. */
function joinUnowned({ queues, threads }: Trace, sets: Sets): void {
  const owned = new Set([
    ...threads.map((_, thread) => sets.find(queues.length + thread)),
    ...queues.flatMap(({ process }, queue) => (process === undefined ? [] : sets.find(queue))),
  ]);
  const isOwned = queues.map((_, queue) => owned.has(sets.find(queue)));
  const ownedOn = new Map(
    queues.flatMap(({ device }, queue) => (isOwned[queue] ? [[device, queue]] : [])),
  );
  const firstUnowned = isOwned.indexOf(false);
  queues.forEach(({ device }, queue) => {
    if (!isOwned[queue]) sets.join(queue, ownedOn.get(device) ?? firstUnowned);
  });
}

/** For each of `count` keys, the rows that have it, in the order given. */
export function dealRows(
  rows: Uint32Array,
  count: number,
  keyOf: (row: number) => number,
): Uint32Array[] {
  if (count === 1) return [rows];
  const sizes = new Uint32Array(count);
  for (let at = 0; at < rows.length; at++) if (keyOf(rows[at]) !== NONE) sizes[keyOf(rows[at])]++;
  const hands = Array.from(sizes, (size) => new Uint32Array(size));
  for (let at = rows.length - 1; at >= 0; at--) {
    const key = keyOf(rows[at]);
    if (key !== NONE) hands[key][--sizes[key]] = rows[at];
  }
  return hands;
}

function unnamedLabel(trace: Trace, queue: number, calls: Uint32Array): string {
  return calls.length > 0
    ? trace.threads[trace.hostCalls.thread[calls[0]]].name
    : queueName(trace, queue);
}

/** Where the trace names no processes, each team counts as one. */
export function findProcesses(trace: Trace): Processes {
  const { commands, hostCalls, queues, threads, processes } = trace;
  const [rows, calls] = [upTo(commands.count), upTo(hostCalls.count)];
  const alone = { list: [{ label: '', rows, calls }], indexOf: () => 0 };
  if (queues.length <= 1 || (threads.length <= 1 && processes.length <= 1))
    return { ...alone, teamOf: () => 0, teamCount: 1 };

  const sets = new Sets(queues.length + threads.length);
  const memberOf = joinByEvents(trace, sets);
  joinByBuffers(trace, sets);
  const teams = sets.roots();
  const teamOf = (row: CommandRow): number => teams[Math.max(0, memberOf[row])];

  const joinProcess = sets.joiner<number>();
  [...queues, ...threads].forEach(({ process }, member) => {
    if (process !== undefined) joinProcess(process, member);
  });
  joinUnowned(trace, sets);
  const roots = sets.roots();
  const isUsed = new Uint8Array(roots.length);
  for (let row = 0; row < commands.count; row++)
    if (commands.queue[row] !== NONE) isUsed[roots[commands.queue[row]]] = 1;
  // A set's root is its lowest member, and so a queue.
  const firstQueues = [...queues.keys()].filter((queue) => isUsed[queue]);
  if (firstQueues.length <= 1) return { ...alone, teamOf, teamCount: teams.length };

  const indices = new Map(firstQueues.map((queue, index) => [queue, index]));
  const ofMember = Int32Array.from(roots, (root) => indices.get(root) ?? NONE);
  const indexOf = (row: CommandRow): number => Math.max(0, ofMember[Math.max(0, memberOf[row])]);
  const ownRows = dealRows(rows, indices.size, indexOf);
  const ownCalls = dealRows(
    calls,
    indices.size,
    (call) => ofMember[queues.length + hostCalls.thread[call]],
  );
  const labels = new Map<number | undefined, string>(
    processes.map((process) => [process.id, processLabel(process)]),
  );
  const list = firstQueues.map((queue, index) => ({
    label: labels.get(queues[queue].process) ?? unnamedLabel(trace, queue, ownCalls[index]),
    rows: ownRows[index],
    calls: ownCalls[index],
  }));
  return { list, indexOf, teamOf, teamCount: teams.length };
}
