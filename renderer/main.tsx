import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { connectCommands } from './commands/connect.ts';
import { whileBusy } from './platform/activity.ts';
import { followAppEvents } from './platform/app-events.ts';
import { Overlays } from './platform/overlays.tsx';
import { reportError } from './state/notices.ts';

window.addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  reportError(event.reason);
});

const root = createRoot(document.querySelector('#root') ?? document.body);
flushSync(() =>
  root.render(
    <>
      <App />
      <Overlays />
    </>,
  ),
);
followAppEvents().catch(reportError);
void whileBusy(connectCommands());
