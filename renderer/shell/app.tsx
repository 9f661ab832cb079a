import '../ui/styles/global.css';
import { useEffect, type ReactNode } from 'react';
import { useCommands } from '../model/base/commands.ts';
import { onDemand } from '../ui/components/on-demand.tsx';
import { whileBusy } from '../platform/busy.ts';
import { devicesListed } from '../model/workbench/devices.ts';
import { useLayout } from '../model/base/layout.ts';
import { Welcome } from '../features/welcome/welcome.tsx';
import styles from './app.module.css';
import { WINDOW_COMMANDS } from './commands.ts';
import { Region } from './region.tsx';
import { Toolbar } from './toolbar.tsx';

const FIRST_FRAME_MS = 60;
const Workspace = onDemand(() => import('./workspace.tsx'));

/** Listing starts a process for each driver, which would take the cores from the first frame. */
function afterPaint(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, FIRST_FRAME_MS)));
}

export function App(): ReactNode {
  const welcome = useLayout((state) => state.welcome);
  useCommands(WINDOW_COMMANDS);
  useEffect(() => void whileBusy(afterPaint().then(devicesListed)), []);
  return (
    <div className={styles.app}>
      <Toolbar />
      <Region name="The window">{welcome ? <Welcome /> : <Workspace />}</Region>
    </div>
  );
}
