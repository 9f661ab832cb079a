export type SortValue = number | string | null;

function isMissing(value: SortValue): value is null {
  return value === null || Number.isNaN(value);
}

/** A stable sort that reads each key once. Rows without a value go last in both directions. */
export function sortRows<Row>(
  rows: readonly Row[],
  sortBy: (row: Row) => SortValue,
  descending: boolean,
): Row[] {
  const keys = rows.map((row) => sortBy(row));
  const sign = descending ? -1 : 1;
  return Array.from(rows.keys())
    .sort((left, right) => {
      const a = keys[left];
      const b = keys[right];
      if (isMissing(a) || isMissing(b)) return Number(isMissing(a)) - Number(isMissing(b));
      return a === b ? 0 : a < b ? -sign : sign;
    })
    .map((index) => rows[index]);
}
