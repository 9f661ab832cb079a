import type { RowLists } from './model.ts';

export type Column = Float64Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

export interface ColumnType<T extends Column> {
  new (buffer: ArrayBuffer): T;
  readonly BYTES_PER_ELEMENT: number;
}

const Memory = typeof SharedArrayBuffer === 'function' ? SharedArrayBuffer : ArrayBuffer;

/** A zeroed column that another thread can read without a copy. */
export function sharedColumn<T extends Column>(type: ColumnType<T>, length: number): T {
  return new type(new Memory(length * type.BYTES_PER_ELEMENT) as ArrayBuffer);
}

/** A column of the same type with another length, holding as much of the old one as fits. */
export function resized<T extends Column>(column: T, length: number): T {
  const next = sharedColumn(column.constructor as ColumnType<T>, length);
  next.set(length < column.length ? column.subarray(0, length) : column);
  return next;
}

/** The column itself if it has room for `length` entries, or else a larger copy. */
export function withRoom<T extends Column>(column: T, length: number): T {
  return length <= column.length
    ? column
    : resized(column, Math.max(length, column.length * 2, 1024));
}

/** A new column whose entry i is `column[order[i]]`. */
export function reordered<T extends Column>(column: T, order: Uint32Array): T {
  const next = sharedColumn(column.constructor as ColumnType<T>, order.length);
  for (let i = 0; i < order.length; i++) next[i] = column[order[i]];
  return next;
}

export function reorderedLists({ starts, values }: RowLists, order: Uint32Array): RowLists {
  const next = {
    starts: sharedColumn(Uint32Array, order.length + 1),
    values: sharedColumn(Uint32Array, values.length),
  };
  let size = 0;
  for (let i = 0; i < order.length; i++) {
    for (let at = starts[order[i]]; at < starts[order[i] + 1]; at++)
      next.values[size++] = values[at];
    next.starts[i + 1] = size;
  }
  return next;
}
