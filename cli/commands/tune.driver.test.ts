import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

function tune(source: string, ...args: string[]) {
  const path = join(scratchFolder(), 'k.cl');
  writeFileSync(path, source);
  return runCli(['tune', path, '--device', 'portable', '--repeat', '2', ...args]);
}

const statusesOf = ({ trials }) => trials.map(({ status }) => status);

test('a configuration that crashes, hangs, does not build or is wrong costs only itself', async () => {
  const source = `kernel void k(global volatile int* out) {
    #if MODE == 1
      out[(size_t)1 << 44] = 1;
    #elif MODE == 2
      while (out[1] == 0) {}
    #elif MODE == 3
      no_such_name;
    #endif
    out[0] = MODE == 4 ? 5 : 7;
  }`;
  const sizes = ['--global', '1', '--try', '1', '--arg', 'out=2:zeros', '--timeout', '10'];
  const { status, json } = await tune(source, '--define', 'MODE=0,1,2,3,4,5', ...sizes, '--json');
  const { trials, best } = json();
  expect(status).toBe(0);
  expect(statusesOf(json())).toEqual(['ok', 'failed', 'failed', 'failed', 'wrong', 'ok']);
  expect(trials[1].problem).toMatch(/SIGSEGV|crash/);
  expect(trials[2].problem).toContain('after 10 s');
  expect(trials[3].problem).toContain('no_such_name');
  expect(['0', '5']).toContain(best.defines.MODE);
});

test('--timeout also ends a kernel that hangs as it is', async () => {
  const source = 'kernel void k(global volatile int* out) { while (out[0] == 0) {} }';
  const { status, stderr } = await tune(source, '--arg', 'out=1:zeros', '--timeout', '1');
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('after 1 s') });
});

test('each value of a macro gets the local size that it requires', async () => {
  const source =
    '__attribute__((reqd_work_group_size(N, 1, 1))) kernel void k(global int* out) { out[get_global_id(0)] = 1; }';
  const { json } = await tune(source, '--global', '64', '--define', 'N=4,16', '--json');
  expect(json().trials).toMatchObject([
    { local: [4], status: 'ok' },
    { local: [16], status: 'ok' },
  ]);
});

test('guessed local memory grows with the group, and a tolerance admits small errors', async () => {
  const source = `kernel void k(global float* out, local float* tile) {
    tile[get_local_id(0)] = 1 + 1e-6f * get_local_size(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_size(0) - 1];
  }`;
  const sizes = ['--global', '1024', '--local', '4', '--try', '1024'];
  const strict = await tune(source, ...sizes);
  expect([strict.status, strict.stdout]).toEqual([
    1,
    expect.stringContaining('1024 (wrong): out differs'),
  ]);
  expect(
    statusesOf((await tune(source, ...sizes, '--tolerance', '0.01', '--json')).json()),
  ).toEqual(['ok']);
});

test('a tolerance admits rounding in tiny values, but not their absence', async () => {
  const source = `kernel void k(global float* out) {
    float x = 1e-7f * ((int)get_global_id(0) - 32);
    if (MODE != 2) out[get_global_id(0)] = MODE == 1 ? x + 1e-12f : x;
  }`;
  const options = ['--global', '64', '--try', '8', '--arg', 'out=64:zeros', '--tolerance', '1e-5'];
  const { json } = await tune(source, '--define', 'MODE=0,1,2', ...options, '--json');
  expect(statusesOf(json())).toEqual(['ok', 'ok', 'wrong']);
});

test('a residual that is expected to be zero may be any noise within its tolerance', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'residual.workload.json');
  writeFileSync(
    join(folder, 'k.cl'),
    `#ifndef LEFT
    #define LEFT 1e-8f
    #endif
    kernel void k(global float* out) { out[get_global_id(0)] = LEFT; }`,
  );
  writeFileSync(
    path,
    JSON.stringify({
      version: 1,
      program: 'k.cl',
      buffers: { out: { type: 'float', count: 8, expect: [0], tolerance: 1e-5 } },
      steps: [{ kernel: 'k', global: [8], args: ['out'] }],
    }),
  );
  expect((await runCli(['run', path, '--device', 'portable'])).status).toBe(0);
  const options = ['--define', 'LEFT=-3e-8f,1e-3f', '--try', '8', '--device', 'portable', '--json'];
  const tuning = (await runCli(['tune', path, ...options])).json();
  expect(statusesOf(tuning)).toEqual(['ok', 'wrong']);
  expect(tuning.notes).toEqual([expect.stringMatching(/^out may differ .* the workload states/)]);
});

test('a macro that the source overrides is pointed out', async () => {
  const { stdout } = await tune(
    '#define N 1\nkernel void k(global int* out) { out[0] = N; }',
    '--global',
    '1',
    '--try',
    '1',
    '--define',
    'N=2',
  );
  expect(stdout).toContain('The source defines N itself');
});

test('a malformed list is a usage error', async () => {
  expect(await tune('', '--define', 'N')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('NAME=A,B'),
  });
});

test('with false timestamps the whole workload is timed, and that is said', async ({ skip }) => {
  const env = { RUSTICL_ENABLE: 'llvmpipe' };
  const devices = (await runCli(['devices', '--json'], { env })).json();
  skip(
    devices.find(({ platform }) => platform === 'rusticl').trueTimestamps,
    'this Rusticl has true timestamps',
  );
  const path = join(scratchFolder(), 'k.cl');
  writeFileSync(path, 'kernel void k(global int* out) { out[get_global_id(0)] += 1; }');
  const args = ['tune', path, '--device', 'rusticl', '--global', '64', '--try', '8', '--json'];
  const { best, notes } = (await runCli(args, { env })).json();
  expect(best.medianNs).toBeGreaterThan(0);
  expect(notes).toEqual([expect.stringContaining('host’s clock')]);
});

test('the tuning of a kernel that did nothing with its guesses says so', async () => {
  const source = 'kernel void k(global int* a, int n) { if (n < 0) a[0] = 1; }';
  const { json } = await tune(source, '--global', '64', '--try', '8', '--json');
  expect(json().notes).toContainEqual(expect.stringContaining('changed nothing in a'));
});
