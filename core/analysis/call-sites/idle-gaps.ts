import { NONE, type Trace } from '../../trace/model.ts';
import type { Scope } from '../scope.ts';
import { SpanSet } from '../spans.ts';
import { describeCall, siteOfStacks } from './sites.ts';
import type { IdleGap } from '../model.ts';

/** Less is what a call costs, or the step from one to the next. */
const SHORTEST_GAP_NS = 20_000;
const MAX_IDLE_GAPS = 200;

/**
 * Cuts the time from the first call to the last into pieces. Where threads are in several calls at
 * once, the earlier one keeps its time.
 */
function forEachPiece(
  { hostCalls: { start, end } }: Trace,
  calls: ArrayLike<number>,
  visit: (after: number, before: number, from: number, to: number) => void,
): void {
  let [latest, until] = [NONE, -Infinity];
  for (let place = 0; place < calls.length; place++) {
    const call = calls[place];
    if (latest !== NONE && start[call] - until >= SHORTEST_GAP_NS)
      visit(latest, call, until, start[call]);
    if (!(end[call] >= until)) continue;
    const from = start[call] > until ? start[call] : until;
    if (end[call] - from >= SHORTEST_GAP_NS) visit(call, call, from, end[call]);
    latest = call;
    until = end[call];
  }
}

/** Gaps at the same places of the program count as one. Longest in all first. */
export function idleGapsOf(trace: Trace, scopes: Scope[]): IdleGap[] {
  const { name, stack } = trace.hostCalls;
  const siteOf = siteOfStacks(trace);
  const placeOf = (call: number): number =>
    (siteOf[stack[call]] + 1) * trace.names.length + name[call];
  const during = trace.meta.part && SpanSet.of(trace.meta.part.spans);
  const byPlaces = new Map<number, Map<number, IdleGap>>();
  for (const { calls, working, has } of scopes) {
    if (!has['every-command']) continue;
    forEachPiece(trace, calls, (after, before, from, to) => {
      const idleNs = (during?.within(from, to) ?? to - from) - working.within(from, to);
      if (idleNs < SHORTEST_GAP_NS) return;
      let following = byPlaces.get(placeOf(after));
      if (!following) byPlaces.set(placeOf(after), (following = new Map<number, IdleGap>()));
      const key = after === before ? NONE : placeOf(before);
      let gap = following.get(key);
      if (!gap)
        following.set(
          key,
          (gap = { after, before, count: 0, idleNs: 0, longest: [from, to], longestNs: 0 }),
        );
      gap.count++;
      gap.idleNs += idleNs;
      if (idleNs > gap.longestNs)
        Object.assign(gap, { after, before, longest: [from, to], longestNs: idleNs });
    });
  }
  return [...byPlaces.values()]
    .flatMap((following) => [...following.values()])
    .sort((a, b) => b.idleNs - a.idleNs)
    .slice(0, MAX_IDLE_GAPS);
}

/** Such as `in clGetProgramInfo at a.c:3`, or `between clFinish at a.c:5 and clEnqueueReadBuffer at a.c:9`. */
export function describeGap(
  trace: Trace,
  { after, before }: Pick<IdleGap, 'after' | 'before'>,
): string {
  return after === before
    ? `in ${describeCall(trace, after)}`
    : `between ${describeCall(trace, after)} and ${describeCall(trace, before)}`;
}

/** Where the thread that enqueued a command spent most of the time from `from` until it did. */
export function gapBefore(
  trace: Trace,
  call: number,
  from: number,
): Pick<IdleGap, 'after' | 'before'> | null {
  const { thread, end } = trace.hostCalls;
  const calls = [call];
  for (let earlier = call - 1; earlier >= 0 && end[calls[calls.length - 1]] > from; earlier--)
    if (thread[earlier] === thread[call]) calls.push(earlier);
  let [longest, mostNs] = [null as Pick<IdleGap, 'after' | 'before'> | null, 0];
  forEachPiece(trace, calls.reverse(), (after, before, start, to) => {
    const ns = to - Math.max(start, from);
    if (ns > mostNs && after !== call) [longest, mostNs] = [{ after, before }, ns];
  });
  return longest;
}
