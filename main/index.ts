/** Opens the window first and loads the rest meanwhile, since the page takes longest to start. */
import { join } from 'node:path';
import { app, dialog, ipcMain, Menu, type BrowserWindow, type IpcMainEvent } from 'electron';
import { CHANNELS } from '#core/protocol/app/channels.ts';
import { toFailure } from '#core/base/errors.ts';
import { filesOnCommandLine } from './command-line.ts';
import type { Desktop } from './desktop.ts';
import { lockDownSession, setSwitches } from './lockdown.ts';
import { PAGE_URL, registerAppScheme, serveApp } from './protocol.ts';
import { SettingsFile } from './settings-file.ts';
import { createWindow, loadPage } from './window.ts';

function isFromPage({ senderFrame }: IpcMainEvent, window: BrowserWindow): boolean {
  return senderFrame === window.webContents.mainFrame && senderFrame.url === PAGE_URL;
}

async function openDesktop(): Promise<Desktop> {
  setSwitches();
  registerAppScheme();
  Menu.setApplicationMenu(null);
  const settings = new SettingsFile(join(app.getPath('userData'), 'settings.json'));

  await app.whenReady();
  lockDownSession();
  serveApp(join(import.meta.dirname, '../renderer'));
  const window = createWindow(settings, join(import.meta.dirname, '../preload/index.cjs'));
  loadPage(window);

  const desktop = import('./desktop.ts').then(({ serveWindow }) => serveWindow(window, settings));
  ipcMain.on(CHANNELS.connect, (event) => {
    const port = event.ports.at(0);
    if (port && isFromPage(event, window)) void desktop.then(({ connect }) => connect(port));
  });
  ipcMain.on(CHANNELS.drop, (event, paths) => {
    if (isFromPage(event, window)) void desktop.then(({ open }) => open(paths));
  });
  return desktop;
}

const files = filesOnCommandLine(process.argv, process.defaultApp, process.cwd());
if (app.requestSingleInstanceLock(files)) {
  const desktop = openDesktop();
  const open = (paths: unknown): void => void desktop.then(({ open }) => open(paths));
  open(files);
  app.on('second-instance', (_event, _argv, _folder, paths) => open(paths));
  app.on('open-file', (event, path) => {
    event.preventDefault();
    open([path]);
  });
  desktop.catch((error: unknown) => {
    dialog.showErrorBox('clscope could not start', toFailure(error).message);
    app.exit(1);
  });
} else {
  app.quit();
}
