import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { useId, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { classNames } from './class-names.ts';
import { sortRows, type SortValue } from './sort-rows.ts';
import styles from './table.module.css';

export interface Column<Row> {
  /** Unique within the table. */
  title: string;
  render(row: Row): ReactNode;
  /** Makes the column sortable. */
  sortBy?(row: Row): SortValue;
  /** Right-aligned, and sorted largest first. */
  numeric?: boolean;
  /** In pixels. Numeric columns default to 88; the others share what is left. */
  width?: number;
}

export interface Sort {
  title: string;
  descending: boolean;
}

interface TableProps<Row> {
  label: string;
  /** Keep both stable between renders: a change sorts again. */
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  initialSort?: Sort;
  isSelected?(row: Row): boolean;
  /** On a click, and as the arrow keys move. */
  onSelect?(row: Row): void;
  /** On Enter or a double click. */
  onActivate?(row: Row): void;
  onHover?(row: Row | null): void;
}

const ROW_HEIGHT = 24;
const PAGE_ROWS = 10;
const FLEXIBLE_MINIMUM = 100;

function widthOf<Row>(column: Column<Row>): number | undefined {
  return column.width ?? (column.numeric ? 88 : undefined);
}

/** Fills its parent's height, and draws only the rows in sight. */
export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { label, rows, columns, initialSort, isSelected, onSelect, onActivate, onHover } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [sort, setSort] = useState(initialSort);
  const [cursor, setCursor] = useState(-1);

  const sorted = useMemo(() => {
    const sortBy = columns.find(({ title }) => title === sort?.title)?.sortBy;
    return sort && sortBy ? sortRows(rows, sortBy, sort.descending) : rows;
  }, [rows, columns, sort]);

  const virtualizer = useVirtualizer({
    count: sorted.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 8,
  });
  const items = virtualizer.getVirtualItems();

  function moveTo(index: number) {
    const clamped = Math.max(0, Math.min(sorted.length - 1, index));
    setCursor(clamped);
    virtualizer.scrollToIndex(clamped);
    onSelect?.(sorted[clamped]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || event.ctrlKey || sorted.length === 0) return;
    // The highlight may have come from elsewhere, or have moved with a sort.
    const highlighted = isSelected ? sorted.findIndex(isSelected) : -1;
    const at =
      highlighted < 0 || (cursor in sorted && isSelected?.(sorted[cursor])) ? cursor : highlighted;
    const destinations: Partial<Record<string, number>> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + PAGE_ROWS,
      PageUp: at - PAGE_ROWS,
      Home: 0,
      End: sorted.length - 1,
    };
    const destination = destinations[event.key];
    if (destination !== undefined) moveTo(destination);
    else if (event.key === 'Enter' && at in sorted) onActivate?.(sorted[at]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const widths = columns.map(widthOf);
  const grid = {
    gridTemplateColumns: widths.map((width) => (width ? `${width}px` : 'minmax(0, 1fr)')).join(' '),
    minWidth: widths.reduce((sum: number, width) => sum + (width ?? FLEXIBLE_MINIMUM), 0),
  };

  return (
    <div
      ref={scroller}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={sorted.length + 1}
      aria-activedescendant={items.some(({ index }) => index === cursor) ? id + cursor : undefined}
      className={styles.table}
      onKeyDown={onKeyDown}
      onPointerLeave={() => onHover?.(null)}
    >
      <div role="row" aria-rowindex={1} className={styles.head} style={grid}>
        {columns.map((column) => (
          <Heading key={column.title} column={column} sort={sort} onSort={setSort} />
        ))}
      </div>
      <div role="rowgroup" className={styles.body} style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ index }) => (
          <div
            key={index}
            id={id + index}
            role="row"
            aria-rowindex={index + 2}
            aria-selected={isSelected?.(sorted[index])}
            className={classNames(styles.row, index === cursor && styles.cursor)}
            style={{ ...grid, top: index * ROW_HEIGHT }}
            onClick={() => moveTo(index)}
            onDoubleClick={() => onActivate?.(sorted[index])}
            onPointerEnter={() => onHover?.(sorted[index])}
          >
            {columns.map(({ title, numeric, render }) => (
              <div key={title} role="gridcell" className={numeric ? styles.number : styles.cell}>
                {render(sorted[index])}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}

interface HeadingProps<Row> {
  column: Column<Row>;
  sort: Sort | undefined;
  onSort(sort: Sort): void;
}

function Heading<Row>({ column, sort, onSort }: HeadingProps<Row>): ReactNode {
  const { title, numeric = false, sortBy } = column;
  const own = sort?.title === title ? sort : undefined;
  const Arrow = own?.descending ? ChevronDown : ChevronUp;
  return (
    <div
      role="columnheader"
      aria-sort={own && (own.descending ? 'descending' : 'ascending')}
      className={numeric ? styles.number : styles.cell}
    >
      {sortBy ? (
        <button
          type="button"
          onClick={() => onSort({ title, descending: own ? !own.descending : numeric })}
        >
          {title}
          {own && <Arrow aria-hidden />}
        </button>
      ) : (
        title
      )}
    </div>
  );
}
