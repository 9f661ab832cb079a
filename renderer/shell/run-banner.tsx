import { useState, type ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import { FailureBanner } from '../ui/components/banner.tsx';
import { Button } from '../ui/components/button.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';

/** Why the active run failed, with a button for the next step where there is one. */
export function RunBanner(): ReactNode {
  const failure = useModel(() => app.run?.state.failure);
  const view = useModel(() => app.layout.state.view);
  const isInSight = useModel(() => app.onScreen === app.run);
  const isOfOpenFile = useModel(() => {
    const source = app.run?.state.source;
    return source?.kind === 'run' && source.request.target.path === app.workbench.state.path;
  });
  const [dismissed, setDismissed] = useState<Failure | null>(null);
  if (!failure || failure === dismissed || failure.kind === 'cancelled') return null;
  // These two views show their own, current account of such a failure.
  if (view === 'source' && isOfOpenFile && (failure.kind === 'build' || failure.diagnostics))
    return null;
  if (view === 'devices' || !isInSight) return null;
  return (
    <FailureBanner
      failure={failure}
      actions={<NextStep failure={failure} />}
      onDismiss={() => setDismissed(failure)}
    />
  );
}

function NextStep({ failure }: { failure: Failure }): ReactNode {
  const source = useModel(() => app.run?.state.source);
  const error = failure.diagnostics?.find(({ severity }) => severity === 'error');
  if (error && source?.kind === 'run') {
    const show = () => app.workbench.showPlace(error, source.request.target.path);
    return <Button onClick={() => app.notices.attempt(show())}>Go to line {error.line}</Button>;
  }
  if (failure.kind !== 'no-driver' && failure.kind !== 'unsupported') return null;
  return <Button onClick={() => app.layout.showView('devices')}>Show devices</Button>;
}
