/** Each way to install clscope, in an empty folder away from the checkout. */
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { expect, test } from '@playwright/test';
import { readElfNeeds } from '#engine/machine/ssh/elf.ts';
import { SHELL_FOR_SSH } from '#engine/machine/ssh/testing/shell-for-ssh.ts';
import { packageRoot } from '#system/installation/index.ts';
import { hasProgram } from '../../scripts/setup/shell.js';
import { flagsToAttach, runASample, userEnv, withWindow } from './window.ts';

const FILL_THREE_TIMES = `
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && !device; i++) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, 0);
  cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
  cl_mem buffer = clCreateBuffer(context, 0, 4096, 0, 0);
  for (int i = 0; i < 3; i++) clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, 4096, 0, 0, 0);
  return clFinish(queue);
}`;

let folder: string;
test.beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'clscope install é '));
});
test.afterEach(() => rmSync(folder, { recursive: true, force: true }));

function run(program: string, args: string[], cwd = folder, env = userEnv): string {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

async function expectToWork(clscope: string, env = userEnv): Promise<void> {
  const CLSCOPE_ELECTRON_FLAGS = flagsToAttach(join(folder, 'user-data'));
  await withWindow(
    [clscope, []],
    { cwd: folder, env: { ...env, CLSCOPE_ELECTRON_FLAGS } },
    runASample,
  );
  writeFileSync(join(folder, 'program.c'), FILL_THREE_TIMES);
  run('cc', ['-g', 'program.c', '-lOpenCL', '-o', 'program']);
  run(clscope, ['record', '-o', 'trace.json', '--', './program'], folder, env);
  expect(JSON.parse(run(clscope, ['report', 'trace.json', '--json'], folder, env))).toMatchObject({
    commandCount: 3,
    callSites: expect.arrayContaining([
      expect.objectContaining({ function: 'main', line: 13, count: 3 }),
    ]),
  });

  const kernel = join(packageRoot, 'examples/brighten.cl');
  const launch = ['--global', '512x512', '--local', '32x8', '--model', 'nvidia', '--json'];
  const [explained] = JSON.parse(run(clscope, ['explain', kernel, ...launch], folder, env)).kernels;
  expect(explained.findings[0]).toMatchObject({ code: 'uncoalesced', line: 5 });

  const far = { ...env, CLSCOPE_SSH: SHELL_FOR_SSH, FAR_HOME: join(folder, 'far') };
  mkdirSync(far.FAR_HOME);
  run(clscope, ['record', '--host', 'box', '-o', 'far.json', '--', '../program'], folder, far);
  expect(JSON.parse(run(clscope, ['report', 'far.json', '--json'], folder, env))).toMatchObject({
    commandCount: 3,
    devices: [{ host: 'box' }],
  });
  if (!hasProgram('micromamba')) return;
  const copied = run('find', [join(far.FAR_HOME, '.cache/clscope/remote'), '-type', 'f']);
  const needs = await Promise.all(copied.trim().split('\n').map(readElfNeeds));
  expect(Math.max(...needs.map((each) => each?.glibcMinor ?? 0))).toBeLessThanOrEqual(28);
}

function npmInstall(source: string): string {
  writeFileSync(join(folder, 'package.json'), '{"private":true}');
  run('npm', ['install', '--loglevel=error', source]);
  expect(
    readFileSync(join(folder, 'node_modules/clscope/out/THIRD-PARTY-LICENSES.txt'), 'utf8'),
  ).toMatch(/^react \d/m);
  return join(folder, 'node_modules/.bin/clscope');
}

test('the tarball from npm pack', async () => {
  run('npm', ['pack', '--loglevel=error', '--pack-destination', folder], packageRoot);
  await expectToWork(npmInstall(`./${readdirSync(folder)[0]}`));
});

test('npm install from a git URL', async () => {
  await expectToWork(npmInstall(`git+${pathToFileURL(packageRoot)}`));
});

test.describe('npm run package', () => {
  const made = (suffix: string) =>
    join(
      packageRoot,
      'dist',
      readdirSync(join(packageRoot, 'dist')).find((file) => file.endsWith(suffix))!,
    );

  /** A package carries its own Node and Electron, so those of this machine are hidden from it. */
  function withoutNode() {
    writeFileSync(join(folder, 'node'), '#!/bin/sh\nexit 99\n', { mode: 0o755 });
    return { ...userEnv, PATH: `${folder}:${userEnv.PATH}`, XDG_CACHE_HOME: join(folder, 'cache') };
  }

  test.beforeAll(() => {
    test.setTimeout(20 * 60_000);
    run('npm', ['run', 'package'], packageRoot);
  });

  test('the archive', async () => {
    run('tar', ['-xf', made('.tar.gz'), '--one-top-level=unpacked', '--strip-components=1']);
    for (const licence of [
      'app/LICENSE',
      'node/LICENSE',
      'electron/LICENSE',
      'electron/LICENSES.chromium.html',
    ]) {
      expect(existsSync(join(folder, 'unpacked', licence)), licence).toBe(true);
    }
    const fuses = await getCurrentFuseWire(join(folder, 'unpacked/electron/electron'));
    for (const fuse of [
      'RunAsNode',
      'EnableNodeOptionsEnvironmentVariable',
      'EnableNodeCliInspectArguments',
      'GrantFileProtocolExtraPrivileges',
    ]) {
      expect(String.fromCharCode(fuses[FuseV1Options[fuse]]), fuse).toBe('0');
    }
    await expectToWork(join(folder, 'unpacked/clscope'), withoutNode());
  });

  test('the .deb', async () => {
    // It is really installed only where that harms nobody: as root, in CI.
    const install = process.getuid?.() === 0 && Boolean(process.env.CI);
    const prefix = install ? '/' : join(folder, 'unpacked');
    if (install) run('dpkg', ['--install', made('.deb')]);
    else run('dpkg-deb', ['--extract', made('.deb'), prefix]);
    try {
      expect(
        readFileSync(join(prefix, 'usr/share/applications/clscope.desktop'), 'utf8'),
      ).toContain('Icon=clscope');
      expect(existsSync(join(prefix, 'usr/share/icons/hicolor/scalable/apps/clscope.svg'))).toBe(
        true,
      );
      await expectToWork(install ? 'clscope' : join(prefix, 'usr/bin/clscope'), withoutNode());
    } finally {
      if (install) run('dpkg', ['--purge', 'clscope']);
    }
  });
});
