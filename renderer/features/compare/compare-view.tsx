import { Code, GitCompareArrows, Hourglass, Square, Trophy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Bar } from '../../ui/components/layout.tsx';
import { Progress } from '../../ui/components/progress.tsx';
import { useIsRunning } from '../../model/activities/runs.ts';
import { useWorkbench } from '../../model/workbench/workbench.ts';
import styles from './compare.module.css';
import { HostCodeDialog } from './host-code-dialog.tsx';
import { OrderingsDialog } from './orderings-dialog.tsx';
import { Results } from './results.tsx';
import { RunsDialog } from './runs-dialog.tsx';
import { compareOrderings, stopComparing, useCompare } from './store.ts';

function NothingCompared({ busy, hasTarget }: { busy: boolean; hasTarget: boolean }): ReactNode {
  // No spinner: without a GPU, drawing one takes cores from the device that is being timed.
  if (busy) {
    return (
      <EmptyState icon={Hourglass} title="Comparing">
        Nothing is drawn until the last round, so that the window does not disturb the timings.
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={GitCompareArrows} title="Which ordering is fastest?">
      {hasTarget
        ? 'Find the best ordering runs this workload on one queue and on several, with pageable and pinned memory, and shows the timelines together.'
        : 'Open a workload or a sample to compare its queue orderings.'}{' '}
      Earlier runs and saved traces can be compared too.
    </EmptyState>
  );
}

export default function CompareView(): ReactNode {
  const { compared, focus, progress, failure } = useCompare();
  const hasTarget = useWorkbench(({ path }) => path !== null);
  // Two jobs at once would spoil each other's timings.
  const canRun = !useIsRunning() && hasTarget && !progress;
  const [dialog, setDialog] = useState<'orderings' | 'runs' | 'code' | null>(null);
  const close = (): void => setDialog(null);
  const code = compared?.hostCode?.[focus];

  return (
    <div className={styles.view}>
      <Bar>
        <Button
          variant="primary"
          icon={Trophy}
          disabled={!canRun}
          onClick={() => void compareOrderings()}
        >
          Find the best ordering
        </Button>
        <Button disabled={!canRun} onClick={() => setDialog('orderings')}>
          Choose orderings…
        </Button>
        <Button disabled={!!progress} onClick={() => setDialog('runs')}>
          Runs and traces…
        </Button>
        <span className={styles.subject}>{!progress && compared?.title}</span>
        {progress && (
          <Progress label={progress.label} done={progress.done} total={progress.total} />
        )}
        {progress && (
          <Button icon={Square} onClick={stopComparing}>
            Stop comparing
          </Button>
        )}
        {code && !progress && (
          <Button icon={Code} onClick={() => setDialog('code')}>
            Host code
          </Button>
        )}
      </Bar>
      {failure && (
        <FailureBanner failure={failure} onDismiss={() => useCompare.setState({ failure: null })} />
      )}
      {compared && !progress ? (
        <Results compared={compared} />
      ) : (
        <NothingCompared busy={!!progress} hasTarget={hasTarget} />
      )}
      {dialog === 'orderings' && <OrderingsDialog onClose={close} />}
      {dialog === 'runs' && <RunsDialog onClose={close} />}
      {dialog === 'code' && code && (
        <HostCodeDialog
          name={distinctNames(compared.comparison)[focus]}
          code={code}
          onClose={close}
        />
      )}
    </div>
  );
}
