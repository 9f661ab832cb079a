import { makeTrace, syntheticTrace } from '../../trace/testing/make-trace.ts';

const MS = 1e6;
const ORIGIN = 5_000_000_000n;

/**
 * The traces of a job whose ranks each run a kernel, work on the host, and then meet, five times.
 * Each rank is `[deviceMs, hostMs]`. `header` gives what is particular to a rank's trace.
 */
export function makeJob(ranks, { seesWaits = true, header = undefined } = {}) {
  const stepNs = Math.max(...ranks.map(([device, host]) => device + host)) * MS + 20_000;
  return ranks.map(([deviceMs, hostMs], rank) => {
    const commands = [];
    const hostCalls = [];
    for (let step = 0; step < 5; step++) {
      const [start, end] = [step * stepNs, step * stepNs + deviceMs * MS];
      commands.push({ name: 'relax', queued: start, start, end, global: [1024] });
      hostCalls.push(
        { kind: 'enqueue', start, end: start, command: step },
        { kind: 'finish', start: start + 1, end, queue: 0 },
      );
      const meeting = { kind: 'all-ranks', name: 'MPI_Allreduce', start: end + hostMs * MS };
      if (seesWaits) hostCalls.push({ ...meeting, end: start + stepNs });
    }
    const trace = makeTrace({
      commands,
      hostCalls,
      origin: ORIGIN,
      processes: [{ id: 0, name: 'solver', pid: 7, rank, rankCount: ranks.length, host: 'n1' }],
      meta: { clock: { boot: 'one', wallOffset: '1800000000000000000' } },
      ...header?.(rank),
    });
    return { name: `run.${rank}.json`, trace };
  });
}

export function syntheticRank(rank: number, rankCount: number, commandCount: number) {
  const process = { id: 0, name: 'solver', pid: 100 + rank, rank, rankCount };
  const trace = syntheticTrace(commandCount, { seed: rank + 1 });
  const owned = (list) => list.map((entry) => ({ ...entry, process: 0 }));
  return {
    ...trace,
    processes: [{ ...process, host: `node${rank >> 2}` }],
    queues: owned(trace.queues),
    threads: owned(trace.threads),
  };
}
