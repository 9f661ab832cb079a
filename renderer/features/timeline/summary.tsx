import type { ReactNode } from 'react';
import { summaryPhrases } from '#core/analysis/summary.ts';
import { countOf } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Stopwatch } from '../../ui/components/progress.tsx';
import { useModel } from '../../ui/host.ts';
import { app } from '../../model/app.ts';
import type { AnalysedTrace } from '../../platform/worker/tasks.ts';
import styles from './view.module.css';

export function summaryOf({ trace, analysis }: AnalysedTrace): string[] {
  const commands = countOf(trace.commands.count, 'command');
  return analysis ? summaryPhrases(trace, analysis) : [`${commands} so far`];
}

export function Summary(analysed: AnalysedTrace): ReactNode {
  const { analysis } = analysed;
  const beganAt = useModel(() => app.run?.state.beganAt ?? null);
  const [first, ...others] = summaryOf(analysed);
  const findings = analysis && analysis.findings.length > 0 ? others.pop() : undefined;
  return (
    <p className={styles.summary} role="group" aria-label="Summary">
      <span className={styles.phrases} title={[first, ...others].join(' · ')}>
        {analysis?.wall?.isHeadline ? (
          <Button
            variant="link"
            title="Show where it went"
            onClick={() => app.layout.showPanel('program')}
          >
            <strong>{first}</strong>
          </Button>
        ) : (
          <strong>{first}</strong>
        )}
        {others.map((phrase) => ` · ${phrase}`)}
        {findings && ' ·'}
      </span>
      {findings && (
        <Button variant="link" onClick={() => app.layout.showPanel('findings')}>
          {findings}
        </Button>
      )}
      {!analysis && beganAt !== null && <Stopwatch since={beganAt} />}
    </p>
  );
}
