/** Where the time of each rank of a job went. */
import { CallCode, NONE, type Trace, TypeCode } from '../trace/model.ts';
import { doneAt } from './commands.ts';
import type { RankUse } from './model.ts';
import type { Scope } from './scope.ts';
import { SpanSet } from './spans.ts';

const DEVICE_WAITS =
  (1 << CallCode.finish) | (1 << CallCode.wait) | (1 << CallCode['blocking-enqueue']);
const RANK_WAITS = (1 << CallCode['all-ranks']) | (1 << CallCode['other-ranks']);

function spansOf({ hostCalls }: Trace, { calls }: Scope, kinds: number): SpanSet {
  const { kind, start, end } = hostCalls;
  const spans = new SpanSet();
  for (let place = 0; place < calls.length; place++) {
    const call = calls[place];
    if ((kinds >> kind[call]) & 1 && end[call] > start[call]) spans.add(start[call], end[call]);
  }
  return spans;
}

export function hasRanks({ processes }: Trace): boolean {
  return processes.some(({ rank }) => rank !== undefined);
}

export function rankWaitsOf(trace: Trace, scope: Scope): SpanSet {
  return hasRanks(trace) ? spansOf(trace, scope, RANK_WAITS) : new SpanSet();
}

function rankOf({ commands, queues, processes }: Trace, { byStart }: Scope) {
  const queue = byStart.length > 0 ? commands.queue[byStart[0]] : NONE;
  return processes.find(({ id }) => id === queues[queue]?.process);
}

function firstKernelAt({ commands }: Trace, { byStart }: Scope): number {
  return commands.start[
    byStart.find((row) => commands.type[row] === TypeCode.kernel) ?? byStart[0]
  ];
}

/**
 * When every rank had begun its kernels: until then they differ by who found the compiler's cache
 * warm. Null where that leaves too little of some rank, or the clocks cannot be compared.
 */
function commonStart(trace: Trace, scopes: Scope[]): number | null {
  const ns = scopes.reduce((latest, scope) => Math.max(latest, firstKernelAt(trace, scope)), 0);
  const leavesMost = scopes.every(
    ({ byStart }) => trace.commands.start[byStart[byStart.length >> 2]] >= ns,
  );
  return leavesMost && trace.meta.alignment?.method !== 'start' ? ns : null;
}

function measure(trace: Trace, scope: Scope, waits: SpanSet, startNs: number) {
  const { commands } = trace;
  const { byStart, working } = scope;
  const lastDone = byStart.reduce((ns, row) => Math.max(ns, doneAt(commands, row)), startNs);
  const endNs = Math.max(lastDone, waits.lastCoveredBy(Infinity));
  const device = working.union(spansOf(trace, scope, DEVICE_WAITS));
  const deviceNs = device.within(startNs, endNs);
  let [hostNs, longestNs, longestEnd] = [0, 0, Infinity];
  device.union(waits).forEachGap(startNs, endNs, (from, to) => {
    hostNs += to - from;
    if (to - from > longestNs) [longestNs, longestEnd] = [to - from, to];
  });
  const afterLongestGap = byStart.find((row) => commands.start[row] >= longestEnd) ?? NONE;
  return { deviceNs, hostNs, waitingNs: endNs - startNs - deviceNs - hostNs, afterLongestGap };
}

/** In the order of their ranks. Empty unless two or more gave their devices work. */
export function measureRanks(trace: Trace, scopes: Scope[]): RankUse[] {
  if (scopes.length < 2 || !hasRanks(trace)) return [];
  // A rank's helpers inherit its number, and the one that works longest is the rank itself.
  const byRank = new Map<number, { scope: Scope; host: string | null }>();
  for (const scope of scopes.toSorted((a, b) => a.activeNs - b.activeNs)) {
    const { rank, host = null } = rankOf(trace, scope) ?? {};
    if (rank !== undefined) byRank.set(rank, { scope, host });
  }
  if (byRank.size < 2) return [];
  const waits = new Map([...byRank].map(([rank, { scope }]) => [rank, rankWaitsOf(trace, scope)]));
  const seesWaits = [...waits.values()].some(({ totalNs }) => totalNs > 0);
  const startNs = commonStart(
    trace,
    [...byRank.values()].map(({ scope }) => scope),
  );
  return [...byRank]
    .map(([rank, { scope, host }]) => {
      const use = measure(
        trace,
        scope,
        waits.get(rank) ?? new SpanSet(),
        startNs ?? firstKernelAt(trace, scope),
      );
      return { rank, host, ...use, waitingNs: seesWaits ? use.waitingNs : null };
    })
    .sort((a, b) => a.rank - b.rank);
}

export const ownNs = ({ deviceNs, hostNs }: RankUse): number => deviceNs + hostNs;

export function slowestFirst(ranks: RankUse[]): RankUse[] {
  return ranks.toSorted((a, b) => ownNs(b) - ownNs(a));
}
