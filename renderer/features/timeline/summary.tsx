import type { ReactNode } from 'react';
import { summaryPhrases } from '#core/analysis/summary.ts';
import { countOf, formatDuration } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { spanOf } from '../../ui/timeline/scene/viewport.ts';
import { app } from '../../model/app.ts';
import type { AnalysedTrace } from '../../platform/worker/tasks.ts';
import styles from './view.module.css';

export function summaryOf({ trace, index, analysis }: AnalysedTrace): string[] {
  const commands = countOf(trace.commands.count, 'command');
  return analysis
    ? summaryPhrases(trace, analysis)
    : [`${commands} so far`, formatDuration(spanOf(index.extent))];
}

export function Summary(analysed: AnalysedTrace): ReactNode {
  const { trace, analysis } = analysed;
  const [first, ...others] = summaryOf(analysed);
  const findings = analysis && analysis.findings.length > 0 ? others.pop() : undefined;
  const warnings = [...trace.warnings, ...(analysis?.warnings ?? [])];
  return (
    <p className={styles.summary} role="group" aria-label="Summary">
      <span className={styles.phrases} title={[first, ...others].join(' · ')}>
        <strong>{first}</strong>
        {others.map((phrase) => ` · ${phrase}`)}
        {findings && ' ·'}
      </span>
      {findings && (
        <Button variant="link" onClick={() => app.layout.showPanel('findings')}>
          {findings}
        </Button>
      )}
      {warnings.length > 0 && (
        <button type="button" onClick={() => app.layout.showPanel('findings')}>
          <Badge tone="warning" title={warnings.map(({ message }) => message).join('\n')}>
            {countOf(warnings.length, 'warning')}
          </Badge>
        </button>
      )}
    </p>
  );
}
