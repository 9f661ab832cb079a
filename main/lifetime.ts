import { setTimeout as sleep } from 'node:timers/promises';
import { app, dialog, type BrowserWindow } from 'electron';
import type { Failure } from '#core/base/errors.ts';
import { loadPage } from './window.ts';

const MOST_CRASHES = 3;
const CRASH_MEMORY_MS = 30_000;
const QUIT_PATIENCE_MS = 10_000;

export function recoverFromCrashes(window: BrowserWindow, tell: (failure: Failure) => void): void {
  let crashes: number[] = [];
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (window.isDestroyed() || reason === 'clean-exit') return;
    const now = performance.now();
    crashes = [...crashes.filter((time) => now - time < CRASH_MEMORY_MS), now];
    const cause = { oom: 'ran out of memory', killed: 'was killed' }[reason as string] ?? 'crashed';
    if (crashes.length > MOST_CRASHES) {
      dialog.showErrorBox('clscope has to close', `The window's process ${cause} again and again.`);
      window.destroy();
      return;
    }
    tell({
      kind: 'crash',
      message: `The window's process ${cause}, so the window was reloaded.`,
      hint: 'Your runs are kept. Whatever was running has been stopped.',
    });
    // Chromium is still tearing the old page down during this event.
    setImmediate(() => loadPage(window));
  });
}

export function finishBeforeQuit(finish: () => Promise<void>): void {
  let finishing: Promise<unknown> | undefined;
  // Every request is held back, or a second Quit would cut the saving short.
  app.on('will-quit', (event) => {
    event.preventDefault();
    finishing ??= Promise.race([finish(), sleep(QUIT_PATIENCE_MS)]).finally(() => app.exit());
  });
}
