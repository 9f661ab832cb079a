import { useState, type ReactNode } from 'react';
import type { NameDifference } from '#core/studies/compare/differences.ts';
import { describeFaults, distinctNames } from '#core/studies/compare/wording.ts';
import { savePicture } from '../../ui/charts/export-chart.ts';
import { usePictureExport } from '../../ui/charts/use-picture-export.ts';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Tabs } from '../../ui/components/tabs.tsx';
import { useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import type { Compared } from '../../model/activities/comparison.ts';
import { CallsToChange } from './calls-to-change.tsx';
import styles from './compare.module.css';
import { CountsTable } from './counts-table.tsx';
import { DifferencesTable } from './differences-table.tsx';
import { Edits } from './edits.tsx';
import { pictureOf } from './picture.tsx';
import { RankingChart } from './ranking-chart.tsx';
import { TimelineStack } from './timeline-stack.tsx';
import { VerdictBanner, verdictOf } from './verdict.tsx';

const TABS = [
  { id: 'calls', title: 'Calls to change' },
  { id: 'edits', title: 'Edits' },
  { id: 'counts', title: 'Counts' },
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

interface ResultsProps {
  compared: Compared;
  focus: number;
  /** What was measured. */
  subject: string;
}

export function Results({ compared, focus, subject }: ResultsProps): ReactNode {
  const { comparison, runs } = compared;
  const { edits = [] } = comparison;
  const theme = useTheme();
  const isOneLaunch = comparison.versionsOf === 'kernel';
  // The timeline of one launch is one bar, so the edits take its room.
  const editsLead = isOneLaunch && edits.length > 0;
  const isShown = {
    calls: comparison.results.some(({ changes }) => changes?.length),
    edits: edits.length > 0 && !editsLead,
    counts: !!comparison.counts,
    differences: !isOneLaunch,
    method: true,
  };
  const tabs = TABS.filter(({ id }) => isShown[id]);
  const [tab, setTab] = useState(tabs[0].id);
  usePictureExport((extension) =>
    savePicture(app, extension, pictureOf(compared, focus, subject, theme)),
  );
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
      <p className={styles.subject} title={subject}>
        {subject}
      </p>
      <div className={styles.results}>
        {editsLead ? <Edits edits={edits} /> : <TimelineStack {...{ compared, focus, litName }} />}
        <div className={styles.figures}>
          <RankingChart
            {...{ comparison, focus }}
            caption={{
              subject,
              warnings: [
                ...describeFaults(comparison),
                ...(comparison.cautions ?? []),
                ...verdictOf(compared).warnings,
              ],
            }}
          />
          <div className={styles.details}>
            <Tabs
              label="Details"
              tabs={tabs}
              value={tab}
              onChange={(id) => setTab(id)}
              actions={
                tab === 'differences' && <span className={styles.caption}>This: {name}</span>
              }
            >
              {tab === 'calls' && <CallsToChange comparison={comparison} focus={focus} />}
              {tab === 'edits' && <Edits edits={edits} />}
              {tab === 'counts' && <CountsTable {...{ comparison, focus }} />}
              {tab === 'differences' && differences}
              {tab === 'method' && <Method compared={compared} />}
            </Tabs>
          </div>
        </div>
      </div>
    </>
  );
}
