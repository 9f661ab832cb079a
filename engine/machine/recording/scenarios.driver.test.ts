import { spawnSync } from 'node:child_process';
import { hostname } from 'node:os';
import { describe, expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { ROUTES } from '#core/protocol/jobs/record.ts';
import { describeEachDriver, type Defect } from '../../testing/drivers.ts';
import { compile } from './testing/compile.ts';
import {
  callNames,
  expectNoOverlap,
  layerlessLoader,
  record,
  statusCounts,
  suiteFolder,
} from './testing/record.ts';

const folder = suiteFolder();
const scenarios = compile('scenarios', folder);
const observer = compile('observer', folder);
const layerless = await layerlessLoader(folder);

describeEachDriver('recording', ({ device, testDespite }) => {
  describe.each(ROUTES)('by the %s route', (route) => {
    const env = {
      TEST_PLATFORM: device.platform,
      ...(route === 'loader' && { LD_LIBRARY_PATH: layerless }),
    };
    const run = (scenario: string, options = {}) =>
      record([scenarios, scenario], { env, ...options });

    test('a linked program, with its host calls', async () => {
      const recorded = await run('plain');
      expect(recorded).toMatchObject({ route, exitStatus: 0, stdout: 'last 105\n', stderr: '' });
      const { trace } = recorded;
      expect(trace.warnings.map(({ code }) => code)).toEqual(
        device.trueTimestamps ? [] : ['false-timestamps'],
      );
      expect(statusCounts(trace)).toEqual({ complete: 12 });
      // These depend on the drivers that are installed, or are written only where they took long.
      const varies = /^(clscope|clGet|clRelease)/;
      expect(callNames(trace).filter((name) => !varies.test(name))).toEqual([
        'clCreateContext',
        'clCreateProgramWithSource',
        'clBuildProgram',
        'clCreateCommandQueue',
        'clCreateBuffer',
        'clCreateBuffer',
        'clEnqueueWriteBuffer',
        'clCreateKernel',
        ...Array<string>(10).fill('clEnqueueNDRangeKernel'),
        'clFlush',
        'clFinish',
        'clEnqueueReadBuffer',
      ]);
      expectNoOverlap(trace);
    });

    const oneThread = { driver: /Oclgrind/, reason: 'Oclgrind crashes when two threads call it' };
    testDespite([oneThread], 'threads that share a queue', async () => {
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
      expect(new Set(trace.processes.map(({ pid }) => pid)).size).toBe(2);
      expect(trace.processes).toMatchObject(Array(2).fill({ name: 'scenarios', host: hostname() }));
      expect(trace.threads.map(({ process }) => process)).toEqual([0, 1]);
      const queueCounts = [0, 1].map(
        (id) => trace.queues.filter(({ process }) => process === id).length,
      );
      expect(queueCounts.sort()).toEqual([1, 2]);
    });

    test('queues with nothing between them do show a hazard', async () => {
      const { trace } = await run('racing');
      expect(analyse(trace).hazardCount).toBeGreaterThan(0);
    });

    test('a hanging program streams live, and stopping it shows where it hung', async () => {
      const { trace, exitStatus } = await run('hanging', {
        stopWhen: ({ commands }) => commands.count === 15,
      });
      expect(exitStatus).toBe(130);
      expect(statusCounts(trace)).toEqual({ complete: 12, unfinished: 3 });
      expect(callNames(trace).at(-1)).toBe('clEnqueueReadBuffer');
      expect(trace.hostCalls.end.at(-1)).toBeNaN();
    });

    test('commands for which nothing waits are collected', async () => {
      const { trace } = await run('idle', {
        stopWhen: (live) => statusCounts(live).complete === 5,
      });
      expect(statusCounts(trace)).toEqual({ complete: 5 });
    });

    test('a user event set to an error fails its waiter alone', async () => {
      const { trace } = await run('failing');
      expect(statusCounts(trace)).toEqual({ complete: 12, failed: 2 });
    });
  });
});

const oclgrind = (reason: string): Defect => ({ driver: /Oclgrind/, reason: `Oclgrind ${reason}` });

const NO_PROPERTY_LISTS = oclgrind('hangs in clCreateCommandQueueWithProperties');

const OBSERVERS: [scenario: string, commands: number, ...Defect[]][] = [
  ['queues', 4, NO_PROPERTY_LISTS],
  ['repeated-property', 1, NO_PROPERTY_LISTS],
  ['refusals', 1],
  ['builds', 1],
  [
    'revivals',
    2,
    oclgrind('destroys a queue that an event refers to'),
    {
      driver: /Intel/,
      reason: 'Intel sometimes destroys such a queue, unrecorded too',
      isErratic: true,
    },
  ],
  ['released-program', 1],
  ['callbacks', 4],
  [
    'changes',
    4,
    { driver: /Language [3-6]\.|rusticl 22\./, reason: 'it has no clSetCommandQueueProperty' },
    oclgrind('reports a change that it does not make'),
  ],
];

describeEachDriver('a recorded program sees what it sees alone', ({ device, testDespite }) => {
  const env = { TEST_PLATFORM: device.platform };

  for (const [scenario, commands, ...defects] of OBSERVERS) {
    testDespite(defects, scenario, async () => {
      const bare = spawnSync(observer, [scenario], {
        env: { ...process.env, ...env },
        encoding: 'utf8',
        timeout: 30_000,
      });
      expect(bare.status, `alone: ${bare.signal ?? bare.stderr}`).toBe(7);
      const { trace, stdout, stderr, exitStatus } = await record([observer, scenario], { env });
      expect([stdout, stderr, exitStatus]).toEqual([bare.stdout, bare.stderr, 7]);
      expect(statusCounts(trace)).toEqual({ complete: commands });
      const refused = callNames(trace).filter((name) => /^clEnqueue.*error/.test(name));
      expect(refused).toHaveLength(scenario === 'refusals' ? 2 : 0);
      expectNoOverlap(trace);
    });
  }
});
