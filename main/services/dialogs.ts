import { dirname, resolve } from 'node:path';
import { app, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron';
import { quote } from 'shell-quote';
import type { JobRequest } from '#core/jobs/index.ts';
import type { FileAccess } from '../file-access.ts';
import type { Service } from '../gateway.ts';

const PROPERTIES = {
  file: ['openFile'],
  files: ['openFile', 'multiSelections'],
  folder: ['openDirectory', 'createDirectory'],
} satisfies Record<string, OpenDialogOptions['properties']>;

export function dialogService(
  window: BrowserWindow,
  access: FileAccess,
): Pick<Service, 'chooseFiles' | 'chooseSavePath'> {
  // Started from a desktop's launcher, the working folder is often the root.
  let lastFolder = dirname(process.cwd()) === process.cwd() ? app.getPath('home') : process.cwd();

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

    async chooseSavePath({ title, name, filters }) {
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        title,
        filters,
        defaultPath: resolve(lastFolder, name),
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      if (canceled || !filePath) return null;
      accept([filePath]);
      return filePath;
    },
  };
}

/** The page cannot answer this itself, so it cannot start a program without the user. */
export async function confirmRecording(
  window: BrowserWindow,
  { program, args, folder, capture }: JobRequest<'record'>,
): Promise<boolean> {
  const saving = capture ? `\nThe captured kernel goes to ${capture.folder}` : '';
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message: 'Run this program and record it?',
    detail: `${quote([program, ...args])}\n\nIn ${folder}${saving}`,
    buttons: ['Record', 'Cancel'],
    defaultId: 0,
    cancelId: 1,
  });
  return response === 0;
}
