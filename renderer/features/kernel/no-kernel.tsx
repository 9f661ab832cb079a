/** The Kernel view while it has no kernel to show. */
import { ScanSearch, Square, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { ExplanationActivity } from '../../model/activities/explanation.ts';
import { app } from '../../model/app.ts';
import { mayComeFromAProblem } from '../../model/explanations.ts';
import { FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { OpenSomething } from '../../ui/components/open-something.tsx';
import { useModel } from '../../ui/host.ts';
import { explainAgain } from './kernel-bar.tsx';
import styles from './kernel.module.css';

export function NothingExplained(): ReactNode {
  const path = useModel(() => app.workbench.state.path);
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  const isRecording = useModel(() => app.run?.state.source.kind === 'record');
  const explain = path !== null && (
    <Button
      variant="primary"
      icon={ScanSearch}
      disabled={isMeasuring}
      onClick={() => app.commands.run('run.explain')}
    >
      Explain {fileName(path)}
    </Button>
  );
  return (
    <EmptyState
      icon={ScanSearch}
      title="Why is this kernel slow?"
      actions={explain || <OpenSomething />}
    >
      A copy of the kernel counts what each line does with its real inputs, and checks it for stray
      accesses and races. Your file is not changed.{' '}
      {isRecording
        ? 'For a kernel of the recording, select a launch on the timeline.'
        : path === null && 'Open a kernel or a sample first.'}
    </EmptyState>
  );
}

/** The next step that its failure calls for, if it calls for one. */
export function AfterFailure({ activity }: { activity: ExplanationActivity }): ReactNode {
  const failure = useModel(() => activity.state.failure);
  const error = failure?.diagnostics?.find(({ severity }) => severity === 'error');
  if (error) {
    const show = () => app.notices.attempt(app.workbench.showPlace(error, activity.path));
    return <Button onClick={show}>Go to line {error.line}</Button>;
  }
  if (failure?.kind === 'no-driver')
    return <Button onClick={() => app.layout.showView('devices')}>Show devices</Button>;
  if (!failure || !mayComeFromAProblem(failure) || activity.request?.problemsOnly) return null;
  return <Button onClick={() => explainAgain({ problemsOnly: true })}>Check for problems</Button>;
}

export function Unfinished({ activity }: { activity: ExplanationActivity }): ReactNode {
  const { progress, failure, status } = useModel(() => activity.state);
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  if (progress) {
    const stop = (
      <Button icon={Square} aria-label="Stop explaining" onClick={() => activity.stop()}>
        Stop
      </Button>
    );
    return <EmptyState busy title={progress.label} actions={status === 'running' && stop} />;
  }
  const again = (
    <Button disabled={isMeasuring} onClick={() => explainAgain()}>
      Try again
    </Button>
  );
  if (!failure || failure.kind === 'cancelled') {
    return (
      <EmptyState icon={ScanSearch} title="No kernel was explained" actions={again}>
        {status === 'done'
          ? 'This file launches no kernel.'
          : 'It was stopped before the first was done.'}
      </EmptyState>
    );
  }
  // Such as a computer without clang, where nothing is wrong with the kernel.
  if (failure.kind === 'unsupported') {
    return (
      <EmptyState icon={TriangleAlert} title={failure.message} actions={again}>
        {failure.hint}
      </EmptyState>
    );
  }
  return (
    <div className={styles.view}>
      <FailureBanner failure={failure} actions={<AfterFailure activity={activity} />} />
      <div className={styles.rest}>
        <EmptyState icon={TriangleAlert} title="No kernel was explained" actions={again}>
          Mend what the message names, and try again.
        </EmptyState>
      </div>
    </div>
  );
}
