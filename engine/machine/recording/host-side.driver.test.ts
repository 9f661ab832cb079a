import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { runningNs } from '#core/trace/cpu-time.ts';
import { HOST_CALL_KINDS, NONE, TypeCode, type Trace } from '#core/trace/model.ts';
import { callSiteOf, framesOf } from '#core/trace/stacks.ts';
import { compile, PROGRAMS } from './testing/compile.ts';
import { callNames, ON_POCL, record, suiteFolder } from './testing/record.ts';

const folder = suiteFolder();
const SOURCE = join(PROGRAMS, 'call-sites.c');
const lineOf = (text: string, file = SOURCE): number =>
  readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const rowOf = (trace: Trace, name: string): number => callNames(trace).indexOf(name);
const stackOf = (trace: Trace, name: string): number => trace.hostCalls.stack[rowOf(trace, name)];
const codesOf = ({ warnings }: Trace): string[] => warnings.map(({ code }) => code);

let program: string;
beforeAll(() => {
  program = compile('call-sites', folder, ['-O2', '-g', '-fomit-frame-pointer', '-lOpenCL']);
});
afterEach(() => vi.unstubAllEnvs());

function changedCopy(name: string, change: (path: string) => void): string {
  mkdirSync(join(folder, name));
  const path = join(folder, name, 'app');
  copyFileSync(program, path);
  change(path);
  return path;
}

describe('call stacks', () => {
  test.each(['layer', 'loader'] as const)('have lines and inlined frames (%s)', async (route) => {
    const { trace } = await record([program, 'nested'], { route });
    const frames = framesOf(trace, trace.commands.stack[1]);
    expect(frames.slice(0, 3)).toMatchObject([
      { function: 'inner', file: SOURCE, line: lineOf('// launches'), inlined: true },
      { function: 'outer', line: lineOf('// inlines'), source: 'inner(kernel);    // inlines' },
      { function: 'nested', line: lineOf('// turns') },
    ]);
    expect(frames.at(-1)?.function).toBe('main');
    expect(callSiteOf(trace, stackOf(trace, 'clFinish'))?.line).toBe(lineOf('// waits'));
    expect(callSiteOf(trace, trace.buffers[1].stack!)?.line).toBe(lineOf('// allocates'));
    expect(trace.warnings).toEqual([]);
  });

  test('of a stripped program give offsets that its symbols explain, and no false name', async () => {
    const stripped = changedCopy('stripped', (path) => execFileSync('strip', [path]));
    const { trace } = await record([stripped, 'nested']);
    const site = callSiteOf(trace, stackOf(trace, 'clFinish'))!;
    expect(site).toEqual({ module: stripped, offset: expect.any(Number) });
    const place = execFileSync('addr2line', ['-e', program, site.offset!.toString(16)]);
    expect(String(place)).toContain(`call-sites.c:${lineOf('// waits')}`);
  });

  test('without debug information name functions', async () => {
    const bare = changedCopy('bare', (path) => execFileSync('strip', ['-g', path]));
    const { trace } = await record([bare, 'nested']);
    const names = framesOf(trace, trace.commands.stack[1]).map((frame) => frame.function);
    expect(names).toEqual(['outer', 'nested', 'main']);
  });

  test('quote no source that is newer than the program', async () => {
    const old = changedCopy('old', (path) => utimesSync(path, 1e6, 1e6));
    const { trace } = await record([old, 'nested']);
    const site = callSiteOf(trace, stackOf(trace, 'clFinish'));
    expect([site?.line, site?.source]).toEqual([lineOf('// waits'), undefined]);
  });

  test('say what is lost without binutils', async () => {
    vi.stubEnv('PATH', folder);
    const env = { ...ON_POCL, PATH: '/usr/bin:/bin' };
    const { trace } = await record([program, 'nested'], { env });
    expect(codesOf(trace)).toEqual(['no-symbols']);
    expect(framesOf(trace, trace.commands.stack[1])).toEqual(
      Array(3).fill({ module: program, offset: expect.any(Number) }),
    );
  });

  test('can be left out', async () => {
    const { trace } = await record([program, 'nested'], { stacks: false });
    expect([trace.commands.count, trace.frames, new Set(trace.hostCalls.stack)]).toEqual([
      5,
      [],
      new Set([0]),
    ]);
  });

  test('name a pyopencl script’s lines, with the interpreter’s lock held or not', async () => {
    const script = join(PROGRAMS, 'doubling.py');
    const { trace, stdout } = await record(['/usr/bin/python3', script]);
    expect(stdout).toBe('2040\n');
    const sites = Array.from(trace.commands.stack, (stack) => callSiteOf(trace, stack));
    const [up, launch, down] = ['buffer, values)', 'twice(queue', 'values, buffer)'].map(
      (text) => ({
        function: '<module>',
        file: script,
        line: lineOf(text, script),
        source: expect.stringContaining(text),
      }),
    );
    expect(sites).toEqual([up, launch, launch, launch, down]);
  });
});

