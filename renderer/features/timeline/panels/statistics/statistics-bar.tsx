import { useMemo, type ReactNode } from 'react';
import type { Analysis, NameStatistics } from '#core/analysis/model.ts';
import { describeWhatIf, formatGain } from '#core/analysis/replay/gains.ts';
import { SPLIT_NAMES, SPLITS, type SplitName } from '#core/analysis/splits.ts';
import type { Statistics } from '#core/analysis/statistics.ts';
import { shortened } from '#core/base/shorten.ts';
import type { Trace } from '#core/trace/model.ts';
import { app } from '../../../../model/app.ts';
import { Select } from '../../../../ui/components/inputs.tsx';
import { Spacer } from '../../../../ui/components/layout.tsx';
import type { Column } from '../../../../ui/components/table.tsx';
import { useAnswer, useModel } from '../../../../ui/host.ts';
import styles from './statistics.module.css';

const FACTORS = ['1.25', '1.5', '2', '4', '10'].map((value) => ({ value, label: `${value}×` }));

function useSplit(trace: Trace): SplitName | null {
  const by = useModel(() => app.views.statistics.state.splitBy);
  return by && SPLITS[by].appliesTo(trace) ? by : null;
}

/** The statistics by name stand until the split ones are there. */
export function useSplitStatistics(trace: Trace, analysis: Analysis): Statistics {
  const by = useSplit(trace);
  const { answer } = useAnswer(
    'statistics',
    useMemo(() => by && { trace, by }, [trace, by]),
  );
  return answer ?? analysis;
}

export function withPartColumn(
  columns: Column<NameStatistics>[],
  by?: SplitName,
): Column<NameStatistics>[] {
  if (!by) return columns;
  const partOf = ({ split }: NameStatistics): string => split?.part ?? '';
  const render = (entry: NameStatistics): ReactNode => (
    <span title={partOf(entry)}>{partOf(entry)}</span>
  );
  return columns.toSpliced(1, 0, { title: SPLITS[by].title, render, sortBy: partOf });
}

interface BarProps {
  trace: Trace;
  analysis: Analysis;
  entry: NameStatistics;
}

export function StatisticsBar(props: BarProps): ReactNode {
  const { trace, entry } = props;
  const by = useSplit(trace);
  const options = useMemo(
    () => [
      { value: '' as const, label: 'By name' },
      ...SPLIT_NAMES.filter((name) => SPLITS[name].appliesTo(trace)).map((value) => ({
        value,
        label: `By ${SPLITS[value].title.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`,
      })),
    ],
    [trace],
  );
  return (
    <div className={styles.bar}>
      <Select<SplitName | ''>
        aria-label="Split the statistics"
        value={by ?? ''}
        options={options}
        onChange={(value) => app.views.statistics.change({ splitBy: value || null })}
      />
      <Spacer />
      {entry.type === 'kernel' && <WhatIf {...props} />}
    </div>
  );
}

function WhatIf({ trace, analysis, entry }: BarProps): ReactNode {
  const factor = useModel(() => app.views.statistics.state.factor);
  const kernel = trace.names[entry.name];
  const question = useMemo(
    () => ({ trace, kernel, factor: Number(factor) }),
    [trace, kernel, factor],
  );
  const { answer } = useAnswer('whatIf', question);
  const gainNs = answer?.gainNs;
  const text = gainNs
    ? `saves ${formatGain(analysis, gainNs)}, derived`
    : gainNs === 0
      ? 'saves nothing, derived'
      : 'unknown';
  return (
    <>
      <span>If {shortened(kernel, 18)} were</span>
      <Select
        aria-label="Times as fast"
        value={factor}
        options={FACTORS}
        onChange={(chosen) => app.views.statistics.change({ factor: chosen })}
      />
      <span>as fast:</span>
      <output
        aria-label="Gain"
        title={
          answer &&
          `With every launch of ${kernel} ${factor} times as fast, ${describeWhatIf(analysis, answer)}.`
        }
      >
        {answer ? text : '…'}
      </output>
    </>
  );
}
