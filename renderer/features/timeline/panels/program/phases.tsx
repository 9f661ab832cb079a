import { useMemo, useState, type ReactNode } from 'react';
import type { Analysis } from '#core/analysis/model.ts';
import { deviceTimeOf, durationsOf } from '#core/analysis/phases/iterations.ts';
import { RANGE_FORMS } from '#core/analysis/phases/range-text.ts';
import type { Trace } from '#core/trace/model.ts';
import { app } from '../../../../model/app.ts';
import { EmptyState } from '../../../../ui/components/empty-state.tsx';
import { TextInput } from '../../../../ui/components/inputs.tsx';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { narrowTo } from '../narrow-button.tsx';
import { countColumn, timeColumn } from './columns.ts';
import styles from './program.module.css';

interface Phase {
  /** Its RANGE. */
  text: string;
  remark?: string;
  depth: number;
  count: number;
  hostNs: number;
  deviceNs: number;
}

const MOST_WARM_UPS = 3;
const INDENT = 12;

function phasesOf(trace: Trace, { iterations, ranges }: Analysis): Phase[] {
  const named = ranges.byName.map(({ name, ...totals }) => ({
    ...totals,
    text: trace.names[name],
  }));
  if (!iterations) return named;
  const { first, count, warmUpCount, start, end } = iterations;
  const phase = (from: number, to: number, text: string, remark: string): Phase => ({
    ...{ text, remark, depth: 0, count: to - from },
    hostNs: end[to - 1] - start[from],
    deviceNs: deviceTimeOf(trace, iterations, from, to),
  });
  const one = (at: number, remark: string): Phase =>
    phase(at, at + 1, `iteration:${first + at}`, remark);
  const steady = durationsOf(iterations, warmUpCount);
  const nearest = (cost: (ns: number) => number): number =>
    warmUpCount + steady.reduce((best, ns, at) => (cost(ns) < cost(steady[best]) ? at : best), 0);
  const [typical, slowest] = [
    nearest((ns) => Math.abs(ns - iterations.medianNs)),
    nearest((ns) => -ns),
  ];
  const found = [
    ...Array.from({ length: Math.min(warmUpCount, MOST_WARM_UPS) }, (_, at) => one(at, 'warm-up')),
    ...(warmUpCount < count
      ? [
          phase(
            warmUpCount,
            count,
            'steady',
            warmUpCount > 0 ? 'after the warm-up' : 'all iterations',
          ),
          { ...one(typical, 'a typical one'), depth: 1 },
          ...(slowest === typical ? [] : [{ ...one(slowest, 'the slowest'), depth: 1 }]),
        ]
      : []),
  ];
  // The program's own names come first in a RANGE.
  const isFree = ({ text }: Phase): boolean =>
    !named.some((own) => own.text === text.split(':')[0]);
  return [...found.filter(isFree), ...named];
}

const COLUMNS: Column<Phase>[] = [
  {
    title: 'Click a phase to show only it',
    render: ({ text, remark, depth }) => (
      <span title={text} style={{ paddingLeft: Math.min(depth, 6) * INDENT }}>
        {text} <span className={styles.muted}>{remark}</span>
      </span>
    ),
  },
  countColumn('Count'),
  timeColumn('On the host', ({ hostNs }) => hostNs),
  timeColumn('Device', ({ deviceNs }) => deviceNs),
];

/** Those of the whole trace, so that one leads to the next. */
export function Phases({
  trace,
  analysis,
  chosen,
}: {
  trace: Trace;
  analysis: Analysis;
  chosen?: string;
}): ReactNode {
  const rows = useMemo(() => phasesOf(trace, analysis), [trace, analysis]);
  if (rows.length === 0) {
    return (
      <EmptyState title="No phases">
        No sequence of commands repeats for most of this trace. Name phases with NVTX, or drag
        across the timeline.
      </EmptyState>
    );
  }
  return (
    <Table
      label="Phases"
      rows={rows}
      columns={COLUMNS}
      isSelected={({ text }) => text === chosen}
      onSelect={({ text }) => narrowTo(text)}
    />
  );
}

export function RangeField({ text: given }: { text: string }): ReactNode {
  const [text, setText] = useState(given);
  return (
    <form
      className={styles.range}
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim() === '') app.run?.showWhole();
        else narrowTo(text.trim());
      }}
    >
      <TextInput
        aria-label="Range"
        placeholder="Range, as 1.5s..2s"
        title={`${RANGE_FORMS}. Press Enter.`}
        value={text}
        onChange={setText}
      />
    </form>
  );
}
