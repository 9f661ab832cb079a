import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { App, type LaunchOptions } from './app.ts';

interface Fixtures {
  /** An empty folder for this test's files. */
  folder: string;
  /** The app's own folder, which every launch in one test shares. */
  userData: string;
  launchApp(options?: LaunchOptions): Promise<App>;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern.
  async folder({}, use) {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'clscope é ')));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },

  userData: ({ folder }, use) => use(join(folder, 'user-data')),

  async launchApp({ userData }, use, testInfo) {
    const apps: App[] = [];
    await use(async (options) => {
      const app = await App.launch(userData, options);
      apps.push(app);
      await app.idle();
      return app;
    });
    if (testInfo.status !== testInfo.expectedStatus) {
      const path = testInfo.outputPath('failure.png');
      await apps
        .at(-1)
        ?.page.screenshot({ path, timeout: 5000 })
        .catch(() => undefined);
    }
    for (const app of apps) await app.close();
    expect(apps.flatMap(({ errors }) => errors)).toEqual([]);
  },
});

export { expect, type App };
