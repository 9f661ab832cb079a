import {
  reordered,
  resized,
  sharedColumn,
  withRoom,
  type Column,
  type ColumnType,
} from './columns.ts';

type Columns = Record<string, Column>;

export function mapColumns<T extends Columns>(columns: T, change: (column: Column) => Column): T {
  return Object.fromEntries(
    Object.entries(columns).map(([key, column]) => [key, change(column)]),
  ) as T;
}

export function reorderedColumns<T extends Columns>(columns: T, order: Uint32Array): T {
  return mapColumns(columns, (column) => reordered(column, order));
}

/** Spare room is given back only where that is worth a copy. */
function fitted<T extends Column>(column: T, length: number, copy: boolean): T {
  return copy || column.length > length * 1.1
    ? resized(column, length)
    : (column.subarray(0, length) as T);
}

/** Columns that grow together, a row at a time, with one list of numbers a row. */
export class GrowingTable<T extends Columns, List extends Column> {
  count = 0;
  columns: T;
  listStarts = sharedColumn(Uint32Array, 1);
  listValues: List;
  private capacity = 0;

  constructor(types: { [Key in keyof T]: ColumnType<T[Key]> }, listType: ColumnType<List>) {
    const entries = Object.entries<ColumnType<Column>>(types);
    this.columns = Object.fromEntries(
      entries.map(([key, type]) => [key, sharedColumn(type, 0)]),
    ) as T;
    this.listValues = sharedColumn(listType, 0);
  }

  get listSize(): number {
    return this.listStarts[this.count];
  }

  reserve(capacity: number): void {
    if (capacity <= this.capacity) return;
    this.capacity = capacity;
    this.columns = mapColumns(this.columns, (column) => resized(column, capacity));
    this.listStarts = resized(this.listStarts, capacity + 1);
  }

  /** Read `columns` after this call, since growing replaces them. */
  addRow(): number {
    if (this.count === this.capacity) this.reserve(Math.max(1024, this.capacity * 2));
    this.listStarts[this.count + 1] = this.listStarts[this.count];
    return this.count++;
  }

  /** Appends to the list of the last row. */
  addToList(value: number): void {
    const at = this.listStarts[this.count]++;
    if (at >= this.listValues.length) this.listValues = withRoom(this.listValues, at + 1);
    this.listValues[at] = value;
  }

  /** Columns of exactly `count` rows. Without `copy` they may be the table's own memory. */
  take(copy: boolean): { columns: T; listStarts: Uint32Array; listValues: List } {
    return {
      columns: mapColumns(this.columns, (column) => fitted(column, this.count, copy)),
      listStarts: fitted(this.listStarts, this.count + 1, copy),
      listValues: this.listValues.subarray(0, this.listSize) as List,
    };
  }
}
