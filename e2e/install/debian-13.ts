/** The README's commands, in turn, in the bare root that scripts/systems/debian-13.js has made. */
import { spawnSync } from 'node:child_process';
import { expect, test } from '@playwright/test';
import { inRoot } from '../../scripts/systems/debian-root.js';
import { flagsToAttach, runASample, withWindow } from './window.ts';

test.describe.configure({ mode: 'serial', timeout: 0 });

const inCheckout = (...command: string[]) =>
  inRoot(process.env.DEBIAN_ROOT!, [
    '--chdir=/clscope',
    `CLSCOPE_ELECTRON=${process.env.DEBIAN_ELECTRON}`,
    ...command,
  ]);

function run(...command: string[]) {
  const result = spawnSync(...inCheckout(...command), { encoding: 'utf8', maxBuffer: 2 ** 26 });
  expect(result.status, result.stderr).toBe(0);
  return result;
}

test('it is Debian 13, with no compiler and no OpenCL', () => {
  expect(run('cat', '/etc/debian_version').stdout).toMatch(/^13\./);
  expect(run('dpkg-query', '-W').stdout).not.toMatch(/^(g\+\+|cmake|opencl|ocl-icd|pocl|libgtk)/m);
});

test('a user who is not root is shown what to install, and can read a trace meanwhile', () => {
  run('useradd', '--create-home', 'user');
  run('chown', '-R', 'user', '.');
  const start = ['npm', 'start', '--silent', '--', 'report', 'examples/pipeline-h100.json'];
  const { stdout, stderr } = run('runuser', '-u', 'user', '--', ...start, '--json');
  run('chown', '-R', 'root', '.');
  expect(stderr).toMatch(/could not be built[^]*sudo apt-get satisfy .*g\+\+/);
  expect(JSON.parse(stdout).commandCount).toBeGreaterThan(2);
});

test('npm start without a display profiles a kernel, and the second time installs nothing', () => {
  const first = run('npm', 'start');
  expect(first.stderr).toMatch(/installing a C\+\+ compiler/);
  expect(first.stdout).toMatch(/^refine +kernel +8 /m);
  expect(run('npm', 'start').stderr).not.toMatch(/installing|building/);
});

test('npm start with a display opens the app, which profiles a kernel', async () => {
  const display = `DISPLAY=${process.env.DISPLAY}`;
  const flags = `CLSCOPE_ELECTRON_FLAGS=${flagsToAttach('/tmp/user-data')}`;
  await withWindow(inCheckout(display, flags, 'npm', 'start'), {}, runASample);
});

/** As much of what rests on the system's compiler and drivers as CI has time for. */
const SOME_TESTS = [
  'npm test -- native',
  'npx vitest run --project driver engine/ sample-kernels/ commands/run-programs commands/doctor',
];

for (const command of process.env.CLSCOPE_ALL_STEPS ? ['npm test'] : SOME_TESTS) {
  test(`${command} passes`, () => {
    // Each of its tests has a limit of its own.
    test.setTimeout(0);
    expect(spawnSync(...inCheckout(...command.split(' ')), { stdio: 'inherit' }).status).toBe(0);
  });
}
