/** Rows, newest first. */
export class RowHeap {
  size = 0;
  private readonly rows: Uint32Array;

  constructor(capacity: number) {
    this.rows = new Uint32Array(capacity);
  }

  get top(): number {
    return this.rows[0];
  }

  push(row: number): void {
    const { rows } = this;
    let at = this.size++;
    for (; at > 0 && rows[(at - 1) >>> 1] < row; at = (at - 1) >>> 1)
      rows[at] = rows[(at - 1) >>> 1];
    rows[at] = row;
  }

  pop(): number {
    const { rows } = this;
    const top = rows[0];
    const moved = rows[--this.size];
    let at = 0;
    for (let child = 1; child < this.size; child = 2 * at + 1) {
      if (child + 1 < this.size && rows[child + 1] > rows[child]) child++;
      if (rows[child] <= moved) break;
      rows[at] = rows[child];
      at = child;
    }
    rows[at] = moved;
    return top;
  }
}
