import { useState, type ReactNode } from 'react';
import type { NameDifference } from '#core/studies/compare/differences.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Tabs } from '../../ui/components/tabs.tsx';
import type { Compared } from '../../model/activities/comparison.ts';
import styles from './compare.module.css';
import { DifferencesTable } from './differences-table.tsx';
import { RankingChart } from './ranking-chart.tsx';
import { TimelineStack } from './timeline-stack.tsx';
import { VerdictBanner } from './verdict.tsx';

const TABS = [
  { id: 'differences', title: 'Time by name' },
  { id: 'method', title: 'Method' },
] as const;

function Method({ compared: { comparison } }: { compared: Compared }): ReactNode {
  return (
    <div className={styles.method} tabIndex={0}>
      {comparison.notes.map((text) => (
        <p key={text}>{text}</p>
      ))}
    </div>
  );
}

export function Results({ compared, focus }: { compared: Compared; focus: number }): ReactNode {
  const { comparison, runs } = compared;
  const [tab, setTab] = useState<(typeof TABS)[number]['id']>('differences');
  const [litName, setLitName] = useState<NameDifference | null>(null);
  const [before, after] = [runs[comparison.baseline ?? 0], runs[focus]];
  const name = distinctNames(comparison)[focus];
  const differences =
    before && after ? (
      <DifferencesTable before={before} after={after} onPoint={setLitName} />
    ) : (
      <EmptyState title={`${name} has no timeline`}>
        {comparison.results[focus].fault ??
          'The traces were too large to keep. Compare the runs again.'}
      </EmptyState>
    );

  return (
    <>
      <VerdictBanner compared={compared} />
      <div className={styles.results}>
        <TimelineStack {...{ compared, focus, litName }} />
        <div className={styles.figures}>
          <RankingChart comparison={comparison} focus={focus} />
          <div className={styles.details}>
            <Tabs
              label="Details"
              tabs={TABS}
              value={tab}
              onChange={(id) => setTab(id)}
              actions={<span className={styles.caption}>This: {name}</span>}
            >
              {tab === 'method' ? <Method compared={compared} /> : differences}
            </Tabs>
          </div>
        </div>
      </div>
    </>
  );
}
