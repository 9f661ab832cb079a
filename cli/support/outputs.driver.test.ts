import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { ON_POCL, suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { installation } from '#system/installation/index.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { runCli, scratchFolder, startCli } from '../testing/run-cli.ts';

const scenarios = compile('scenarios', suiteFolder());
const FILES = {
  'k.cl': '#include "one.h"\nkernel void k(global int* a) { a[get_global_id(0)] += ONE; }\n',
  'one.h': '#define ONE 1\n',
  'a.raw': '\0'.repeat(64),
  'w.workload.json': JSON.stringify({
    version: 1,
    program: { source: 'k.cl' },
    buffers: { a: { type: 'int', contents: { file: 'a.raw' } } },
    steps: [{ kernel: 'k', global: [16], args: { a: 'a' } }],
  }),
  't.json': JSON.stringify({
    format: 'clscope-trace',
    version: 1,
    devices: [{ id: 0, name: 'A' }],
    queues: [{ id: 0, device: 0, outOfOrder: false }],
    commands: [{ id: 0, queue: 0, type: 'kernel', name: 'k', start: 0, end: 5, waitsFor: [] }],
  }),
  'chrome.json': '[{"ph":"X","name":"k","pid":1,"tid":1,"ts":0,"dur":5}]',
};

function project() {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  const env = { ...ON_POCL, XDG_CACHE_HOME: scratchFolder() };
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const clscope = (line) => runCli(line.split(' '), { cwd, env });
  const shell = (script) =>
    spawnSync('sh', ['-c', `clscope() { "$0" "$CLI" "$@"; }; ${script}`, process.execPath], {
      cwd,
      env: { ...process.env, ...env, CLI: installation.cli },
      encoding: 'utf8',
    });
  return { cwd, env, read, clscope, shell };
}

describe('no output replaces an input', () => {
  test.each([
    'run k.cl -o k.cl',
    'run k.cl -o ./sub/../k.cl',
    'run k.cl -o soft.json',
    'run k.cl -o hard.json',
    'run k.cl -o one.h',
    'run k.cl --save-binary k.cl',
    'run k.cl --arg a=@a.raw --dump a=a.raw',
    'run w.workload.json --dump a=a.raw',
    'run k.cl -o new --dump a=sub/../new',
    'compare w.workload.json --host-code k.cl',
    'compare w.workload.json -o w.workload.json',
    'compare w.workload.json -o new --host-code new',
    'compare t.json chrome.json -o t.json',
    'tune k.cl -o k.cl',
    'export t.json --format csv -o t.json',
    'export chrome.json -o chrome.json',
    'record -o k.cl -- cat k.cl',
  ])('%s', async (line) => {
    const { cwd, read, clscope } = project();
    mkdirSync(join(cwd, 'sub'));
    symlinkSync('k.cl', join(cwd, 'soft.json'));
    linkSync(join(cwd, 'k.cl'), join(cwd, 'hard.json'));
    const { status, stdout, stderr } = await clscope(line);
    expect(stderr).toMatch(/Cannot write .*(an input|another output) of this command/);
    expect([status, stdout]).toEqual([2, '']);
    expect(Object.keys(FILES).map(read)).toEqual(Object.values(FILES));
  });

  test.each(['-- cat < k.cl', "-- sh -c 'cat k.cl; true'"])('record -o k.cl %s', (rest) => {
    const { read, shell } = project();
    expect(shell(`clscope record -o k.cl ${rest}`).stderr).toContain('an input of this command');
    expect(read('k.cl')).toBe(FILES['k.cl']);
  });

  test('but a whole trace of our own may be rewritten as itself', async () => {
    const { cwd, clscope } = project();
    expect((await clscope('export t.json -o t.json')).status).toBe(0);
    expect((await readTraceFile(join(cwd, 't.json'))).commands.count).toBe(1);
  });
});

describe('a finished measurement ends up in a file', () => {
  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)(
    'after a %s during the save',
    async (signal) => {
      const here = project();
      const pipe = join(here.cwd, 'pipe');
      execFileSync('mkfifo', [pipe]);
      const { child, ended } = startCli(['record', '-o', 'pipe', scenarios, 'plain'], here);
      // The save cannot end before the pipe is read, so some signal meets it.
      await once(child.stdout, 'readable');
      const told = once(child.stderr, 'readable');
      const signals = setInterval(() => child.kill(signal), 100);
      await told.finally(() => clearInterval(signals));
      expect((await readTraceFile(pipe)).commands.count).toBe(12);
      expect((await ended).stderr).toContain('Recorded 12 commands');
    },
  );

  test('when the readers of stdout and stderr have gone', async () => {
    const here = project();
    const child = spawn(process.execPath, [installation.cli, 'run', 'k.cl', '-o', 'out.json'], {
      cwd: here.cwd,
    });
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect((await readTraceFile(join(here.cwd, 'out.json'))).commands.count).toBeGreaterThan(0);
  });

  test.each([
    ['its folder has gone', 'gone/t.json', 'no such file or folder'],
    ['the disk is full', '/dev/full', 'the disk is full'],
  ])('elsewhere, when %s', async (_when, output, cause) => {
    const here = project();
    mkdirSync(join(here.cwd, 'gone'));
    const program = ['sh', '-c', '"$0" plain; rmdir gone', scenarios];
    const { status, stderr } = await runCli(['record', '-o', output, ...program], here);
    expect(status).toBe(1);
    expect(stderr).toContain(cause);
    const [, rescued] = /It is saved as (.*) instead/.exec(stderr)!;
    expect((await readTraceFile(rescued)).commands.count).toBe(12);
  });
});

