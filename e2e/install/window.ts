/** The app as a user starts it: by a command, and not through Playwright's launcher. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium, expect, type Page } from '@playwright/test';
import { TimelineProbe } from '../support/timeline.ts';

/** As a user's shell has it: npm's own variables would point back at the checkout. */
export const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|CLSCOPE_NODE$)/.test(name)),
);

/** The value of CLSCOPE_ELECTRON_FLAGS under which `withWindow` can attach. */
export const flagsToAttach = (userData: string) =>
  `--remote-debugging-port=0 '--user-data-dir=${userData}'`;

const ADDRESS = /ws:\/\/(127[^/]+)\S+\n/;

/** Runs a command that opens the app, and gives its window and its messages to `use`. */
export async function withWindow(
  [program, args]: [string, string[]],
  options,
  use: (page: Page, log: string) => Promise<void>,
): Promise<void> {
  const launcher = spawn(program, args, {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });
  const exited = once(launcher, 'exit');
  let log = '';
  launcher.stderr.on('data', (text) => (log += text));
  try {
    // The command may have much to install and build first.
    await expect
      .poll(() => ADDRESS.test(log) || launcher.exitCode !== null, { timeout: 0 })
      .toBe(true);
    expect(log).toMatch(ADDRESS);
    const address = `http://${ADDRESS.exec(log)![1]}`;
    // Playwright can hang if it attaches while the window's first page is still being made.
    const pages = async () => (await fetch(`${address}/json/list`)).json();
    await expect
      .poll(pages)
      .toContainEqual(
        expect.objectContaining({ type: 'page', title: expect.stringMatching(/clscope$/) }),
      );
    const browser = await chromium.connectOverCDP(address);
    await use(browser.contexts()[0].pages()[0], log);
    await browser.close();
  } finally {
    // The whole group: npm and unshare do not pass a signal on.
    if (launcher.exitCode === null) process.kill(-launcher.pid!, 'SIGTERM');
    await exited;
  }
}

export async function expectATimeline(page: Page): Promise<void> {
  await expect
    .poll(async () => (await new TimelineProbe(page).drawn()).commands.length)
    .toBeGreaterThan(2);
}

export async function runASample(page: Page): Promise<void> {
  await page.getByRole('button', { name: /^Vector add/ }).click();
  await expect(page.locator('[data-status]').first()).toHaveAttribute('data-status', 'done');
  await expectATimeline(page);
}
