import { useMemo, type ReactNode } from 'react';
import { formatCount, formatDuration, formatPercent, NO_VALUE } from '#core/base/units.ts';
import { describeMethod, NO_PATTERN_NOTE } from '#core/studies/work-groups/describe.ts';
import { groupIdOf } from '#core/analysis/work-groups/geometry.ts';
import { nameOfGroup, type MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import type { GroupStudy } from '#core/studies/work-groups/study.ts';
import type { GroupSummary } from '#core/analysis/work-groups/summary.ts';
import { Facts, Section } from '../../ui/components/layout.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './work-groups.module.css';

function timesOver(ns: number, meanNs: number): string {
  return meanNs > 0 ? `${(ns / meanNs).toFixed(ns < 100 * meanNs ? 1 : 0)}×` : NO_VALUE;
}

export function Figures({ summary, spreads, schedule }: GroupStudy): ReactNode {
  if (!summary) return null;
  const figures = [
    [
      'Imbalance',
      summary.repeats ? timesOver(summary.maxNs, summary.meanNs) : NO_VALUE,
      'The slowest group’s time over the mean',
    ],
    ['Median', formatDuration(spreads.duration?.median), 'The median group’s time'],
    [
      'Tail',
      formatPercent(!schedule || summary.disturbed ? null : summary.tailNs / summary.spanNs),
      'The share of the launch, at its end, in which at most half as many groups ran as at its peak',
    ],
  ];
  return (
    <dl className={styles.figures}>
      {figures.map(([label, value, meaning]) => (
        <div key={label} title={meaning}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function SlowestGroups({
  launch,
  summary,
}: {
  launch: MeasuredLaunch;
  summary: GroupSummary;
}): ReactNode {
  const selected = useModel(() => app.views.workGroups.state.group);
  const { duration, shape } = launch.times;
  const columns = useMemo(
    (): Column<number>[] => [
      { title: 'Group', width: 104, render: (group) => nameOfGroup(launch, group) },
      {
        title: 'Duration',
        numeric: true,
        width: 84,
        render: (group) => formatDuration(duration[group]),
      },
      {
        title: 'Of mean',
        numeric: true,
        width: 72,
        render: (group) => timesOver(duration[group], summary.meanNs),
      },
    ],
    [launch, duration, summary],
  );
  /** A slice moves to the layer that holds the group. */
  function show(group: number): void {
    const { cut } = app.views.workGroups.state;
    app.views.workGroups.change({
      group,
      cut: !cut || cut.at === null ? cut : { ...cut, at: groupIdOf(group, shape)[cut.axis] },
    });
  }
  if (!summary.repeats) {
    return (
      <Section title="Slowest groups">
        <p className={styles.caption}>{NO_PATTERN_NOTE}</p>
      </Section>
    );
  }
  return (
    <Section title="Slowest groups">
      <div className={styles.slowest}>
        <Table
          label="Slowest groups"
          rows={summary.slowest}
          columns={columns}
          isSelected={(group) => group === selected}
          onSelect={show}
        />
      </div>
    </Section>
  );
}

export function MethodFacts({ launch }: { launch: MeasuredLaunch }): ReactNode {
  const { times, local, range, dimensions, device } = launch;
  const chosen = range && !range.local ? ', the driver’s choice' : '';
  const shape = dimensions > 1 ? ` (${times.shape.slice(0, dimensions).join(' × ')})` : '';
  return (
    <Section title="Measurement">
      <Facts
        items={[
          ['Groups', formatCount(times.start.length) + shape],
          local && ['Local size', local.join(' × ') + chosen],
          device?.computeUnits !== undefined && ['Compute units', formatCount(device.computeUnits)],
          times.timedToPlain !== undefined && [
            'Timed to plain',
            `${times.timedToPlain.toFixed(2)}× the kernel’s time`,
          ],
        ]}
      />
      <p className={styles.caption}>{describeMethod(times)}</p>
    </Section>
  );
}
