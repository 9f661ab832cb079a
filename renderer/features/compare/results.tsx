import { useState, type ReactNode } from 'react';
import { describeEdit } from '#core/studies/compare/before-and-after.ts';
import type { NameDifference } from '#core/studies/compare/differences.ts';
import type { Edit } from '#core/studies/compare/model.ts';
import { describeFaults, distinctNames } from '#core/studies/compare/wording.ts';
import { savePicture } from '../../ui/charts/export-chart.ts';
import { usePictureExport } from '../../ui/charts/use-picture-export.ts';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Tabs } from '../../ui/components/tabs.tsx';
import { useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import type { Compared } from '../../model/activities/comparison.ts';
import styles from './compare.module.css';
import { DifferencesTable } from './differences-table.tsx';
import { pictureOf } from './picture.tsx';
import { RankingChart } from './ranking-chart.tsx';
import { TimelineStack } from './timeline-stack.tsx';
import { VerdictBanner, verdictOf } from './verdict.tsx';

const TABS = [
  { id: 'edits', title: 'Edits' },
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

function Edits({ edits }: { edits: Edit[] }): ReactNode {
  return (
    <div className={styles.method} tabIndex={0}>
      {edits.map((edit) => (
        <figure key={edit.name} aria-label={`Edits of ${edit.name}`} className={styles.edit}>
          <figcaption>{describeEdit(edit)}</figcaption>
          {edit.lines.map((line, place) => (
            <code key={place} data-sign={line[0]}>
              {line}
            </code>
          ))}
        </figure>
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
  const [tab, setTab] = useState<(typeof TABS)[number]['id']>(
    edits.length > 0 ? 'edits' : 'differences',
  );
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
        <TimelineStack {...{ compared, focus, litName }} />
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
              tabs={TABS.filter(({ id }) => id !== 'edits' || edits.length > 0)}
              value={tab}
              onChange={(id) => setTab(id)}
              actions={
                tab === 'differences' && <span className={styles.caption}>This: {name}</span>
              }
            >
              {tab === 'edits' && <Edits edits={edits} />}
              {tab === 'differences' && differences}
              {tab === 'method' && <Method compared={compared} />}
            </Tabs>
          </div>
        </div>
      </div>
    </>
  );
}
