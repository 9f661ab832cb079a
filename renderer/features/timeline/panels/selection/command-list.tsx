import { useMemo, type ReactNode } from 'react';
import { queueLabel } from '#core/analysis/commands.ts';
import { countOf, formatBytes, formatDuration, NO_VALUE } from '#core/base/units.ts';
import { formatInstant } from '#core/timeline/axis.ts';
import { COMMAND_STATUSES, NONE, type CommandRow, type Trace } from '#core/trace/model.ts';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { CommandName } from '../../../../ui/timeline/command-name.tsx';
import { revealCommands } from '../../reveal.ts';
import styles from './selection.module.css';

function columnsOf(trace: Trace): Column<CommandRow>[] {
  const { name, queue, status, start, end, bytes } = trace.commands;
  const duration = (row: CommandRow): number => end[row] - start[row];
  return [
    {
      title: 'Command',
      render: (row) => <CommandName trace={trace} row={row} />,
      sortBy: (row) => trace.names[name[row]],
    },
    {
      title: 'Queue',
      width: 110,
      render: (row) => (queue[row] === NONE ? NO_VALUE : queueLabel(trace, queue[row])),
      sortBy: (row) => queue[row],
    },
    {
      title: 'Start',
      numeric: true,
      width: 130,
      render: (row) => (Number.isNaN(start[row]) ? NO_VALUE : formatInstant(start[row])),
      sortBy: (row) => start[row],
    },
    {
      title: 'Duration',
      numeric: true,
      render: (row) => formatDuration(duration(row)),
      sortBy: duration,
    },
    {
      title: 'Size',
      numeric: true,
      render: (row) => formatBytes(bytes[row]),
      sortBy: (row) => bytes[row],
    },
    {
      title: 'Status',
      width: 90,
      render: (row) => COMMAND_STATUSES[status[row]],
      sortBy: (row) => status[row],
    },
  ];
}

export function CommandList({
  trace,
  rows,
  title,
}: {
  trace: Trace;
  rows: CommandRow[];
  title: string;
}): ReactNode {
  const columns = useMemo(() => columnsOf(trace), [trace]);
  return (
    <div className={styles.listing}>
      <div className={styles.heading}>
        <h2>{title}</h2>
        <span className={styles.muted}>
          {countOf(rows.length, 'command')} · double-click one for its details
        </span>
      </div>
      <Table
        label="Selected commands"
        rows={rows}
        columns={columns}
        onActivate={(row) => revealCommands([row])}
      />
    </div>
  );
}
