import { Code, GitCompareArrows, Hourglass, Square, Trophy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { FailureBanner, StaleBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Bar, Spacer } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { WAITING } from '../../model/activities/activity.ts';
import { describeMeasured } from '../../model/activities/caption.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import styles from './compare.module.css';
import { HostCodeDialog } from './host-code-dialog.tsx';
import { OrderingsDialog } from './orderings-dialog.tsx';
import { Results } from './results.tsx';
import { RunsDialog } from './runs-dialog.tsx';

function Busy({ isRunning, label }: { isRunning: boolean; label: string }): ReactNode {
  if (!isRunning) return <EmptyState busy title={label} />;
  // No spinner: without a GPU, drawing one takes cores from the device that is being timed.
  return (
    <EmptyState icon={Hourglass} title={label === WAITING ? label : 'Comparing'}>
      Nothing is drawn until the last round, so that the window does not disturb the timings.
    </EmptyState>
  );
}

function NothingCompared({ hasTarget }: { hasTarget: boolean }): ReactNode {
  return (
    <EmptyState icon={GitCompareArrows} title="Which is fastest?">
      {hasTarget
        ? 'Find the best ordering runs this workload on one queue and on several, with pageable and pinned memory, and shows the timelines together.'
        : 'Open a workload or a sample to compare its queue orderings.'}{' '}
      After an edit, Compare with before runs the old and the new version in turns, and checks their
      outputs.
    </EmptyState>
  );
}

export default function CompareView(): ReactNode {
  const activity = useModel(() => app.activities.shown('compare'));
  const {
    id,
    status,
    compared,
    focus = 0,
    progress,
    failure,
  } = useModel(() => activity?.state) ?? {};
  const changes = useModelParts(() => activity && app.measure.changesSince(activity));
  const subject = useModel(() => (activity ? describeMeasured(activity) : ''));
  const hasTarget = useModel(() => app.workbench.state.path !== null);
  // Two jobs at once would spoil each other's timings.
  const canRun = !useModel(() => app.activities.isMeasuring) && hasTarget && !progress;
  const before = useModel(() => app.versions.before?.state.title);
  const [dialog, setDialog] = useState<'orderings' | 'runs' | 'code' | null>(null);
  const close = (): void => setDialog(null);
  const code = compared?.hostCode.at(focus);

  return (
    <div className={styles.view}>
      <Bar>
        <Button
          variant="primary"
          icon={Trophy}
          disabled={!canRun}
          onClick={() => app.notices.attempt(app.measure.compare())}
        >
          Find the best ordering
        </Button>
        <Button disabled={!canRun} onClick={() => setDialog('orderings')}>
          Choose orderings…
        </Button>
        <Button
          icon={GitCompareArrows}
          disabled={!canRun || !before}
          title={before ? `Against ${before}` : 'Run it, and then edit it'}
          onClick={() => app.commands.run('run.compare')}
        >
          Compare with before
        </Button>
        <Button disabled={!!progress} onClick={() => setDialog('runs')}>
          Runs and traces…
        </Button>
        <Spacer />
        {progress && (
          <Button icon={Square} onClick={() => app.activities.shown('compare')?.stop()}>
            Stop comparing
          </Button>
        )}
        {code && !progress && (
          <Button icon={Code} onClick={() => setDialog('code')}>
            Host code
          </Button>
        )}
      </Bar>
      {failure && <FailureBanner failure={failure} />}
      {compared && <StaleBanner changes={changes} />}
      {progress && <Busy isRunning={status === 'running'} label={progress.label} />}
      {!progress && compared && <Results key={id} {...{ compared, focus, subject }} />}
      {!progress && !compared && <NothingCompared hasTarget={hasTarget} />}
      {dialog === 'orderings' && <OrderingsDialog onClose={close} />}
      {dialog === 'runs' && <RunsDialog onClose={close} />}
      {dialog === 'code' && compared && code && (
        <HostCodeDialog
          name={distinctNames(compared.comparison)[focus]}
          code={code}
          onClose={close}
        />
      )}
    </div>
  );
}
