import '../styles/global.css';
import { useEffect, type ReactNode } from 'react';
import { useCommands } from '../commands/registry.ts';
import { onDemand } from '../components/on-demand.tsx';
import { devicesListed } from '../state/devices.ts';
import { useLayout } from '../state/layout.ts';
import { Welcome } from '../welcome/welcome.tsx';
import styles from './app.module.css';
import { WINDOW_COMMANDS } from './commands.ts';
import { Region } from './region.tsx';
import { Toolbar } from './toolbar.tsx';

const Workspace = onDemand(() => import('./workspace.tsx'));

export function App(): ReactNode {
  const welcome = useLayout((state) => state.welcome);
  useCommands(WINDOW_COMMANDS);
  useEffect(() => void devicesListed(), []);
  return (
    <div className={styles.app}>
      <Toolbar />
      <Region name="The window">{welcome ? <Welcome /> : <Workspace />}</Region>
    </div>
  );
}
