import { useMemo, type ReactNode } from 'react';
import type { RankUse } from '#core/analysis/model.ts';
import { slowestFirst } from '#core/analysis/ranks.ts';
import { formatDuration } from '#core/base/units.ts';
import { Section } from '../../../../ui/components/layout.tsx';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import styles from './findings.module.css';

function time(title: string, of: (use: RankUse) => number | null): Column<RankUse> {
  return { title, numeric: true, width: 76, render: (use) => formatDuration(of(use)) };
}

const COLUMNS: Column<RankUse>[] = [
  { title: 'Rank', width: 112, render: ({ rank, host }) => (host ? `${rank} · ${host}` : rank) },
  time('Device', ({ deviceNs }) => deviceNs),
  time('Host', ({ hostNs }) => hostNs),
  time('In MPI', ({ waitingNs }) => waitingNs),
];

export function RankTable({ ranks }: { ranks: RankUse[] }): ReactNode {
  const rows = useMemo(() => slowestFirst(ranks), [ranks]);
  return (
    rows.length > 0 && (
      <Section title="Ranks, slowest first">
        <div className={styles.queues}>
          <Table label="Ranks" rows={rows} columns={COLUMNS} />
        </div>
      </Section>
    )
  );
}
