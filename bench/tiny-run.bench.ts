/** One launch of a kernel that was built before, from start to end, against a bare C program. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { installation } from '#system/installation/index.ts';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { textbox } from '../e2e/support/workbench.ts';
import { benchFolder, interleave, report } from './harness.ts';
import { benchDevice, runBareLaunches, writeKernel } from './support/launches.ts';

const ROUNDS = 15;
/** The upload, the launch and the download. */
const COMMANDS = 3;
/** A user looks at one run before asking for the next. */
const PAUSE_MS = 1000;

const device = await benchDevice();
const path = writeKernel();

const timed = (work: () => unknown) => (): number => {
  const began = performance.now();
  work();
  return performance.now() - began;
};
const bare = timed(() => runBareLaunches(device, 1));
const command = timed(() =>
  execFileSync(process.execPath, [installation.cli, 'run', path, '--global', '1'], {
    stdio: 'pipe',
  }),
);
bare();
command();
const inTerminal = await interleave(ROUNDS, { ours: command, baseline: bare });
report({ what: 'clscope run', unit: 'ms', ...inTerminal, atMost: 4 });

/** Timed in the page, from the click until a new timeline has drawn every command. */
async function runAgain(app: App): Promise<number> {
  const milliseconds = await app.page
    .getByRole('button', { name: 'Run', exact: true })
    .evaluate(async (button: HTMLElement, wanted) => {
      type Canvas = HTMLCanvasElement & { drawn?: { commandCount: number } };
      const selector = 'canvas[aria-label="Timeline: tracks"]';
      const before = document.querySelector(selector);
      const began = performance.now();
      button.click();
      for (;;) {
        await new Promise(requestAnimationFrame);
        const canvas = document.querySelector<Canvas>(selector);
        if (canvas !== before && canvas?.drawn?.commandCount === wanted) break;
      }
      return performance.now() - began;
    }, COMMANDS);
  await app.idle();
  await app.page.waitForTimeout(PAUSE_MS);
  return milliseconds;
}

const stopDisplay = await startDisplay();
const app = await App.launch(join(benchFolder(), 'user-data'), { files: [path] });
try {
  await textbox(app, 'Global').fill('1');
  await app.idle();
  await runAgain(app);
  const inApp = await interleave(ROUNDS, { ours: () => runAgain(app), baseline: bare });
  report({ what: 'Run again in the app, until it is drawn', unit: 'ms', ...inApp, atMost: 2 });
} finally {
  await app.close();
  stopDisplay();
}
