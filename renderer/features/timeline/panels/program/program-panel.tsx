import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Analysis } from '#core/analysis/model.ts';
import { describeIterations } from '#core/analysis/summary.ts';
import type { WallPartName } from '#core/analysis/wall/parts.ts';
import { formatDuration } from '#core/base/units.ts';
import type { CommandType } from '#core/trace/model.ts';
import { app } from '../../../../model/app.ts';
import { Bar, Section, Spacer } from '../../../../ui/components/layout.tsx';
import { Segmented } from '../../../../ui/components/segmented.tsx';
import { useModel } from '../../../../ui/host.ts';
import { Shares } from '../findings/shares.tsx';
import { NoAnalysis } from '../no-analysis.tsx';
import { CallSites, IdleGaps } from './call-sites.tsx';
import { Phases, RangeField } from './phases.tsx';
import styles from './program.module.css';

const PAGES = [
  { value: 'sites', label: 'Call sites' },
  { value: 'gaps', label: 'Idle gaps' },
  { value: 'phases', label: 'Phases' },
] as const;
const COLOURED_AS: Partial<Record<WallPartName, CommandType>> = {
  kernels: 'kernel',
  transfers: 'write',
};

/** Where the wall time went: to which part, line, gap and phase. */
export default function ProgramPanel(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  const chosen = useModel(() => app.views.program.state.page);
  if (!run?.trace || !run.analysis?.wall)
    return <NoAnalysis run={run} icon={Clock} subject="wall times" />;
  const { trace, analysis, narrowed } = run;
  const whole = narrowed?.whole.analysis
    ? { ...narrowed.whole, analysis: narrowed.whole.analysis }
    : { trace, analysis };
  const page = chosen ?? (analysis.callSites.length > 0 ? 'sites' : 'phases');
  return (
    <div className={styles.program}>
      <div role="region" aria-label="Where the wall time went" tabIndex={0} className={styles.wall}>
        <WallParts analysis={analysis} />
      </div>
      <div className={styles.pages}>
        <Bar>
          <Segmented
            label="Time by"
            value={page}
            options={PAGES}
            onChange={(value) => app.views.program.change({ page: value })}
          />
          <Spacer />
          <RangeField key={narrowed?.range.text} text={narrowed?.range.text ?? ''} />
        </Bar>
        {page === 'sites' && <CallSites trace={trace} analysis={analysis} />}
        {page === 'gaps' && <IdleGaps trace={trace} analysis={analysis} />}
        {page === 'phases' && (
          <Phases trace={whole.trace} analysis={whole.analysis} chosen={narrowed?.range.text} />
        )}
      </div>
    </div>
  );
}

function WallParts({ analysis }: { analysis: Analysis }): ReactNode {
  const { ns = 0, parts = [] } = analysis.wall ?? {};
  const shares = parts.map((part) => ({ ...part, type: COLOURED_AS[part.name] }));
  const iterations = describeIterations(analysis);
  return (
    <Section title="Wall time" actions={<strong>{formatDuration(ns)}</strong>}>
      <Shares label="Parts of the wall time" shares={shares} wholeNs={ns} />
      {iterations && <p className={styles.muted}>{iterations}</p>}
    </Section>
  );
}
