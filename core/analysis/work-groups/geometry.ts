import type { NDRange, WorkGroupTimes } from '../../trace/model.ts';

/** Times that do not yet belong to a command of a trace. */
export type GroupTimes = Omit<WorkGroupTimes, 'command'>;
export type Shape = WorkGroupTimes['shape'];

/** An edge group that the local size does not fill counts as a group. */
export function shapeOfGroups(global: readonly number[], local: readonly number[]): Shape {
  const [x, y = 1, z = 1] = global.map((size, axis) => Math.ceil(size / local[axis]));
  return [x, y, z];
}

export function groupIdOf(index: number, [width, height]: Shape): Shape {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

/** The first and the last global id of a group, on each axis of the range. */
export function globalIdsOf(
  groupId: Shape,
  { global, offset }: NDRange,
  local: readonly number[],
): [first: number, last: number][] {
  return global.map((size, axis) => {
    const base = offset?.[axis] ?? 0;
    const first = groupId[axis] * local[axis];
    return [base + first, base + Math.min(first + local[axis], size) - 1];
  });
}
