import { dialog, type BrowserWindow } from 'electron';
import type { ResultOf } from '#core/protocol/app/service.ts';
import type { Service } from '../gateway.ts';

const ANSWERS = ['save', 'discard', 'cancel'] as const;

/** Keeps the window open until the user has decided about unsaved edits. */
export function unsavedService(
  window: BrowserWindow,
  closeAfter: (answer: 'save' | 'discard') => void,
): Pick<Service, 'setUnsavedFiles' | 'askAboutUnsavedFiles' | 'closeWindow'> {
  let unsaved: string[] = [];
  let asking = false;

  async function ask(names: string[]): Promise<ResultOf<'askAboutUnsavedFiles'>> {
    const { response } = await dialog.showMessageBox(window, {
      type: 'question',
      message: `Save your changes to ${names.join(', ')}?`,
      detail: 'They are lost if you do not save them.',
      buttons: ['Save', 'Don’t Save', 'Cancel'],
      defaultId: 0,
      cancelId: 2,
    });
    return ANSWERS[response];
  }

  function setUnsavedFiles(names: string[]): void {
    unsaved = names;
    window.setDocumentEdited(names.length > 0);
  }

  window.on('close', (event) => {
    if (unsaved.length === 0) return;
    event.preventDefault();
    if (asking) return;
    asking = true;
    void ask(unsaved).then((answer) => {
      asking = false;
      if (answer !== 'cancel') closeAfter(answer);
    });
  });
  window.webContents.on('render-process-gone', () => setUnsavedFiles([]));

  return {
    setUnsavedFiles,
    askAboutUnsavedFiles: ask,
    closeWindow() {
      setUnsavedFiles([]);
      window.close();
    },
  };
}
