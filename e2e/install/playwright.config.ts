import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig({
  ...base,
  testDir: '.',
  projects: [
    { name: 'install', testMatch: ['routes.ts', 'unbuilt.ts'] },
    { name: 'debian-13', testMatch: 'debian-13.ts' },
    {
      name: 'another-machine',
      testDir: '../machines',
      testMatch: '*.ssh.ts',
      timeout: base.timeout,
    },
  ],
  globalSetup: '../support/display.ts',
  // Installing from git compiles the native code from nothing.
  timeout: 20 * 60_000,
});
