import { CircleDot, FolderOpen, House, Keyboard, PanelLeft, Play, Square } from 'lucide-react';
import { type ReactNode } from 'react';
import { runCommand } from '../model/base/commands.ts';
import { Button, IconButton } from '../ui/components/button.tsx';
import { Select } from '../ui/components/inputs.tsx';
import { onDemand } from '../ui/components/on-demand.tsx';
import { Progress } from '../ui/components/progress.tsx';
import { chooseDevice, useDevices } from '../model/workbench/devices.ts';
import { showView, showWelcome, useLayout } from '../model/base/layout.ts';
import { canStop, useIsRunning, useRuns } from '../model/activities/runs.ts';
import { useWorkbench } from '../model/workbench/workbench.ts';
import styles from './toolbar.module.css';

const OrderingChoice = onDemand(() => import('./ordering-choice.tsx'));
const ExportMenu = onDemand(async () => ({
  default: (await import('../features/activities/export-menu.tsx')).ExportMenu,
}));

export function Toolbar(): ReactNode {
  const { welcome, view, sidebarOpen } = useLayout();
  const hasTarget = useWorkbench((state) => state.path !== null);
  return (
    <header className={styles.toolbar}>
      <h1 className={styles.name}>clscope</h1>
      <IconButton
        icon={House}
        label="Samples and recent files"
        aria-pressed={welcome}
        onClick={() => (welcome ? showView(view) : showWelcome())}
      />
      <DeviceChoice />
      {hasTarget && <OrderingChoice />}
      <RunControls hasTarget={hasTarget} />
      <div className={styles.group}>
        <Button variant="quiet" icon={FolderOpen} onClick={() => runCommand('file.open')}>
          Open
        </Button>
        <Button variant="quiet" icon={CircleDot} onClick={() => runCommand('run.record')}>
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
            onClick={() => runCommand('layout.sidebar')}
          />
        )}
        <IconButton icon={Keyboard} label="List the keys" onClick={() => runCommand('help.keys')} />
      </div>
    </header>
  );
}

function DeviceChoice(): ReactNode {
  const { devices, chosen, listing } = useDevices();
  const options = devices.map(({ index, name, type }) => ({
    value: String(index),
    label: `${type === 'cpu' || type === 'gpu' ? type.toUpperCase() : 'Device'} ${index} · ${name}`,
  }));
  const absence = listing ? 'Looking for devices…' : 'No OpenCL device';
  return (
    <Select
      aria-label="Device"
      title={chosen ? `${chosen.name} (${chosen.platform})` : undefined}
      className={styles.device}
      disabled={!chosen}
      value={String(chosen?.index ?? '')}
      options={chosen ? options : [{ value: '', label: absence }]}
      onChange={(index) => chooseDevice(devices[Number(index)])}
    />
  );
}

function RunControls({ hasTarget }: { hasTarget: boolean }): ReactNode {
  const running = useIsRunning();
  const stoppable = useRuns(canStop);
  const progress = useRuns(({ runs }) => runs.find((run) => run.progress)?.progress);
  return (
    <>
      <Button
        variant="primary"
        icon={Play}
        className={styles.solid}
        title={hasTarget ? 'Run and profile (Ctrl+Enter)' : 'Open a kernel or a workload first'}
        disabled={!hasTarget || running}
        onClick={() => runCommand('run.start')}
      >
        Run
      </Button>
      <Button
        icon={Square}
        className={styles.solid}
        title="Stop, and keep the commands that have finished (Ctrl+.)"
        disabled={!stoppable}
        onClick={() => runCommand('run.stop')}
      >
        Stop
      </Button>
      <div className={styles.status}>{progress && <Progress {...progress} />}</div>
    </>
  );
}
