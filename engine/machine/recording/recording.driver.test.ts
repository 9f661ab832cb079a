import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { ROUTES } from '#core/protocol/jobs/record.ts';
import { TRACE_LIMITS } from '#core/trace/limits.ts';
import { installation } from '#system/installation/index.ts';
import { findLoader } from './find-loader.ts';
import { compile } from './testing/compile.ts';
import {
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
const observer = compile('observer', folder);
const strict = { ...ON_POCL, OPENCL_LAYERS: compile('strict-layer', folder, ['-shared', '-fPIC']) };
const layerless = await layerlessLoader(folder);

describe.each(ROUTES)('by the %s route', (route) => {
  const env = { ...ON_POCL, ...(route === 'loader' && { LD_LIBRARY_PATH: layerless }) };

  test.each(['libOpenCL.so.1', 'libOpenCL.so'])('a program that opens %s', async (name) => {
    const recorded = await record([opener, name], { env });
    expect(recorded).toMatchObject({ route, exitStatus: 0, stdout: '42\n' });
    expect(statusCounts(recorded.trace)).toEqual({ complete: 2 });
  });

  test('a child is recorded though the program has a layer of its own', async () => {
    const { trace } = await record([scenarios, 'spawning'], { route, env: strict });
    expect(statusCounts(trace)).toEqual({ complete: 24 });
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
    expect((await record(command)).warning('nothing-recorded')).toMatch(
      /layer was never loaded.*--route loader/,
    );
    expect((await record(command, { route: 'loader' })).trace.commands.count).toBe(12);
  });
});

describe('what loaders and programs ask of the libraries', () => {
  const exportsOf = (path: string): string[] =>
    execFileSync('nm', ['-D', '--defined-only', '-j', path], { encoding: 'utf8' })
      .split('\n')
      .filter((name) => name.startsWith('cl'));

  test('the layer has the entry points of old loaders and of new ones', () => {
    expect(exportsOf(installation.recorder)).toEqual([
      'clDeinitLayer',
      'clGetLayerInfo',
      'clInitLayer',
      'clInitLayerWithProperties',
      'clscopeNoteRankWait',
    ]);
  });

  test('the stand-in has all that the system’s loader has, and OpenCL 3.1', async () => {
    const system = exportsOf((await findLoader('sh', folder, process.env))!.path);
    expect(system.length).toBeGreaterThan(100);
    expect(exportsOf(join(dirname(installation.recorder), 'libclscope-loader.so'))).toEqual(
      expect.arrayContaining([
        ...system.filter((name) => name.includes('@OPENCL_')),
        'clGetKernelSuggestedLocalWorkSize@@OPENCL_3.1',
      ]),
    );
  });
});

test('the recorder asks the driver nothing that could flush a queue, or deadlock', async () => {
  const gated = await record([scenarios, 'gated'], { env: strict });
  expect([gated.stderr, statusCounts(gated.trace)]).toEqual(['', { complete: 2 }]);
  const called = await record([observer, 'callbacks'], { env: strict });
  expect([called.stderr, statusCounts(called.trace)]).toEqual(['on stderr\n', { complete: 4 }]);
});

test('a rank is taken from the environment', async () => {
  const script = 'PMI_RANK=3 "$0" plain; "$0" plain';
  const { trace } = await record(['sh', '-c', script, scenarios]);
  expect(trace.processes.map(({ rank }) => rank).sort()).toEqual([3, undefined]);
});

test('two devices, each in its own context', async () => {
  const env = { ...ON_POCL, POCL_DEVICES: 'pthread pthread' };
  const { trace } = await record([scenarios, 'two-devices'], { env });
  expect(trace.queues.map(({ device }) => device)).toEqual([0, 1]);
  expect(statusCounts(trace)).toEqual({ complete: 2 });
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

test('losing its folder stops the recording, and not the program', async () => {
  const script =
    '"$0" plain; sleep 2; rm -r "$CLSCOPE_RECORD_FOLDER"; sleep 0.5; "$0" plain; exit 3';
  const { trace, stdout, exitStatus, warning } = await record(['sh', '-c', script, scenarios]);
  expect([stdout, exitStatus]).toEqual(['last 105\nlast 105\n', 3]);
  expect(warning('recording-stopped')).toContain('deleted');
  expect(statusCounts(trace)).toEqual({ complete: 12 });
});

test('at the limit of a trace the recording stops, and the program goes on', async () => {
  const { commands } = TRACE_LIMITS;
  onTestFinished(() => void (TRACE_LIMITS.commands = commands));
  TRACE_LIMITS.commands = 20_000;
  const { trace, stdout, exitStatus, warning } = await record([opener, 'libOpenCL.so.1', '60000']);
  expect([stdout, exitStatus]).toEqual(['42\n', 0]);
  expect(warning('recording-stopped')).toContain('more than 20,000 commands');
  expect(trace.commands.count).toBeGreaterThan(0);
});

test.each([
  ['true', 'still-running'],
  ['"$0" plain', 'left-running'],
])('a process that outlives %j is named', async (first, code) => {
  const { trace, stdout } = await record([
    'sh',
    '-c',
    `${first}; sleep 60 >&- 2>&- & echo $!`,
    scenarios,
  ]);
  const pid = Number(stdout.trim().split('\n').at(-1));
  process.kill(pid);
  expect(trace.warnings.at(-1)).toMatchObject({
    code,
    message: expect.stringContaining(`(${pid})`) as string,
  });
  expect(JSON.stringify(trace.warnings)).not.toContain('--route');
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
