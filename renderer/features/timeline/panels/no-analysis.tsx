import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../../../ui/components/empty-state.tsx';
import { isBusy } from '../../../model/activities/activity.ts';
import type { RunState } from '../../../model/activities/run.ts';

interface NoAnalysisProps {
  run: RunState | null;
  icon: LucideIcon;
  /** What the panel would show, in the plural. */
  subject: string;
}

export function NoAnalysis({ run, icon, subject }: NoAnalysisProps): ReactNode {
  if (run && isBusy(run)) {
    return <EmptyState busy title={`The ${subject} follow once the trace is whole`} />;
  }
  return (
    <EmptyState icon={icon} title={`No ${subject} yet`}>
      {run
        ? 'No command of this run has times. Run it again, or open a trace.'
        : 'Run a kernel, or open a trace.'}
    </EmptyState>
  );
}
