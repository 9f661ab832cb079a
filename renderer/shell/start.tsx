import '../ui/styles/global.css';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Welcome } from '../features/welcome/welcome.tsx';
import { app, createApp } from '../model/app.ts';
import { connectionOver, openPort } from '../platform/connection.ts';
import { taskRunner } from '../platform/worker/client.ts';
import { ErrorBoundary } from '../ui/components/error-boundary.tsx';
import { onDemand } from '../ui/components/on-demand.tsx';
import { HostContext, useModel } from '../ui/host.ts';
import styles from './app.module.css';
import { windowCommands } from './commands.ts';
import { keepMenuCurrent, listenToKeys } from './input.ts';
import { Overlays } from './overlays.tsx';
import { Toolbar } from './toolbar.tsx';

const FIRST_FRAME_MS = 60;
const Workspace = onDemand(() => import('./workspace.tsx'));

function Window(): ReactNode {
  const welcome = useModel(() => app.layout.state.welcome);
  return (
    <div className={styles.app}>
      <Toolbar />
      <ErrorBoundary name="The window" resetKey={welcome}>
        {welcome ? <Welcome /> : <Workspace />}
      </ErrorBoundary>
    </div>
  );
}

function afterPaint(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, FIRST_FRAME_MS)));
}

/** All that the window does begins here. */
export async function start(): Promise<void> {
  const connection = connectionOver(openPort());
  createApp({ ...connection, runTask: taskRunner(), startup: await connection.api.start() });
  app.commands.register(windowCommands());

  addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    app.notices.reportError(event.reason);
  });
  addEventListener('pagehide', () => app.activities.forgetClosed());
  listenToKeys();

  const root = createRoot(document.querySelector('#root') ?? document.body);
  flushSync(() =>
    root.render(
      <HostContext value={app}>
        <Window />
        <Overlays />
      </HostContext>,
    ),
  );
  app.start();
  app.notices.attempt(keepMenuCurrent());
  // Listing starts a process for each driver, which would take the cores from the first frame.
  app.notices.attempt(afterPaint().then(() => app.devices.listed()));
}
