import { join } from 'node:path';
import { readTraceFile } from '#system/trace-files.ts';
import { App } from '../../e2e/support/app.ts';
import startDisplay from '../../e2e/support/display.ts';
import { benchFolder } from '../harness.ts';

/** Runs a workload in the real app, on its default device, and gives the trace that the app saves. */
export async function openInWindow(path: string) {
  const stopDisplay = await startDisplay();
  const folder = benchFolder();
  const app = await App.launch(join(folder, 'user-data'), { files: [path] });
  await app.idle();
  return {
    async run() {
      await app.run();
      await app.idle();
      await app.answerSaveDialog(join(folder, 'run.json'));
      await app.page.keyboard.press('ControlOrMeta+S');
      await app.idle();
      return readTraceFile(join(folder, 'run.json'));
    },
    async close() {
      await app.close();
      stopDisplay();
    },
  };
}
