import { useState, type ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import { FailureBanner } from '../ui/components/banner.tsx';
import { Button } from '../ui/components/button.tsx';
import { showView, useLayout } from '../model/base/layout.ts';
import { activeRun, useRuns } from '../model/activities/runs.ts';
import { showSource, useWorkbench } from '../model/workbench/workbench.ts';

/** Why the active run failed, with a button for the next step where there is one. */
export function RunBanner(): ReactNode {
  const failure = useRuns((state) => activeRun(state)?.failure);
  const view = useLayout((state) => state.view);
  const [dismissed, setDismissed] = useState<Failure | null>(null);
  if (!failure || failure === dismissed || failure.kind === 'cancelled') return null;
  // These two views show their own, current account of such a failure.
  if (view === 'source' && (failure.kind === 'build' || failure.diagnostics)) return null;
  if (view === 'devices') return null;
  return (
    <FailureBanner
      failure={failure}
      actions={<NextStep failure={failure} />}
      onDismiss={() => setDismissed(failure)}
    />
  );
}

function NextStep({ failure }: { failure: Failure }): ReactNode {
  const hasTarget = useWorkbench((state) => state.path !== null);
  const error = failure.diagnostics?.find(({ severity }) => severity === 'error');
  if (error && hasTarget) {
    return <Button onClick={() => showSource(error)}>Go to line {error.line}</Button>;
  }
  if (failure.kind !== 'no-driver' && failure.kind !== 'unsupported') return null;
  return <Button onClick={() => showView('devices')}>Show devices</Button>;
}
