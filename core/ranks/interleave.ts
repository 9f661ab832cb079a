/** Joins the tables of several traces into one whose rows are in the order of time. */
import { type Column, reordered, reorderedLists, sharedColumn } from '../trace/columns.ts';
import type { ColumnType } from '../trace/columns.ts';
import { NONE, type RowLists } from '../trace/model.ts';

/** A number is added to each value of a column. A table is looked up in, and NONE stays NONE. */
export type Change = number | ArrayLike<number>;

function apply(values: Column, change: Change): void {
  if (typeof change !== 'number') {
    for (let at = 0; at < values.length; at++)
      if (values[at] !== NONE) values[at] = change[values[at]];
  } else if (change !== 0) {
    for (let at = 0; at < values.length; at++) values[at] += change;
  }
}

function concatenated<T extends Column>(columns: T[], changeOf: (part: number) => Change): T {
  const length = columns.reduce((sum, column) => sum + column.length, 0);
  const all = sharedColumn(columns[0].constructor as ColumnType<T>, length);
  let first = 0;
  columns.forEach((column, part) => {
    all.set(column, first);
    apply(all.subarray(first, (first += column.length)), changeOf(part));
  });
  return all;
}

/** Each part's rows keep their order, so a row with no time, or too early a one, follows the last. */
function earliestFirst(times: Float64Array, firsts: number[]): Uint32Array {
  const order = new Uint32Array(times.length);
  const next = Uint32Array.from(firsts);
  const due = Float64Array.from(firsts, (row) => times[row] || 0);
  const heap = Uint32Array.from(firsts.keys())
    .filter((part) => firsts[part] < firsts[part + 1])
    .sort((a, b) => due[a] - due[b]);
  for (let size = heap.length, place = 0; size > 0; place++) {
    let part = heap[0];
    order[place] = next[part]++;
    if (next[part] === firsts[part + 1]) part = heap[--size];
    else if (times[next[part]] > due[part]) due[part] = times[next[part]];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && due[heap[child + 1]] < due[heap[child]]) child++;
      if (due[heap[child]] >= due[part]) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = part;
  }
  return order;
}

export class Interleaving {
  readonly count: number;
  /** For each part, the new row of each of its rows. */
  readonly newRows: Uint32Array[];
  private readonly order: Uint32Array;

  constructor(times: Float64Array[], shiftOf: (part: number) => number) {
    const firsts = [0];
    for (const { length } of times) firsts.push(firsts[firsts.length - 1] + length);
    this.order = earliestFirst(concatenated(times, shiftOf), firsts);
    this.count = this.order.length;
    const newRow = new Uint32Array(this.count);
    for (let row = 0; row < this.count; row++) newRow[this.order[row]] = row;
    this.newRows = times.map((_, part) => newRow.subarray(firsts[part], firsts[part + 1]));
  }

  /** `changes` has an entry for every column, so that a new one cannot be forgotten. */
  columns<Key extends string, Table extends Record<Key, Column>>(
    tables: Table[],
    changes: Record<Key, (part: number) => Change>,
  ): Pick<Table, Key> {
    const entries = (Object.keys(changes) as Key[]).map((key) => {
      const columns = tables.map((table) => table[key]);
      return [key, reordered(concatenated(columns, changes[key]), this.order)];
    });
    return Object.fromEntries(entries) as Pick<Table, Key>;
  }

  lists(lists: RowLists[], changeOf: (part: number) => Change): RowLists {
    const sizes = [0];
    for (const { values } of lists) sizes.push(sizes[sizes.length - 1] + values.length);
    const ends = [new Uint32Array(1), ...lists.map(({ starts }) => starts.subarray(1))];
    const starts = concatenated(ends, (part) => sizes[part - 1] ?? 0);
    const values = concatenated(
      lists.map((each) => each.values),
      changeOf,
    );
    return reorderedLists({ starts, values }, this.order);
  }
}
