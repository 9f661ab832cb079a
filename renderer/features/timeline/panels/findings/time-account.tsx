import { useMemo, type ReactNode } from 'react';
import { outOfOrderGranted } from '#core/analysis/blind-spots.ts';
import { queueLabel } from '#core/analysis/commands.ts';
import { TYPE_PLURALS } from '#core/analysis/critical-path.ts';
import type { Analysis } from '#core/analysis/model.ts';
import { describeFloor, shareOfRun } from '#core/analysis/summary.ts';
import { countOf, formatPercent } from '#core/base/units.ts';
import { COMMAND_TYPES, type Trace } from '#core/trace/model.ts';
import { Button } from '../../../../ui/components/button.tsx';
import { Section } from '../../../../ui/components/layout.tsx';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { orderName } from '../../../../ui/timeline/scene/facts.ts';
import { app } from '../../../../model/app.ts';
import { Shares, type Share } from './shares.tsx';
import styles from './findings.module.css';
import { RankTable } from './rank-table.tsx';

interface AccountProps {
  trace: Trace;
  analysis: Analysis;
}

function showCriticalPath(): void {
  app.views.timeline.change({ criticalPath: true, query: '' });
  app.layout.showView('timeline');
}

/** The critical path's parts, the floor, the busy shares, and each queue's order. */
export function TimeAccount({ trace, analysis }: AccountProps): ReactNode {
  const { criticalPath, elapsedNs, activeNs, busyNs, overlapNs, idleNs } = analysis;
  const floor = describeFloor(analysis);
  const busy: Share[] = COMMAND_TYPES.flatMap((type) =>
    busyNs[type] ? { label: TYPE_PLURALS[type], type, ns: busyNs[type] } : [],
  );
  busy.push({ label: 'Two or more at once', ns: overlapNs }, { label: 'Idle', ns: idleNs });
  const link = criticalPath.rows.length > 0 && (
    <Button variant="link" onClick={showCriticalPath}>
      Show {countOf(criticalPath.rows.length, 'command')}
    </Button>
  );
  return (
    <>
      <RankTable ranks={analysis.ranks} />
      <Section title="Critical path" actions={link}>
        <Shares
          label="Parts of the critical path"
          shares={criticalPath.parts}
          wholeNs={elapsedNs}
        />
        {criticalPath.process && (
          <p className={styles.muted}>
            This is the path of {criticalPath.process}, which ends last.
          </p>
        )}
        {floor && <p className={styles.muted}>{floor}</p>}
      </Section>
      <Section title="Busy time">
        <Shares label="Busy time by kind" shares={busy} wholeNs={activeNs} />
      </Section>
      <Section title="Queues">
        <Queues trace={trace} analysis={analysis} />
      </Section>
    </>
  );
}

function Queues({ trace, analysis }: AccountProps): ReactNode {
  const { rows, columns } = useMemo(() => {
    const order = (title: string, of: (queue: number) => boolean | undefined): Column<number> => ({
      title,
      width: 88,
      render: (queue) => orderName(of(queue)),
    });
    const columns: Column<number>[] = [
      {
        title: 'Queue',
        width: trace.processes.length > 1 ? 168 : 72,
        render: (queue) => queueLabel(trace, queue),
      },
      order('Asked', (queue) => trace.queues[queue].outOfOrderAsked),
      order('Granted', (queue) => outOfOrderGranted(trace.queues[queue])),
      order('Observed', (queue) => analysis.queues[queue].outOfOrderObserved),
      {
        title: 'Busy',
        numeric: true,
        width: 52,
        render: (queue) => formatPercent(shareOfRun(analysis, analysis.queues[queue].busyNs)),
      },
    ];
    return { rows: [...trace.queues.keys()], columns };
  }, [trace, analysis]);
  return (
    <div className={styles.queues}>
      <Table label="Queues" rows={rows} columns={columns} />
    </div>
  );
}