describe('buffers', () => {
  test('take the names of their arguments, as do the commands before', async () => {
    const { trace } = await record([program, 'nested']);
    expect(trace.buffers.map(({ name }) => name)).toEqual(['in', 'out', 'out', 'in (2)']);
    expect(trace.names[trace.commands.name[0]]).toBe('in → out');
    const [kept, first, second] = trace.buffers;
    expect(kept.released).toBeUndefined();
    const times = [first.created, trace.commands.end[1], first.released, second.created];
    expect(times).toEqual(times.toSorted((a, b) => a! - b!));
    expect(trace.hostCalls.start[rowOf(trace, 'clCreateBuffer')]).toBe(kept.created);
  });

  test('live as long as their sub-buffers, and are not named after one', async () => {
    const { trace } = await record([program, 'sub-buffer']);
    expect(trace.buffers).toMatchObject([{ name: 'buffer 0' }]);
    expect(trace.buffers[0].released).toBeGreaterThan(trace.commands.end[0]);
  });
});

test('set-up, binaries and failed builds are recorded', async () => {
  const { trace } = await record([program, 'builds']);
  const kindOf = (name: string) => HOST_CALL_KINDS[trace.hostCalls.kind[rowOf(trace, name)]];
  const names = ['clCreateContext', 'clGetProgramInfo', 'clCreateBuffer (error -61)'];
  expect(names.map(kindOf)).toEqual(['setup', 'build', 'allocate']);
  const [first, again, failed] = trace.builds;
  expect(first).toEqual({
    thread: 0,
    start: trace.hostCalls.start[rowOf(trace, 'clBuildProgram')],
    digest: again.digest,
    from: 'source',
    options: '-DUNUSED=1',
  });
  expect(failed.digest).not.toBe(first.digest);
  expect(failed).toMatchObject({ failedWith: -11, log: expect.stringContaining("'undeclared'") });
});

test('the host’s time is told apart: running, or asleep', async () => {
  const { trace } = await record(['sh', '-c', 'sleep 0.3; "$0" sleeps; sleep 0.1', program]);
  const { start, end } = trace.hostCalls;
  const flushes = callNames(trace).flatMap((name, row) => (name === 'clFlush' ? row : []));
  const ran = (gap: number) =>
    runningNs(trace.threads[0].cpu, end[flushes[gap]], start[flushes[gap + 1]])!;
  expect(ran(0)).toBeLessThan(20e6);
  expect(ran(1) / 1e8).toBeCloseTo(1, 0);
  const [process] = trace.processes;
  expect(process.start).toBeGreaterThan(280e6);
  expect(process.start).toBeLessThan(start[0]);
  expect(process.end).toBeGreaterThan(end[flushes[2]]);
  expect(trace.meta.programEndNs).toBeGreaterThan(process.end! + 100e6);
  expect(runningNs(trace.threads[0].cpu, process.start!, process.end!)).toBeGreaterThan(100e6);
  expect(process.cpuNs).toBeGreaterThan(100e6);
});

describe('a part', () => {
  test('holds its own commands and buffers, and no other command gets an event', async () => {
    const layer = compile('counting-layer', folder, ['-shared', '-fPIC']);
    const { trace, stdout } = await record([program, 'turns'], {
      delaySeconds: 2,
      durationSeconds: 1,
      env: { ...ON_POCL, OPENCL_LAYERS: layer, TEST_SECONDS: '4' },
    });
    const [turns, events] = stdout.split('\n').map(Number);
    const { commands, meta, buffers, hostCalls } = trace;
    const copies = commands.type.filter((type) => type === TypeCode.copy).length;
    expect(copies).toBeGreaterThan(0);
    expect(events).toBe(copies);
    expect((trace.processes[0].commandsBefore ?? 0) + commands.count).toBeLessThan(2 * turns);
    expect(meta).toMatchObject({ recordedFromNs: 2e9, recordedUntilNs: 3e9 });
    const starts = hostCalls.start.filter((_, row) => hostCalls.command[row] !== NONE);
    expect(starts.filter((start) => start < 2e9 || start >= 3e9)).toHaveLength(0);
    expect(buffers.length).toBeLessThanOrEqual(copies + 3);
    expect(trace.warnings).toEqual([]);
  });

  test('that never came is explained', async () => {
    const { warning } = await record([program, 'nested'], { delaySeconds: 90 });
    expect(warning('nothing-recorded')).toMatch(/ended after .*, before the delay of/);
  });
});

describe('NVTX', () => {
  test('gives nested ranges, by thread and domain', async () => {
    const { trace, stdout } = await record([compile('named-ranges', folder)]);
    expect(stdout).toBe('1 1 -1\n');
    const { ranges, names } = trace;
    const nameOf = (row: number) => names[ranges.name[row]];
    const lines = Array.from(ranges.parent, (parent, row) => [
      nameOf(row),
      names[ranges.domain[row]],
      nameOf(parent),
      ranges.thread[row],
      Number.isNaN(ranges.end[row]),
    ]);
    expect(lines).toEqual([
      ['all', undefined, undefined, 0, true],
      ['loading', undefined, 'all', 0, false],
      ['worker', undefined, undefined, 1, false],
      ['größe 😀', undefined, 'all', 0, false],
      ['step', 'solver', 'größe 😀', 0, false],
    ]);
    expect(ranges.start[4]).toBeLessThan(trace.hostCalls.start[rowOf(trace, 'clFinish')]);
    expect(ranges.end[4]).toBeGreaterThan(trace.hostCalls.end[rowOf(trace, 'clFinish')]);
  });

  test('alone does not make a process one that used OpenCL', async () => {
    const { trace, warning } = await record([compile('named-ranges', folder), 'only']);
    expect(trace.processes).toEqual([]);
    expect(warning('nothing-recorded')).toContain('no OpenCL call came through');
  });
});
