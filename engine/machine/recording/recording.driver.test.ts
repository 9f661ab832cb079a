import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { ROUTES } from '#core/protocol/jobs/record.ts';
import { describeEachDriver } from '../../testing/drivers.ts';
import { compile } from './testing/compile.ts';
import {
  callNames,
  expectNoOverlap,
  layerlessLoader,
  ON_POCL,
  record,
  statusCounts,
  suiteFolder,
} from './testing/record.ts';

const folder = suiteFolder();
const scenarios = compile('scenarios', folder);
const launches = compile('launches', folder);
const opener = compile('opener', folder, ['-ldl']);
const layerless = await layerlessLoader(folder);

describe.each(ROUTES)('by the %s route', (route) => {
  const env = { ...ON_POCL, ...(route === 'loader' && { LD_LIBRARY_PATH: layerless }) };
  const run = (scenario: string, options = {}) =>
    record([scenarios, scenario], { env, ...options });

  test('a linked program, with its host calls', async () => {
    const recorded = await run('plain');
    expect(recorded).toMatchObject({ route, exitStatus: 0, stdout: 'last 105\n', stderr: '' });
    const { trace } = recorded;
    expect(trace.warnings).toEqual([]);
    expect(statusCounts(trace)).toEqual({ complete: 12 });
    expect(callNames(trace).filter((name) => !name.startsWith('clscope'))).toEqual([
      'clBuildProgram',
      'clEnqueueWriteBuffer',
      ...Array<string>(10).fill('clEnqueueNDRangeKernel'),
      'clFlush',
      'clFinish',
      'clEnqueueReadBuffer',
    ]);
    expectNoOverlap(trace);
  });

  test.each(['libOpenCL.so.1', 'libOpenCL.so'])('a program that opens %s', async (name) => {
    const recorded = await record([opener, name], { env });
    expect(recorded).toMatchObject({ route, exitStatus: 0, stdout: '42\n' });
    expect(statusCounts(recorded.trace)).toEqual({ complete: 2 });
  });

  test('threads that share a queue', async () => {
    const { trace } = await run('threaded');
    expect(statusCounts(trace)).toEqual({ complete: 1600 });
    expect([trace.threads.length, trace.queues.length]).toEqual([5, 5]);
    expect(trace.commands.waitsFor.values).toHaveLength(800);
    expect(analyse(trace).hazards).toEqual([]);
    expectNoOverlap(trace);
  });

  test.each(['polling', 'callback'])('%s orders commands, and survives SIGKILL', async (way) => {
    const { trace, exitStatus } = await run(way);
    expect(exitStatus).toBe(137);
    expect(statusCounts(trace)).toEqual({ complete: 20 });
    expect(analyse(trace).hazards).toEqual([]);
  });

  test.each([
    ['killed', 'SIGKILL', 137],
    ['crashing', 'SIGSEGV', 139],
  ])('a %s program keeps all that its last wait implied', async (scenario, signal, status) => {
    const { trace, exitStatus, warning } = await run(scenario);
    expect(exitStatus).toBe(status);
    expect(statusCounts(trace)).toEqual({ complete: 301, unfinished: 2 });
    expect(warning('program-killed')).toContain(signal);
  });

  test('child processes, forked before and after the first call', async () => {
    const { trace, stdout } = await run('forking');
    expect(stdout).toBe('last 105\nlast 105\nlast 1023\n');
    expect(statusCounts(trace)).toEqual({ complete: 25 });
    expect(trace.queues).toHaveLength(3);
  });

  test('programs that a script runs at once', async () => {
    const script = '"$0" 20000 100 & "$0" 20000 100; wait';
    const { trace } = await record(['sh', '-c', script, launches], { env });
    expect(statusCounts(trace)).toEqual({ complete: 40_002 });
    expect(analyse(trace).hazards).toEqual([]);
    expectNoOverlap(trace);
  });
});

describe('the choice of route', () => {
  test.each(['--enable-new-dtags', '--disable-new-dtags'])(
    'follows a search path in the program (%s)',
    async (kind) => {
      const own = mkdtempSync(join(folder, 'own-'));
      const flags = [`-Wl,${kind},-rpath,${layerless}`];
      const linked = await record([compile('scenarios', own, [...flags, '-lOpenCL']), 'plain']);
      const opened = await record([compile('opener', own, [...flags, '-ldl']), 'libOpenCL.so.1']);
      expect([linked.route, linked.trace.commands.count]).toEqual(['loader', 12]);
      expect([opened.route, opened.trace.commands.count]).toEqual(['loader', 2]);
    },
  );

  test('in the place of a loader with layers, nothing is recorded twice', async () => {
    const { trace } = await record([scenarios, 'plain'], { route: 'loader' });
    expect(trace.commands.count).toBe(12);
  });

  test('a script that changes loaders is explained, and the advice works', async () => {
    const command = ['env', `LD_LIBRARY_PATH=${layerless}`, scenarios, 'plain'];
    expect((await record(command)).warning('nothing-recorded')).toContain('--route loader');
    expect((await record(command, { route: 'loader' })).trace.commands.count).toBe(12);
  });
});

