import type { Trace } from '../../../trace/model.ts';
import { makeTrace } from '../../../trace/testing/make-trace.ts';
import { groupIdOf, type Shape } from '../geometry.ts';

const LOCAL = [8, 4, 2];

/** A trace of one launch whose groups take `nsOf` their id, each on the unit that is free first. */
export function syntheticGroups(
  shape: Shape,
  nsOf: (id: Shape) => number,
  { computeUnits = 4, clock = 'cycle-counter' } = {},
): Trace {
  const count = shape[0] * shape[1] * shape[2];
  const [start, duration, unit] = [0, 0, 0].map(() => new Float64Array(count));
  const free = new Array(computeUnits).fill(0);
  for (let group = 0; group < count; group++) {
    unit[group] = free.indexOf(Math.min(...free));
    start[group] = free[unit[group]];
    duration[group] = Math.round(nsOf(groupIdOf(group, shape)));
    free[unit[group]] += duration[group];
  }
  const local = LOCAL.slice(0, Math.max(1, shape.findLastIndex((size) => size > 1) + 1));
  const global = local.map((size, axis) => size * shape[axis]);
  const times =
    clock === 'order'
      ? { start: start.map((_, group) => group), duration: duration.fill(NaN) }
      : { start, duration, unit };
  return makeTrace({
    devices: [{ id: 0, name: 'Test device', timing: 'device', computeUnits }],
    commands: [{ id: 7, name: 'k', global, local, queued: 0, start: 0, end: Math.max(...free) }],
    workGroups: [{ command: 7, shape, clock, ...times }],
  });
}
