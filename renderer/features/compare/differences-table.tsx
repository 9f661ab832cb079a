import { useMemo, type ReactNode } from 'react';
import { differencesByName, type NameDifference } from '#core/studies/compare/differences.ts';
import { formatChange } from '#core/studies/compare/wording.ts';
import { formatCount, formatDuration } from '#core/base/units.ts';
import { Swatch } from '../../ui/components/legend.tsx';
import { type Column, Table } from '../../ui/components/table.tsx';
import { KIND_OF_TYPE, kindColor } from '../../ui/styles/kinds.ts';
import type { ComparedRun } from '../../model/activities/comparison.ts';
import styles from './compare.module.css';

function totalColumn(title: string, side: 'before' | 'after'): Column<NameDifference> {
  return {
    title,
    numeric: true,
    width: 72,
    sortBy: (row) => row[side]?.totalNs ?? 0,
    render({ [side]: figures }) {
      const detail =
        figures && `${formatCount(figures.count)} × ${formatDuration(figures.medianNs)} (median)`;
      return <span title={detail ?? undefined}>{formatDuration(figures?.totalNs)}</span>;
    },
  };
}

const COLUMNS: Column<NameDifference>[] = [
  {
    title: 'Name',
    sortBy: ({ name }) => name,
    render: ({ name, type }) => (
      <span className={styles.named} title={`${name} (${type})`}>
        <Swatch color={kindColor(KIND_OF_TYPE[type])} /> {name}{' '}
        {type !== 'kernel' && <small>{type}</small>}
      </span>
    ),
  },
  totalColumn('Baseline', 'before'),
  totalColumn('This', 'after'),
  {
    title: 'Change',
    numeric: true,
    width: 78,
    sortBy: ({ changeNs }) => Math.abs(changeNs),
    render: ({ changeNs }) => formatChange(changeNs),
  },
];

interface DifferencesProps {
  before: ComparedRun;
  after: ComparedRun;
  onPoint(row: NameDifference | null): void;
}

export function DifferencesTable({ before, after, onPoint }: DifferencesProps): ReactNode {
  const rows = useMemo(() => differencesByName(before, after), [before, after]);
  return (
    <div className={styles.table} onBlur={() => onPoint(null)}>
      <Table
        label="Differences by name"
        rows={rows}
        columns={COLUMNS}
        onHover={onPoint}
        onSelect={onPoint}
      />
    </div>
  );
}
