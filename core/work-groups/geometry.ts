import type { NDRange, WorkGroupTimes } from '../trace/model.ts';

export type Shape = WorkGroupTimes['shape'];

export function toShape(sizes: readonly number[]): Shape {
  return [sizes[0] ?? 1, sizes[1] ?? 1, sizes[2] ?? 1];
}

export function volumeOf(sizes: readonly number[]): number {
  return sizes.reduce((product, size) => product * size, 1);
}

/** An edge group that the local size does not fill counts as a group. */
export function shapeOfGroups(global: readonly number[], local: readonly number[]): Shape {
  return toShape(global.map((size, axis) => Math.ceil(size / local[axis])));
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
