/** `npm start` in a copy of the checkout whose native code cannot be built. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { installation, packageRoot } from '#system/installation/index.ts';
import { copyCheckout } from '../../scripts/systems/copy-checkout.js';
import { expectATimeline, flagsToAttach, userEnv, withWindow } from './window.ts';

let checkout: string;
test.beforeAll(() => {
  checkout = mkdtempSync(join(tmpdir(), 'clscope é '));
  copyCheckout(checkout);
  symlinkSync(join(packageRoot, 'node_modules'), join(checkout, 'node_modules'));
  writeFileSync(join(checkout, 'native/shared/platform.cc'), '#error a line that is refused\n');
  writeFileSync(join(checkout, 'no-headers.cmake'), 'set(CMAKE_IGNORE_PATH /usr/include)\n');
});
test.afterAll(() => rmSync(checkout, { recursive: true }));
test.beforeEach(() => rmSync(join(checkout, 'build'), { recursive: true, force: true }));

for (const [name, variables, reason] of [
  ['no compiler', () => ({ CXX: 'no-such-compiler' }), /Could not find compiler[^]*no-such/],
  [
    'no headers',
    () => ({ CMAKE_TOOLCHAIN_FILE: join(checkout, 'no-headers.cmake') }),
    /OpenCL headers are missing/,
  ],
  ['a compile error', () => ({}), /a line that is refused/],
] as const) {
  test(`with ${name} it says why, and opens a trace`, async () => {
    const CLSCOPE_ELECTRON_FLAGS = flagsToAttach(join(checkout, name));
    await withWindow(
      ['npm', ['start', '--', join(installation.examples, 'pipeline-h100.json')]],
      { cwd: checkout, env: { ...userEnv, ...variables(), CLSCOPE_ELECTRON_FLAGS } },
      async (page, log) => {
        expect(log).toMatch(reason);
        expect(log).toContain('the native code could not be built');
        await expectATimeline(page);
      },
    );
  });
}

test('the window blames the build for the lack of devices, and not a driver', async () => {
  const CLSCOPE_ELECTRON_FLAGS = flagsToAttach(join(checkout, 'devices'));
  const env = { ...userEnv, CXX: 'no-such-compiler', CLSCOPE_ELECTRON_FLAGS };
  await withWindow(['npm', ['start']], { cwd: checkout, env }, async (page) => {
    await expect(page.getByText(/native code was not built.*npm start/)).toBeVisible();
    await page.getByRole('button', { name: 'Show devices' }).click();
    const view = page.getByRole('group', { name: 'Devices and drivers' });
    await expect(view).toContainText('native code was not built');
    await expect(view).not.toContainText('driver is installed');
  });
});

test('without a display it names what works, and keeps no binary of an earlier build', () => {
  const addon = join(checkout, 'out/native/clscope.node');
  mkdirSync(join(addon, '..'), { recursive: true });
  writeFileSync(addon, '');
  const env = { ...userEnv, DISPLAY: '', WAYLAND_DISPLAY: '' };
  const { status, stderr } = spawnSync('npm', ['start'], { cwd: checkout, env, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringContaining('clscope report TRACE'),
  });
  expect(existsSync(addon)).toBe(false);
});
