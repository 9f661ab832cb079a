import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { app, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron';
import { quote } from 'shell-quote';
import { withEndingOf } from '#core/base/file-kinds.ts';
import type { Launch } from '#core/protocol/jobs/job.ts';
import type { MachineAddress } from '#core/protocol/machines.ts';
import type { FileAccess } from '../file-access.ts';
import type { Service } from '../gateway.ts';
import { refuseToReplace } from '../input-guard.ts';

const PROPERTIES = {
  file: ['openFile'],
  files: ['openFile', 'multiSelections'],
  folder: ['openDirectory', 'createDirectory'],
} satisfies Record<string, OpenDialogOptions['properties']>;

/** A message box does not scroll. */
const PATHS_IN_A_DIALOG = 15;

/** Started from a desktop's launcher, the process's own is often the root. */
export function workingFolder(): string {
  return dirname(process.cwd()) === process.cwd() ? app.getPath('home') : process.cwd();
}

export function dialogService(
  window: BrowserWindow,
  access: FileAccess,
): Pick<Service, 'chooseFiles' | 'chooseSavePath'> {
  let lastFolder = workingFolder();

  function accept(paths: string[]): void {
    access.choose(paths);
    if (paths.length > 0) lastFolder = dirname(paths[0]);
  }

  return {
    async chooseFiles({ title, filters, kind, startAt = lastFolder }) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title,
        filters,
        defaultPath: startAt,
        properties: PROPERTIES[kind],
      });
      accept(filePaths);
      return filePaths;
    },

    async chooseSavePath({ title, name, filters, opensAs, inputs }) {
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        title,
        filters,
        defaultPath: resolve(lastFolder, name),
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      if (canceled || !filePath) return null;
      const path = opensAs ? withEndingOf(opensAs, filePath) : filePath;
      await refuseToReplace(path, inputs, access);
      // The dialog has asked only about the name as it was typed.
      if (path !== filePath && existsSync(path)) {
        const detail = `${basename(filePath)} would not open as a ${opensAs}, so it gets this name.`;
        if (!(await confirm(window, `Replace ${basename(path)}?`, detail, 'Replace'))) return null;
      }
      accept([path]);
      return path;
    },
  };
}

/** The page cannot answer a system dialog, so a yes is the user's. */
async function confirm(
  window: BrowserWindow,
  message: string,
  detail: string,
  yes: string,
): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message,
    detail,
    buttons: [yes, 'Cancel'],
    defaultId: 0,
    cancelId: 1,
  });
  return response === 0;
}

export function confirmLaunch(
  window: BrowserWindow,
  { command, folder, env = {}, savesTo }: Launch,
  host: string | undefined,
): Promise<boolean> {
  const saving = savesTo ? `\nWhat is captured goes to ${savesTo}` : '';
  const variables = Object.entries(env).map((pair) => `${quote([pair.join('=')])}\n`);
  const detail = `${variables.join('')}${quote(command)}\n\nIn ${folder}${saving}`;
  return confirm(
    window,
    `Run this program${host ? ` on ${host}` : ''} and record it?`,
    detail,
    'Record',
  );
}

export function confirmPrefix(
  window: BrowserWindow,
  { destination, prefix = '' }: MachineAddress,
): Promise<boolean> {
  return confirm(window, `Run this on ${destination} for each connection?`, prefix, 'Allow');
}

export async function confirmReading(window: BrowserWindow, paths: string[]): Promise<boolean> {
  for (let first = 0; first < paths.length; first += PATHS_IN_A_DIALOG) {
    const shown = paths.slice(first, first + PATHS_IN_A_DIALOG);
    const message = `Let this workload read ${shown.length > 1 ? 'these files' : 'this file'}?`;
    if (!(await confirm(window, message, shown.join('\n'), 'Allow'))) return false;
  }
  return true;
}
