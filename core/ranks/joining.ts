/** Joins the tables of several traces into one. */
import { type Column, reordered, reorderedLists, sharedColumn } from '../trace/columns.ts';
import type { ColumnType } from '../trace/columns.ts';
import { NONE, type RowLists } from '../trace/model.ts';

/** A number is added to each value of a column. Where rows move, or a table is looked up in, NONE stays. */
export type Change = number | { rowsBefore: number } | ArrayLike<number>;

function apply(values: Column, change: Change): void {
  if (typeof change === 'number') {
    if (change !== 0) for (let at = 0; at < values.length; at++) values[at] += change;
  } else if ('rowsBefore' in change) {
    for (let at = 0; at < values.length; at++)
      if (values[at] !== NONE) values[at] += change.rowsBefore;
  } else {
    for (let at = 0; at < values.length; at++)
      if (values[at] !== NONE) values[at] = change[values[at]];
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

export class Joining {
  readonly count: number;
  /** The first row of each part, while they lie one after the other. */
  readonly firsts = [0];
  private readonly order: Uint32Array | undefined;

  /** With `byTime`, the parts' rows take turns in the order of those times. */
  constructor(
    counts: number[],
    byTime?: { times: Float64Array[]; shiftOf: (part: number) => number },
  ) {
    const { firsts } = this;
    for (const count of counts) firsts.push(firsts[firsts.length - 1] + count);
    this.count = firsts[counts.length];
    this.order = byTime && earliestFirst(concatenated(byTime.times, byTime.shiftOf), firsts);
  }

  /** `changes` has an entry for every column, so that a new one cannot be forgotten. */
  columns<Key extends string, Table extends Record<Key, Column>>(
    tables: Table[],
    changes: Record<Key, (part: number) => Change>,
  ): Pick<Table, Key> {
    const entries = (Object.keys(changes) as Key[]).map((key) => {
      const column = concatenated(
        tables.map((table) => table[key]),
        changes[key],
      );
      return [key, this.order ? reordered(column, this.order) : column];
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
    return this.order ? reorderedLists({ starts, values }, this.order) : { starts, values };
  }
}
