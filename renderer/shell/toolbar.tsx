import { CircleDot, FolderOpen, House, Keyboard, PanelLeft, Play, Square } from 'lucide-react';
import { type ReactNode } from 'react';
import { Button, IconButton } from '../ui/components/button.tsx';
import { onDemand } from '../ui/components/on-demand.tsx';
import { Progress } from '../ui/components/progress.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import { DeviceChoice } from './device-choice.tsx';
import styles from './toolbar.module.css';

const OrderingChoice = onDemand(() => import('./ordering-choice.tsx'));
const ExportMenu = onDemand(() => import('./export-menu.tsx'));

export function Toolbar(): ReactNode {
  const { welcome, view, sidebarOpen } = useModel(() => app.layout.state);
  const hasTarget = useModel(() => app.workbench.state.path !== null);
  return (
    <header className={styles.toolbar}>
      <h1 className={styles.name}>clscope</h1>
      <IconButton
        icon={House}
        label="Samples and recent files"
        aria-pressed={welcome}
        onClick={() => (welcome ? app.layout.showView(view) : app.layout.showWelcome())}
      />
      <DeviceChoice />
      {hasTarget && <OrderingChoice />}
      <RunControls hasTarget={hasTarget} />
      <div className={styles.group}>
        <Button variant="quiet" icon={FolderOpen} onClick={() => app.commands.run('file.open')}>
          Open
        </Button>
        <Button variant="quiet" icon={CircleDot} onClick={() => app.commands.run('run.record')}>
          Record
        </Button>
        {!welcome && <ExportMenu />}
      </div>
      <span className={styles.divider} />
      <div className={styles.group}>
        {!welcome && (
          <IconButton
            icon={PanelLeft}
            label={sidebarOpen ? 'Hide the sidebar' : 'Show the sidebar'}
            onClick={() => app.commands.run('layout.sidebar')}
          />
        )}
        <IconButton
          icon={Keyboard}
          label="List the keys"
          onClick={() => app.commands.run('help.keys')}
        />
      </div>
    </header>
  );
}

function RunControls({ hasTarget }: { hasTarget: boolean }): ReactNode {
  const running = useModel(() => app.activities.isMeasuring);
  const stoppable = useModel(() => app.activities.canStop);
  const progress = useModel(
    () => app.activities.state.all.findLast(({ state }) => state.progress)?.state.progress,
  );
  const connection = useModel(() => {
    const { awaited, chosen } = app.devices.state;
    return app.machines.at(awaited ?? chosen?.host)?.connection;
  });
  const shown = connection?.status === 'connecting' ? connection.progress : progress;
  return (
    <>
      <Button
        variant="primary"
        icon={Play}
        className={styles.solid}
        title={hasTarget ? 'Run and profile (Ctrl+Enter)' : 'Open a kernel or a workload first'}
        disabled={!hasTarget || running}
        onClick={() => app.commands.run('run.start')}
      >
        Run
      </Button>
      <Button
        icon={Square}
        className={styles.solid}
        title="Stop, and keep the commands that have finished (Ctrl+.)"
        disabled={!stoppable}
        onClick={() => app.commands.run('run.stop')}
      >
        Stop
      </Button>
      <div className={styles.status}>{shown && <Progress {...shown} />}</div>
    </>
  );
}
