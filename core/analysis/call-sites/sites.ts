import { flatGroup, rollups, sum } from 'd3';
import { countOf } from '../../base/units.ts';
import { NO_STACK, type StackFrame } from '../../trace/host-model.ts';
import { NONE, type Trace } from '../../trace/model.ts';
import { callSiteOf, placeOf, type Stacks, withoutWrappers } from '../../trace/stacks.ts';

/** For each stack, the index in `Trace.frames` of its call site, or NONE. */
export function siteOfStacks(trace: Stacks): Int32Array {
  const { frame } = trace.stacks;
  return Int32Array.from(frame, (_, stack) =>
    stack === NO_STACK ? NONE : frame[withoutWrappers(trace, stack)],
  );
}

/** Such as `blur (filter.c:41)`, or `libblur.so+0x1a2f` without symbols. */
export function describeSite(frame: StackFrame): string {
  const place = placeOf(frame);
  if (frame.function === undefined) return place || 'an unknown place';
  return place ? `${frame.function} (${place})` : frame.function;
}

/** Such as `clFinish at filter.c:41`, or only `clFinish` without a stack. */
export function describeCall(trace: Trace, call: number): string {
  const { name, stack } = trace.hostCalls;
  const site = callSiteOf(trace, stack[call]);
  const place = site && (site.file === undefined ? describeSite(site) : placeOf(site));
  return trace.names[name[call]] + (place ? ` at ${place}` : '');
}

const MOST_SITES_LISTED = 3;

/** Such as `clFinish at a.c:3 (20 times) and clFinish at b.c:9 (20 times)`, the most frequent first. */
export function describeCalls(trace: Trace, calls: number[]): string {
  const { name, stack } = trace.hostCalls;
  const alike = flatGroup(
    calls,
    (call) => stack[call],
    (call) => name[call],
  );
  const counts = rollups(
    alike,
    (same) => sum(same, ([, , each]) => each.length),
    ([, , each]) => describeCall(trace, each[0]),
  ).sort((a, b) => b[1] - a[1]);
  if (counts.length === 1) return counts[0][0];
  const others = counts.length - MOST_SITES_LISTED;
  return new Intl.ListFormat('en-GB').format([
    ...counts
      .slice(0, MOST_SITES_LISTED)
      .map(([text, count]) => `${text} (${countOf(count, 'time')})`),
    ...(others > 0 ? [countOf(others, 'other place')] : []),
  ]);
}
