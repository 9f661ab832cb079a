/** A set of small integers that finds the nearest member below in a few steps. It always holds 0. */
export class BitTree {
  /** A bit of one level says that the word of that number, in the level before, is not empty. */
  private readonly levels: Int32Array[] = [];

  constructor(size: number) {
    let words = size;
    do {
      words = (words >>> 5) + 1;
      this.levels.push(new Int32Array(words));
    } while (words > 1);
    this.add(0);
  }

  add(member: number): void {
    let index = member;
    for (const level of this.levels) {
      level[index >>> 5] |= 1 << index;
      index >>>= 5;
    }
  }

  delete(member: number): void {
    let index = member;
    for (const level of this.levels) {
      if ((level[index >>> 5] &= ~(1 << index)) !== 0) return;
      index >>>= 5;
    }
  }

  /** The largest member that is not above `limit`. */
  floor(limit: number): number {
    let depth = 0;
    let index = limit;
    let bits = this.levels[0][index >>> 5] & (-1 >>> (31 - (index & 31)));
    while (bits === 0) {
      index >>>= 5;
      bits = this.levels[++depth][index >>> 5] & ~(-1 << index);
    }
    index = (index & ~31) + 31 - Math.clz32(bits);
    while (depth > 0) index = index * 32 + 31 - Math.clz32(this.levels[--depth][index]);
    return index;
  }
}
