// Start to a usable first screen, against an empty Electron window, in interleaved rounds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { electronPath } from '#system/installation/electron.js';
import { packageRoot } from '#system/installation/index.ts';
import { commandLine } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { benchFolder, interleave, report } from './harness.ts';

const ROUNDS = Number(process.argv[2] ?? 9);
/** The debugger is attached only afterwards, since it would slow both starts alike. */
const UNDISTURBED_MS = 6000;

/** From the spawn until the page's largest content is on screen, which is the last to arrive. */
async function timeStart(appFolder: string, userData: string): Promise<number> {
  const executable = electronPath();
  const args = ['--remote-debugging-port=0', ...commandLine(userData).slice(0, -1), appFolder];
  const spawned = performance.timeOrigin + performance.now();
  const electron = spawn(executable, args, { stdio: 'ignore' });
  const exited = once(electron, 'exit');
  try {
    await sleep(UNDISTURBED_MS);
    const [port] = (await readFile(join(userData, 'DevToolsActivePort'), 'utf8')).split('\n');
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    const painted = await browser
      .contexts()[0]
      .pages()[0]
      .evaluate(
        () =>
          new Promise<number>((resolve) =>
            new PerformanceObserver((paints) =>
              resolve(
                performance.timeOrigin +
                  Math.max(...paints.getEntries().map((paint) => paint.startTime)),
              ),
            ).observe({ type: 'largest-contentful-paint', buffered: true }),
          ),
      );
    await browser.close();
    return painted - spawned;
  } finally {
    electron.kill();
    await exited;
  }
}

const folder = benchFolder();
const stopDisplay = await startDisplay();
try {
  const { ours, baseline } = await interleave(1 + ROUNDS, {
    baseline: () =>
      timeStart(join(import.meta.dirname, 'fixtures/empty-window'), join(folder, 'empty')),
    ours: () => timeStart(packageRoot, join(folder, 'clscope')),
  });
  const first = { ours: ours.splice(0, 1), baseline: baseline.splice(0, 1) };
  report({ what: 'Very first start, against an empty window', unit: 'ms', ...first });
  report({ what: 'Start, against an empty window', unit: 'ms', ours, baseline, atMost: 1.5 });
} finally {
  stopDisplay();
}
