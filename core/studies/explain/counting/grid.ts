import { productOf } from '../../../workload/file/sizes.ts';

function coordinates(index: number, sizes: number[]): number[] {
  return sizes.map((size, axis) => Math.floor(index / productOf(sizes.slice(0, axis))) % size);
}

/** A launch's work-items and groups, both numbered along x first. */
export class Grid {
  readonly shape: number[];
  readonly groups: number;
  readonly groupSize: number;

  constructor(
    readonly global: number[],
    readonly local: number[],
    private readonly offset: number[] = [],
  ) {
    this.shape = global.map((size, axis) => Math.ceil(size / local[axis]));
    this.groups = productOf(this.shape);
    this.groupSize = productOf(local);
  }

  /** A group at the edge may be smaller. */
  sizesOf(group: number): number[] {
    return coordinates(group, this.shape).map((at, axis) =>
      Math.min(this.local[axis], this.global[axis] - at * this.local[axis]),
    );
  }

  idOf(group: number, item: number): number[] {
    const inside = coordinates(item, this.sizesOf(group));
    return coordinates(group, this.shape).map(
      (at, axis) => at * this.local[axis] + inside[axis] + (this.offset.at(axis) ?? 0),
    );
  }

  idAt(index: number): number[] {
    return coordinates(index, this.global).map((at, axis) => at + (this.offset.at(axis) ?? 0));
  }
}
