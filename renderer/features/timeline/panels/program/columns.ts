import { formatCount, formatDuration } from '#core/base/units.ts';
import type { Column } from '../../../../ui/components/table.tsx';

export function countColumn<Row extends { count: number }>(title: string): Column<Row> {
  return {
    title,
    numeric: true,
    width: 60,
    render: ({ count }) => formatCount(count),
    sortBy: ({ count }) => count,
  };
}

export function timeColumn<Row>(title: string, nsOf: (row: Row) => number): Column<Row> {
  const width = title.length > 8 ? 84 : 68;
  return {
    title,
    numeric: true,
    width,
    render: (row) => formatDuration(nsOf(row) || null),
    sortBy: nsOf,
  };
}
