import { ChartColumn } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { Analysis, NameStatistics } from '#core/analysis/model.ts';
import { partTest } from '#core/analysis/splits.ts';
import { formatTransferRate } from '#core/analysis/transfer.ts';
import { formatCount, formatDuration, formatOperationRate, formatRate } from '#core/base/units.ts';
import { TypeCode, type Trace } from '#core/trace/model.ts';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { useSize } from '../../../../ui/components/use-size.ts';
import { TypedName } from '../../../../ui/timeline/command-name.tsx';
import { revealCommands } from '../../reveal.ts';
import { NoAnalysis } from '../no-analysis.tsx';
import { app } from '../../../../model/app.ts';
import { useModel, useModelParts } from '../../../../ui/host.ts';
import { countedRates, type CountedRate } from './counted-rates.ts';
import { Histogram } from './histogram.tsx';
import { StatisticsBar, useSplitStatistics, withPartColumn } from './statistics-bar.tsx';
import styles from './statistics.module.css';

/** Narrower than this, the table keeps only its main figures. */
const WIDE_TABLE = 700;

export default function StatisticsPanel(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  if (!run?.trace || !run.analysis || run.analysis.statistics.length === 0) {
    return <NoAnalysis run={run} icon={ChartColumn} subject="statistics" />;
  }
  return <Statistics key={run.id} trace={run.trace} analysis={run.analysis} />;
}

function durationColumn(
  title: string,
  figure: 'totalNs' | 'medianNs' | 'p95Ns' | 'minNs' | 'maxNs',
): Column<NameStatistics> {
  return {
    title,
    numeric: true,
    width: 74,
    render: (row) => formatDuration(row[figure]),
    sortBy: (row) => row[figure],
  };
}

function rateText(row: NameStatistics): string {
  if (row.operationsPerSecond !== null) return formatOperationRate(row.operationsPerSecond);
  return formatTransferRate(row.bytesPerSecond);
}

const RATE_COLUMN: Column<NameStatistics> = {
  title: 'Derived rate',
  numeric: true,
  width: 124,
  render: rateText,
};

/** Of the kernels that have been explained, which need state no work. */
function countedColumn(rates: Map<number, CountedRate>): Column<NameStatistics> {
  return {
    title: 'Counted rate',
    numeric: true,
    width: [...rates.values()].some(({ flopsPerSecond }) => flopsPerSecond > 0) ? 176 : 100,
    render({ type, name }) {
      const rate = type === 'kernel' && rates.get(name);
      if (!rate) return null;
      const arithmetic =
        rate.flopsPerSecond > 0 ? `${formatOperationRate(rate.flopsPerSecond)} · ` : '';
      return (
        <span title="Of the first launch of this name: its operations, and the bytes that must move at least once">
          {arithmetic + formatRate(rate.bytesPerSecond)}
        </span>
      );
    },
  };
}

function columnsOf(
  { names }: Trace,
  wide: boolean,
  statesWork: boolean,
  counted: Map<number, CountedRate>,
): Column<NameStatistics>[] {
  const main: Column<NameStatistics>[] = [
    {
      title: 'Name',
      render: ({ type, name }) => <TypedName type={type} name={names[name]} />,
      sortBy: ({ name }) => names[name],
    },
    {
      title: 'Count',
      numeric: true,
      width: 78,
      render: ({ count }) => formatCount(count),
      sortBy: ({ count }) => count,
    },
    durationColumn('Total', 'totalNs'),
    durationColumn('Median', 'medianNs'),
  ];
  const p95 = durationColumn('p95', 'p95Ns');
  if (counted.size > 0)
    return [...main, ...(wide ? [p95, RATE_COLUMN] : []), countedColumn(counted)];
  // Whoever states a kernel's work wants its rate, and the histogram still marks the p95.
  if (!wide) return [...main, statesWork ? RATE_COLUMN : p95];
  return [
    main[0],
    { title: 'Type', width: 66, render: ({ type }) => type, sortBy: ({ type }) => type },
    ...main.slice(1),
    p95,
    durationColumn('Max', 'maxNs'),
    RATE_COLUMN,
  ];
}

function Statistics({ trace, analysis }: { trace: Trace; analysis: Analysis }): ReactNode {
  const { statistics, nameCount } = useSplitStatistics(trace, analysis);
  const by = statistics[0].split?.by;
  const { ref, width } = useSize();
  const wide = width >= WIDE_TABLE;
  const statesWork = statistics.some(({ operationsPerSecond }) => operationsPerSecond !== null);
  // The launches that were counted may lie outside a part of the run.
  const launches = useModelParts(() =>
    app.run && !app.run.state.narrowed ? app.explanations.countedIn(app.run) : [],
  );
  const counted = useMemo(
    () => countedRates(trace, analysis.repeatStarts, launches),
    [trace, analysis, launches],
  );
  const columns = useMemo(
    () => withPartColumn(columnsOf(trace, wide && !by, statesWork, counted), by),
    [trace, wide, statesWork, counted, by],
  );

  // The name picked here holds until another command is selected, whose name then takes over.
  const selection = useModel(() => app.run?.state.selection ?? null);
  const [picked, setPicked] = useState({ entry: statistics[0], under: null as typeof selection });
  const { name, type } = trace.commands;
  const row = selection?.kind === 'command' ? selection.row : null;
  const ofSelection =
    row !== null && selection !== picked.under
      ? statistics.find(
          (entry) =>
            entry.name === name[row] &&
            TypeCode[entry.type] === type[row] &&
            partTest(trace, entry.split)(row),
        )
      : undefined;
  const shown = ofSelection ?? (statistics.includes(picked.entry) ? picked.entry : statistics[0]);

  return (
    <div className={styles.statistics}>
      <div ref={ref} className={styles.names}>
        <Table
          label="Statistics by name"
          rows={statistics}
          columns={columns}
          initialSort={{ title: 'Total', descending: true }}
          isSelected={(entry) => entry === shown}
          onSelect={(entry) => setPicked({ entry, under: selection })}
          onActivate={({ longest }) => revealCommands([longest])}
        />
        {nameCount > statistics.length && (
          <p className={styles.note}>
            The {formatCount(statistics.length)} largest totals of {formatCount(nameCount)} names.
            Search the timeline for the others.
          </p>
        )}
        <StatisticsBar trace={trace} analysis={analysis} entry={shown} />
      </div>
      <Histogram trace={trace} entry={shown} selectedRow={row} />
    </div>
  );
}
