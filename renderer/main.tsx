import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { connectCommands } from './shell/commands/connect.ts';
import { whileBusy } from './platform/busy.ts';
import { followAppEvents } from './shell/app-events.ts';
import { Overlays } from './shell/overlays.tsx';
import { reportError } from './model/base/notices.ts';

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