describe('a dump', () => {
  const dumping = 'run k.cl --global 4 --arg a=4:iota --dump';

  test('is saved elsewhere when its disk is full, and the report is still whole', async () => {
    const { status, stdout, stderr } = await project().clscope(`${dumping} a=/dev/full`);
    const [, rescued] = /the disk is full. It is saved as (.*) instead/.exec(stderr)!;
    expect(readFileSync(rescued)).toEqual(Buffer.from(Int32Array.of(1, 2, 3, 4).buffer));
    expect(stdout).toContain('int[4]');
    expect(status).toBe(2);
  });

  test('is finished after a signal', async () => {
    const here = project();
    const pipe = join(here.cwd, 'pipe');
    execFileSync('mkfifo', [pipe]);
    const { child, ended } = startCli('run k.cl --global 1M --dump a=pipe'.split(' '), here);
    // It opens when the saving begins, and holds far less than the buffer.
    const reader = await open(pipe);
    const told = new Promise((resolve) =>
      child.stderr.on('data', (text) => String(text).includes('saved first') && resolve(null)),
    );
    await delay(500);
    child.kill('SIGINT');
    await told;
    expect(await reader.readFile().finally(() => reader.close())).toHaveLength(4 * 1024 ** 2);
    await ended;
  });

  test('is not dropped for another of the same buffer', async () => {
    const { status, stderr } = await project().clscope(`${dumping} a=a.npy --dump a=a.csv`);
    expect([status, stderr]).toEqual([2, expect.stringContaining('has a file already')]);
  });
});

test('the trace of a run with the wrong output says so in a comparison', async () => {
  const { cwd, clscope } = project();
  const workload = JSON.parse(FILES['w.workload.json']);
  workload.buffers.a.expect = { file: 'a.raw' };
  writeFileSync(join(cwd, 'w.workload.json'), JSON.stringify(workload));
  expect((await clscope('run w.workload.json -o wrong.json')).status).toBe(1);
  expect((await clscope('compare t.json wrong.json')).stdout).toMatch(
    /wrong\.json.*The output of this run was not/,
  );
});

test('a comparison that is stopped says that its file was not written', async () => {
  const { stderr } = await project().clscope('compare w.workload.json --timeout 0.01 -o c.json');
  expect(stderr).toContain('c.json was not written');
});

describe('the standard output', () => {
  test('is appended to where the shell says so, and holds nothing but the file', () => {
    const { read, shell } = project();
    shell('echo first > log; clscope export t.json --format csv -o /dev/stdout >> log');
    expect(read('log')).toMatch(/^first\n.*id,/);
    expect(JSON.parse(shell('clscope run k.cl -o -').stdout).format).toBe('clscope-trace');
  });

  test('gives a message when it is full', () => {
    const { status, stderr } = project().shell('clscope report t.json > /dev/full');
    expect(stderr).toMatch(/^clscope: Cannot write to the standard output: the disk is full/);
    expect(status).toBe(2);
  });
});

test('a name in .csv gives CSV', async () => {
  const { read, clscope } = project();
  await clscope('export t.json -o t.csv');
  expect(read('t.csv')).toContain(',kernel,k,');
});

test.each([
  'compare w.workload.json --rounds 5',
  'compare t.json t.json',
  'tune k.cl --global 64 --try 4 --try 8 --repeat 2',
  'bandwidth --sizes 4K,64K',
])('`report` shows again what `%s` saved', async (line) => {
  const { clscope } = project();
  const measured = await clscope(`${line} --json -o saved.json.gz`);
  expect(measured.status).toBe(0);
  expect((await clscope('report saved.json.gz --json')).json()).toEqual(measured.json());
  expect((await clscope('export saved.json.gz -o x.csv')).stderr).toContain('and not a trace');
});
