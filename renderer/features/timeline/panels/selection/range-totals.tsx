import { useMemo, useState, type ReactNode } from 'react';
import { TYPE_PLURALS } from '#core/analysis/critical-path.ts';
import {
  countOf,
  formatBytes,
  formatCount,
  formatDuration,
  formatPercent,
} from '#core/base/units.ts';
import { formatInstant } from '#core/timeline/axis.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { totalsByName, totalsByType, type TypeTotal } from '#core/timeline/totals.ts';
import type { Trace } from '#core/trace/model.ts';
import { Checkbox } from '../../../../ui/components/inputs.tsx';
import { Spacer } from '../../../../ui/components/layout.tsx';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { spanOf } from '../../../../ui/timeline/scene/viewport.ts';
import { TypedName } from '../../../../ui/timeline/command-name.tsx';
import { rangeText } from '../../../../ui/timeline/scene/selection.ts';
import { NarrowButton } from '../narrow-button.tsx';
import { RangeActions } from './capture-actions.tsx';
import styles from './selection.module.css';

/** Totals by name read every command in the range. Those by type come from running sums. */
const MOST_COMMANDS_BY_NAME = 200_000;

type Row = TypeTotal & { label: string };

function columnsOf(rangeNs: number): Column<Row>[] {
  return [
    {
      title: 'Name',
      render: ({ type, label }) => <TypedName type={type} name={label} />,
      sortBy: ({ label }) => label,
    },
    {
      title: 'Count',
      numeric: true,
      render: ({ count }) => formatCount(count),
      sortBy: ({ count }) => count,
    },
    {
      title: 'Time in range',
      numeric: true,
      width: 112,
      render: ({ ns }) => formatDuration(ns),
      sortBy: ({ ns }) => ns,
    },
    {
      title: 'Of the range',
      numeric: true,
      width: 104,
      render: ({ ns }) => formatPercent(ns / rangeNs),
    },
    {
      title: 'Size',
      numeric: true,
      render: ({ bytes }) => formatBytes(bytes || null),
      sortBy: ({ bytes }) => bytes,
    },
  ];
}

export function RangeTotals({
  trace,
  index,
  range,
  name,
}: {
  trace: Trace;
  index: TimelineIndex;
  range: TimeRange;
  /** Of an iteration or a named range. */
  name?: string;
}): ReactNode {
  const [wantsNames, setWantsNames] = useState(true);
  const byType = useMemo(
    () => totalsByType(trace.commands, index.commands, index.runningTotals, range),
    [trace, index, range],
  );
  const count = byType.reduce((sum, total) => sum + total.count, 0);
  const runningNs = byType.reduce((sum, total) => sum + total.ns, 0);
  const canName = count <= MOST_COMMANDS_BY_NAME;
  const byName = wantsNames && canName;
  const rows = useMemo(
    () =>
      byName
        ? totalsByName(trace.commands, index.commands, range).map((total) => ({
            ...total,
            label: trace.names[total.name],
          }))
        : byType.map((total) => ({ ...total, label: TYPE_PLURALS[total.type] })),
    [byName, byType, trace, index, range],
  );
  const columns = useMemo(() => columnsOf(spanOf(range)), [range]);
  return (
    <div className={styles.listing} role="region" aria-label="Selected range">
      <div className={styles.heading}>
        <h2>
          {name && `${name} · `}
          {formatDuration(spanOf(range), 4)}
        </h2>
        <span className={styles.muted}>
          {formatInstant(range.start)} to {formatInstant(range.end)} · {countOf(count, 'command')}
          {count > 0 && `, running for ${formatDuration(runningNs)} in all`}
        </span>
        {count > 0 && <RangeActions />}
        <Spacer />
        <NarrowButton text={rangeText({ kind: 'range', range, name })} />
        <Checkbox
          label="By name"
          checked={byName}
          disabled={!canName}
          title={canName ? undefined : `For up to ${formatCount(MOST_COMMANDS_BY_NAME)} commands`}
          onChange={setWantsNames}
        />
      </div>
      {count > 0 && <Table label="Totals in the range" rows={rows} columns={columns} />}
    </div>
  );
}
