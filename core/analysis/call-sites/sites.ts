import { NO_STACK, type StackFrame } from '../../trace/host-model.ts';
import { NONE } from '../../trace/model.ts';
import { placeOf, type Stacks, withoutWrappers } from '../../trace/stacks.ts';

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
