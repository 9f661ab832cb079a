import { NONE, type Trace } from '../../trace/model.ts';

/**
 * For each command, the innermost named range in which it was enqueued, or NONE. A thread that
 * enqueues nothing itself, and only names the phases, speaks for the threads of its process.
 * With `isWanted`, only those ranges count.
 */
export function rangeOfCommands(
  { commands, hostCalls, ranges, threads }: Trace,
  isWanted: (range: number) => boolean = () => true,
): Int32Array {
  const rangeOf = new Int32Array(commands.count).fill(NONE);
  const enqueues = new Uint8Array(threads.length);
  for (let call = 0; call < hostCalls.count; call++)
    if (hostCalls.command[call] !== NONE) enqueues[hostCalls.thread[call]] = 1;
  const ofProcess = new Map(threads.map(({ process }) => [process, [] as number[]]));
  const shared = threads.map(({ process }) => ofProcess.get(process) ?? []);
  const own = threads.map((_, thread) => (enqueues[thread] ? [] : shared[thread]));

  function innermost(open: number[], time: number): number {
    while (open.length > 0 && ranges.end[open[open.length - 1]] <= time) open.pop();
    return open.length > 0 ? open[open.length - 1] : NONE;
  }

  for (let call = 0, next = 0; call < hostCalls.count; call++) {
    const row = hostCalls.command[call];
    if (row === NONE) continue;
    const time = hostCalls.start[call];
    for (; next < ranges.count && ranges.start[next] <= time; next++)
      if (isWanted(next)) own[ranges.thread[next]].push(next);
    const range = innermost(own[hostCalls.thread[call]], time);
    rangeOf[row] = range === NONE ? innermost(shared[hostCalls.thread[call]], time) : range;
  }
  return rangeOf;
}
