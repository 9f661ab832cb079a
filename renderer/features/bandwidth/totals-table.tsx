import { Download } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { DIRECTION_TITLES } from '#core/studies/bandwidth/sweep.ts';
import type { BufferTotal, TransferIndex } from '#core/studies/bandwidth/transfers.ts';
import { countOf, formatBytes, formatCount, formatDuration, formatRate } from '#core/base/units.ts';
import { exportCsv, type CsvRows } from '../../ui/charts/export-chart.ts';
import { IconButton } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { Swatch } from '../../ui/components/legend.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { useTheme, type Theme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './bandwidth.module.css';
import { colorOf } from './rate-axes.tsx';

const TITLE = 'Totals by buffer';

function rateOfTotal({ zeroCopy, bytes, ns }: BufferTotal): number | null {
  return zeroCopy ? null : (bytes / ns) * 1e9;
}

function columnsFor(theme: Theme): Column<BufferTotal>[] {
  return [
    {
      title: 'Buffer',
      sortBy: ({ buffer }) => buffer,
      render: ({ buffer, direction }) => (
        <span className={styles.labelled} title={`${buffer}: ${DIRECTION_TITLES[direction]}`}>
          <Swatch color={colorOf(direction, theme)} />
          {buffer}
          <span className={styles.direction}>{DIRECTION_TITLES[direction].toLowerCase()}</span>
        </span>
      ),
    },
    {
      title: 'Count',
      numeric: true,
      width: 56,
      sortBy: ({ count }) => count,
      render: ({ count }) => formatCount(count),
    },
    {
      title: 'Size',
      numeric: true,
      width: 74,
      sortBy: ({ bytes }) => bytes,
      render: ({ bytes }) => formatBytes(bytes),
    },
    {
      title: 'Time',
      numeric: true,
      width: 64,
      sortBy: ({ ns }) => ns,
      render: ({ ns }) => formatDuration(ns),
    },
    {
      title: 'Rate',
      numeric: true,
      width: 80,
      sortBy: rateOfTotal,
      render: (total) =>
        total.zeroCopy ? (
          <Badge title="Nothing was moved, so there is no rate">Zero-copy</Badge>
        ) : (
          formatRate(rateOfTotal(total))
        ),
    },
  ];
}

function* totalsCsv(totals: BufferTotal[]): CsvRows {
  yield ['buffer', 'direction', 'count', 'bytes', 'duration_ns', 'bytes_per_second', 'zero_copy'];
  for (const total of totals) {
    const { buffer, direction, count, bytes, ns, zeroCopy } = total;
    yield [buffer, direction, count, bytes, ns, rateOfTotal(total), String(zeroCopy)];
  }
}

/** A row leads to its longest transfer. */
export function TotalsTable({ totals, moreTotals }: TransferIndex): ReactNode {
  const theme = useTheme();
  const columns = useMemo(() => columnsFor(theme), [theme]);
  const selection = useModel(() => app.run?.state.selection ?? null);
  return (
    <div className={styles.totals}>
      <div className={styles.heading}>
        <h2>{TITLE}</h2>
        <span className={styles.muted}>
          {moreTotals > 0 && `${countOf(moreTotals, 'smaller one')} not listed`}
        </span>
        <IconButton
          icon={Download}
          label={`Export ${TITLE} as CSV`}
          onClick={() => exportCsv(app, TITLE, () => totalsCsv(totals))}
        />
      </div>
      <Table
        label={TITLE}
        rows={totals}
        columns={columns}
        isSelected={({ row }) => selection?.kind === 'command' && selection.row === row}
        onSelect={({ row }) => app.run?.selectInView({ kind: 'command', row })}
      />
    </div>
  );
}
