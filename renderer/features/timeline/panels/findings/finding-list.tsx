import {
  CircleAlert,
  CircleCheck,
  Info,
  Lightbulb,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { describeGain } from '#core/analysis/findings/estimate.ts';
import { describeHazard } from '#core/analysis/findings/hazards.ts';
import type { Analysis, Finding } from '#core/analysis/model.ts';
import { describeUnchecked } from '#core/analysis/summary.ts';
import { countOf, formatCount } from '#core/base/units.ts';
import { NO_STACK } from '#core/trace/host-model.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import { callSiteOf } from '#core/trace/stacks.ts';
import { Button } from '../../../../ui/components/button.tsx';
import { reveal, selectionOfRows } from '../../reveal.ts';
import { SiteLine } from '../call-stack.tsx';
import styles from './findings.module.css';

const ICONS: Record<Finding['severity'] | 'warning' | 'none', LucideIcon> = {
  problem: CircleAlert,
  advice: Lightbulb,
  note: Info,
  warning: TriangleAlert,
  none: CircleCheck,
};
const MOST_HAZARDS = 100;

function Entry({ kind, children }: { kind: keyof typeof ICONS; children: ReactNode }): ReactNode {
  const Icon = ICONS[kind];
  return (
    <li data-kind={kind} className={styles.entry}>
      <Icon role="img" aria-label={kind} />
      <div>{children}</div>
    </li>
  );
}

function ShowLink({ rows, title }: { rows: CommandRow[]; title: string }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Button
      variant="link"
      className={styles.show}
      onClick={() => reveal(selectionOfRows(rows, title))}
    >
      Show {countOf(rows.length, 'command')}
    </Button>
  );
}

function FindingEntry({
  trace,
  analysis,
  finding,
}: {
  trace: Trace;
  analysis: Analysis;
  finding: Finding;
}): ReactNode {
  const { severity, title, evidence, nextStep, rows, detail, stack = NO_STACK } = finding;
  const site = callSiteOf(trace, stack);
  const gain = describeGain(analysis, finding);
  return (
    <Entry kind={severity}>
      <div className={styles.title}>
        <h3>{title}</h3>
        <ShowLink rows={rows} title={title} />
      </div>
      <p className={styles.muted}>{evidence}</p>
      {detail && (
        <pre className={styles.detail} tabIndex={0}>
          {detail}
        </pre>
      )}
      {site && <SiteLine frame={site} />}
      <p>{nextStep}</p>
      {gain && <p className={styles.gain}>{gain}</p>}
    </Entry>
  );
}

export function FindingList({ trace, analysis }: { trace: Trace; analysis: Analysis }): ReactNode {
  const { findings, hazards, hazardCount } = analysis;
  const unchecked = describeUnchecked(analysis);
  return (
    <ul className={styles.list}>
      {findings.map((finding, at) => (
        <FindingEntry key={at} {...{ trace, analysis, finding }} />
      ))}
      {findings.length === 0 && (
        <Entry kind={unchecked.length > 0 ? 'note' : 'none'}>
          <h3>No findings</h3>
          <p className={styles.muted}>
            None of the patterns that were looked for stands out. The critical path shows what to
            shorten.
          </p>
        </Entry>
      )}
      {hazardCount > 1 && (
        <Entry kind="problem">
          <details>
            <summary>
              {hazardCount > MOST_HAZARDS ? `The first ${MOST_HAZARDS} of ` : 'All '}
              {formatCount(hazardCount)} hazards
            </summary>
            {hazards.slice(0, MOST_HAZARDS).map((hazard, at) => (
              <p key={at} className={styles.title}>
                {hazard.possible && 'Possibly: '}
                {describeHazard(trace, hazard)}
                <ShowLink rows={hazard.rows} title="A hazard" />
              </p>
            ))}
          </details>
        </Entry>
      )}
      {[...trace.warnings, ...analysis.warnings].map(({ message }, at) => (
        <Entry key={`warning ${at}`} kind="warning">
          {message}
        </Entry>
      ))}
      {unchecked.map((sentence) => (
        <Entry key={sentence} kind="note">
          <p className={styles.muted}>{sentence}</p>
        </Entry>
      ))}
    </ul>
  );
}
