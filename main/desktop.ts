/** Puts the main process's parts together into the service that the page talks to. */
import { join } from 'node:path';
import { app, clipboard, nativeTheme, type BrowserWindow } from 'electron';
import * as z from 'zod';
import type { MenuItem } from '#core/protocol/app/menu.ts';
import { filesOf } from '#core/protocol/app/run-summary.ts';
import type { AppEvent } from '#core/protocol/app/service.ts';
import { installation } from '#system/installation/index.ts';
import { FileAccess } from './file-access.ts';
import { servePort, type Port, type Service } from './gateway.ts';
import { finishBeforeQuit, recoverFromCrashes } from './lifetime.ts';
import { Mailbox } from './mailbox.ts';
import { showMenu } from './menu.ts';
import { RunStore } from './run-store.ts';
import {
  confirmLaunch,
  confirmPrefix,
  confirmReading,
  dialogService,
  workingFolder,
} from './services/dialogs.ts';
import { fileService } from './services/files.ts';
import { jobService } from './services/jobs.ts';
import { Machines } from './services/machines.ts';
import { unsavedService } from './services/unsaved.ts';
import type { SettingsFile } from './settings-file.ts';
import { WorkloadGuard } from './workload-guard.ts';

export interface Desktop {
  connect: (port: Port) => void;
  /** Shows the window with files that the user named outside the page. */
  open: (paths: unknown) => void;
}

const MOST_RECENT_FILES = 10;
/** How long a quit waits for the end of a stopped job to come from another machine. */
const LINK_PATIENCE_MS = 3000;
const pathList = z.array(z.string()).catch([]);

export function serveWindow(window: BrowserWindow, settings: SettingsFile): Desktop {
  const events = new Mailbox<AppEvent>();
  const access = new FileAccess(
    [installation.samples, installation.examples],
    settings.values.chosenFiles,
    (chosenFiles) => settings.change({ chosenFiles }),
  );
  const runs = new RunStore(join(app.getPath('userData'), 'runs'), (ids, failure) => {
    events.put({ kind: 'runs-dropped', ids });
    if (failure) events.put({ kind: 'problem', failure });
  });
  const files = fileService(access);
  const workloads = new WorkloadGuard(access, (paths) => confirmReading(window, paths));
  const machines = new Machines(
    settings,
    (event) => events.put(event),
    (address) => confirmPrefix(window, address),
  );
  const capturesFolder = join(app.getPath('userData'), 'captures');
  const jobs = jobService(machines.at, access, workloads, runs, capturesFolder, (launch, host) =>
    confirmLaunch(window, launch, host),
  );
  let menuItems: MenuItem[] = [];

  function open(given: unknown): void {
    const paths = pathList.parse(given);
    if (window.isDestroyed()) return;
    if (window.isMinimized()) window.restore();
    window.focus();
    if (paths.length === 0) return;
    access.choose(paths);
    events.put({ kind: 'open', paths });
  }

  function setRecentFiles(paths: string[]): void {
    settings.change({ recentFiles: paths });
    events.put({ kind: 'recent-files', paths });
    updateMenu();
  }

  function updateMenu(): void {
    showMenu({
      items: menuItems,
      recentFiles: settings.values.recentFiles,
      runCommand: (id) => events.put({ kind: 'command', id }),
      openFile: (path) => open([path]),
      clearRecentFiles: () => setRecentFiles([]),
      setTheme(theme) {
        nativeTheme.themeSource = theme;
        settings.change({ theme });
      },
    });
  }

  const service: Service = {
    ...dialogService(window, access),
    ...unsavedService(window, (edits) => events.put({ kind: 'close', edits })),
    ...files.service,
    ...jobs.service,
    ...machines.service,

    async start() {
      const kept = await runs.list();
      for (const path of kept.flatMap(filesOf)) access.grant(path);
      return {
        version: app.getVersion(),
        platform: process.platform,
        homeFolder: app.getPath('home'),
        workingFolder: workingFolder(),
        samplesFolder: installation.samples,
        examplesFolder: installation.examples,
        capturesFolder,
        settings: settings.values.page,
        recentFiles: settings.values.recentFiles,
        runs: kept,
        machines: machines.list(),
      };
    },
    appEvents: (_request, signal) => events.each(signal),
    writeSetting: ({ key, value }) =>
      settings.change({ page: { ...settings.values.page, [key]: value } }),
    copyText: ({ text }) => clipboard.writeText(text),
    setMenu(items) {
      menuItems = items;
      updateMenu();
    },
    addRecentFile(request) {
      const path = access.forReading(request.path);
      const others = settings.values.recentFiles.filter((other) => other !== path);
      access.choose([path]);
      setRecentFiles([path, ...others].slice(0, MOST_RECENT_FILES));
    },

    async keepRun(run) {
      // A kept run opens its file again after a restart, so it may name only an allowed one.
      for (const path of filesOf(run)) access.forReading(path);
      await runs.keep(run);
    },
    async pathForRun({ id }) {
      const path = await runs.tracePath(id);
      access.grant(path);
      return path;
    },
    forgetRun: ({ id }) => runs.forget(id),
    replayJob: ({ id }) => runs.replay(id),
  };

  settings.onSaveFailure = (failure) => events.put({ kind: 'problem', failure });
  if (settings.loadFailure) events.put({ kind: 'problem', failure: settings.loadFailure });
  updateMenu();
  recoverFromCrashes(window, (failure) => events.put({ kind: 'problem', failure }));
  finishBeforeQuit(async () => {
    const impatience = setTimeout(() => machines.disconnectAll(), LINK_PATIENCE_MS);
    await Promise.all([settings.flush(), jobs.stopAll(), files.settled()]);
    clearTimeout(impatience);
    machines.disconnectAll();
    await runs.settled();
  });
  return { connect: (port) => servePort(port, service), open };
}
