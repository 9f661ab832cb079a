import { sharedColumn } from './columns.ts';
import { GrowingTable, reorderedColumns } from './growing-table.ts';
import type { NamedRangeTable } from './host-model.ts';
import { checkLimit, TRACE_LIMITS } from './limits.ts';
import { NONE } from './model.ts';
import { sortedOrder } from './row-order.ts';

export type NamedRangeRecord = Record<Exclude<keyof NamedRangeTable, 'count' | 'parent'>, number>;

const orNever = (end: number): number => (Number.isNaN(end) ? Number.MAX_SAFE_INTEGER : end);

function parentsOf(thread: Uint16Array, start: Float64Array, end: Float64Array): Int32Array {
  const parent = sharedColumn(Int32Array, thread.length);
  const latest: (number | undefined)[] = [];
  const holds = (outer: number, row: number): boolean =>
    orNever(end[outer]) >= orNever(end[row]) && orNever(end[outer]) > start[row];
  for (let row = 0; row < thread.length; row++) {
    let outer = latest[thread[row]] ?? NONE;
    while (outer !== NONE && !holds(outer, row)) outer = parent[outer];
    parent[row] = outer;
    latest[thread[row]] = row;
  }
  return parent;
}

/** Takes ranges in any order, and finds which lie within which. */
export class NamedRangeBuilder {
  readonly table = new GrowingTable(
    {
      thread: Uint16Array,
      name: Uint32Array,
      domain: Int32Array,
      start: Float64Array,
      end: Float64Array,
    },
    Uint8Array,
  );

  add(record: NamedRangeRecord): void {
    checkLimit(this.table.count + 1, TRACE_LIMITS.ranges, 'named ranges');
    const row = this.table.addRow();
    const { columns } = this.table;
    columns.thread[row] = record.thread;
    columns.name[row] = record.name;
    columns.domain[row] = record.domain;
    columns.start[row] = record.start;
    columns.end[row] = record.end >= record.start ? record.end : NaN;
  }

  take(copy: boolean): NamedRangeTable {
    const { columns } = this.table.take(copy);
    const longestFirst = columns.end.map((end) => -orNever(end));
    const order = sortedOrder(columns.start, longestFirst);
    const sorted = order ? reorderedColumns(columns, order) : columns;
    const parent = parentsOf(sorted.thread, sorted.start, sorted.end);
    return { count: this.table.count, ...sorted, parent };
  }
}