describeEachDriver('a recorded program', ({ device }) => {
  const env = { TEST_PLATFORM: device.platform };

  test('sees what it would have seen, and its refused calls are no commands', async () => {
    const bare = spawnSync(scenarios, ['curious'], {
      env: { ...process.env, ...env },
      encoding: 'utf8',
    });
    const { trace, stdout, stderr, exitStatus } = await record([scenarios, 'curious'], { env });
    expect([stdout, stderr, exitStatus]).toEqual([bare.stdout, bare.stderr, 7]);
    expect(statusCounts(trace)).toEqual({ complete: 4 });
    expect(callNames(trace).filter((name) => name.includes('error'))).toHaveLength(8);
    expect(trace.devices[0].timing).toBe(device.trueTimestamps ? 'device' : 'host');
  });
});

test('queues with nothing between them do show a hazard', async () => {
  const { trace } = await record([scenarios, 'racing']);
  expect(analyse(trace).hazardCount).toBeGreaterThan(0);
});

test('a hanging program streams live, and stopping it shows where it hung', async () => {
  const { trace, exitStatus } = await record([scenarios, 'hanging'], {
    stopWhen: ({ commands }) => commands.count === 15,
  });
  expect(exitStatus).toBe(130);
  expect(statusCounts(trace)).toEqual({ complete: 12, unfinished: 3 });
  expect(callNames(trace).at(-1)).toBe('clEnqueueReadBuffer');
  expect(trace.hostCalls.end.at(-1)).toBeNaN();
});

test('commands for which nothing waits are collected', async () => {
  const { trace } = await record([scenarios, 'idle'], {
    stopWhen: (live) => statusCounts(live).complete === 5,
  });
  expect(statusCounts(trace)).toEqual({ complete: 5 });
});

test('two devices, each in its own context', async () => {
  const env = { ...ON_POCL, POCL_DEVICES: 'pthread pthread' };
  const { trace } = await record([scenarios, 'two-devices'], { env });
  expect(trace.queues.map(({ device }) => device)).toEqual([0, 1]);
  expect(statusCounts(trace)).toEqual({ complete: 2 });
});

test('a user event set to an error fails its waiter alone', async () => {
  const { trace } = await record([scenarios, 'failing']);
  expect(statusCounts(trace)).toEqual({ complete: 12, failed: 2 });
});

test('looking up an extension that enqueues raises a warning', async () => {
  const { warning, stdout } = await record([scenarios, 'extension']);
  expect(warning('extension-calls')).toContain(stdout.trim());
  expect(warning('nothing-recorded')).toContain('made no command queue');
});

test.each([
  ['midway', 1000, true],
  ['at once', 1, false],
])('running out of room %s stops the recording, not the program', async (_when, blocks, some) => {
  const script = `"$0" libOpenCL.so.1 3000; ulimit -f ${blocks}; "$0" libOpenCL.so.1 3000`;
  const { trace, stdout, exitStatus, warning } = await record(['sh', '-c', script, opener]);
  expect([stdout, exitStatus]).toEqual(['42\n42\n', 0]);
  expect(warning('recording-stopped')).toContain('The program ran on');
  expect(trace.commands.count).toBeLessThan(2 * 3001);
  expect(trace.commands.count > 3001).toBe(some);
});

test("the program's memory does not grow with the number of commands", async () => {
  const peakKiB = async (count: number): Promise<number> => {
    const { trace, stdout } = await record([launches, String(count), '1000']);
    expect(statusCounts(trace)).toEqual({ complete: count + 1 });
    return Number(stdout.split(' ')[1]);
  };
  // The first run may compile the kernel, which takes far more.
  await peakKiB(1);
  expect((await peakKiB(400_000)) - (await peakKiB(40_000))).toBeLessThan(4096);
});

test.each([
  [['no-such-program'], {}, 'no such program'],
  [[folder], {}, 'not an executable file'],
  [['true'], { folder: '/no/such/folder' }, 'no such folder'],
])('%j is refused in plain words', async (command, options, words) => {
  await expect(record(command, options)).rejects.toThrow(words);
});
