import { useState, type ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import { Banner, FailureBanner } from '../ui/components/banner.tsx';
import { Button } from '../ui/components/button.tsx';
import { Badge } from '../ui/components/layout.tsx';
import { app } from '../model/app.ts';
import { mayComeFromAProblem } from '../model/explanations.ts';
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
  if (mayComeFromAProblem(failure) && source?.kind === 'run') {
    const check = () => app.run && app.notices.attempt(app.explanations.checkRun(app.run));
    return (
      <Button title="Look for stray accesses, races and divergent barriers" onClick={check}>
        Check for problems
      </Button>
    );
  }
  if (failure.kind !== 'no-driver' && failure.kind !== 'unsupported') return null;
  return <Button onClick={() => app.layout.showView('devices')}>Show devices</Button>;
}

/** These put every figure of a run that seems to have ended well in doubt. */
function gravestWarning(): string | undefined {
  const { status, trace, analysis } = app.run?.state ?? {};
  if (status !== 'done' || !app.isRunInSight) return undefined;
  const idle = trace?.warnings.find(({ code }) => code === 'nothing-written');
  return (
    idle?.message ??
    (analysis?.partial.at(0) && `This is not the whole run. ${analysis.partial[0]}`)
  );
}

export function DoubtBanner(): ReactNode {
  const warning = useModel(gravestWarning);
  const id = useModel(() => app.run?.id);
  const [dismissedFor, dismissFor] = useState<string>();
  if (!warning || id === dismissedFor) return null;
  return <Banner tone="warning" title={warning} onDismiss={() => dismissFor(id)} />;
}

/** Stands beside the views' tabs, so that a trace's warnings go with it into each. */
export function RunWarnings(): ReactNode {
  const run = useModel(() => (app.isRunInSight ? app.run?.state : null));
  const warnings = [...(run?.trace?.warnings ?? []), ...(run?.analysis?.warnings ?? [])];
  if (warnings.length === 0) return null;
  return (
    <button type="button" onClick={() => app.layout.showPanel('findings')}>
      <Badge tone="warning" title={warnings.map(({ message }) => message).join('\n')}>
        {countOf(warnings.length, 'warning')}
      </Badge>
    </button>
  );
}
