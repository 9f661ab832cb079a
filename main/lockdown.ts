import { app, session, type WebContents } from 'electron';

/** Must run before the app is ready. */
export function setSwitches(): void {
  app.commandLine.appendSwitch('no-proxy-server');
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
  // Isolation headers would also give the page shared memory, but Electron 41 ignores them,
  // and they cost a second renderer process at every start.
  app.commandLine.appendSwitch('enable-features', 'SharedArrayBuffer');
  // V8 does not count shared memory when it decides to collect, so the page has to tell it when.
  app.commandLine.appendSwitch('js-flags', '--expose-gc');
}

export function lockDownSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.on('will-download', (event) => event.preventDefault());
  // With any language set, Chromium fetches its dictionary even while checking is off.
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.webRequest.onBeforeRequest(
    { urls: ['*://*/*', 'ws://*/*', 'wss://*/*', 'file:///*'] },
    (_details, answer) => answer({ cancel: true }),
  );
}

export function lockDownPage(contents: WebContents): void {
  contents.on('will-frame-navigate', (event) => event.preventDefault());
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
}
