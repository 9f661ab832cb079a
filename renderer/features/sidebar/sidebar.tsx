import { ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { Button } from '../../ui/components/button.tsx';
import { Section } from '../../ui/components/layout.tsx';
import { Progress } from '../../ui/components/progress.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { RunsList } from './runs-list.tsx';
import { OpenSomething } from '../../ui/components/open-something.tsx';
import { KernelForm } from './kernel-form.tsx';
import { RunOrigin } from './run-origin.tsx';
import styles from './sidebar.module.css';
import { WorkloadForm } from './workload-form.tsx';

export function Sidebar(): ReactNode {
  const path = useModel(() => app.workbench.state.path);
  return (
    <div className={styles.sidebar} data-target={path !== null}>
      {path === null ? (
        <Section title="Workload">
          <p className={styles.muted}>Open a kernel or a workload to run it.</p>
          <div className={styles.buttons}>
            <OpenSomething />
          </div>
        </Section>
      ) : (
        <>
          <TargetHeading path={path} />
          <div key={path} className={styles.form}>
            <BuildProblem />
            {kindOfTarget(path) === 'workload' ? <WorkloadForm /> : <KernelForm path={path} />}
          </div>
        </>
      )}
      <div className={styles.runs}>
        <Section title="Runs">
          <RunsList />
        </Section>
      </div>
      <RunOrigin />
    </div>
  );
}

function TargetHeading({ path }: { path: string }): ReactNode {
  const building = useModel(() => app.workbench.state.building);
  const running = useModel(() => app.activities.isMeasuring);
  return (
    <div className={styles.target}>
      <button
        type="button"
        title={`Show the source of ${path}`}
        onClick={() => app.layout.showView('source')}
      >
        {fileName(path)}
      </button>
      {building && !running && <Progress label="Building" />}
      <Button
        icon={ScanSearch}
        title="Count what each line of the kernel does, and find what slows it (Ctrl+E)"
        disabled={running}
        onClick={() => app.commands.run('run.explain')}
      >
        Explain
      </Button>
    </div>
  );
}

function BuildProblem(): ReactNode {
  const failure = useModel(() => app.workbench.state.failure);
  if (!failure) return null;
  const noDriver = failure.kind === 'no-driver';
  const error = failure.diagnostics?.find(({ severity }) => severity === 'error');
  function show(): void {
    if (error) app.notices.attempt(app.workbench.showPlace(error));
    else app.layout.showView(noDriver ? 'devices' : 'source');
  }
  return (
    <p className={styles.problem}>
      <span>{failure.message}</span>
      <Button variant="link" onClick={show}>
        {noDriver ? 'See why' : 'Show in Source'}
      </Button>
    </p>
  );
}
