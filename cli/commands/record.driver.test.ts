import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTraceFile } from '#system/trace-files.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { ON_POCL, statusCounts, suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { runCli, scratchFolder, startCli } from '../testing/run-cli.ts';

const programs = suiteFolder();
const scenarios = compile('scenarios', programs);
const capturable = compile('capturable', programs);
const RECORD = ['record', '-o', 'trace.json'];

function place() {
  const cwd = scratchFolder();
  const env = { ...ON_POCL, TMPDIR: scratchFolder() };
  return { cwd, env, trace: () => readTraceFile(join(cwd, 'trace.json')) };
}

test('stdout is the program’s alone, and nothing is left behind', async () => {
  const here = place();
  const { status, stdout, stderr } = await runCli([...RECORD, '--', scenarios, 'plain'], here);
  expect([status, stdout]).toEqual([0, 'last 105\n']);
  expect(stderr).toBe('clscope: Recorded 12 commands in trace.json.\n');
  expect(statusCounts(await here.trace())).toEqual({ complete: 12 });
  expect(readdirSync(here.env.TMPDIR)).toEqual([]);
});

test('the exit status and the options after the program are the program’s', async () => {
  const here = place();
  const script = ['sh', '-c', 'echo "$@"; exit 42', 'sh', '-o', '--help'];
  const { status, stdout, stderr } = await runCli([...RECORD, ...script], here);
  expect([status, stdout]).toEqual([42, '-o --help\n']);
  expect(stderr).toContain('Nothing was recorded: the program failed with exit status 42');
  expect((await here.trace()).commands.count).toBe(0);
});

test('a program that failed after its first commands leaves a warning in its trace', async () => {
  const here = place();
  await runCli([...RECORD, 'sh', '-c', '"$0" plain; exit 3', scenarios], here);
  expect((await here.trace()).warnings).toMatchObject([{ code: 'program-failed' }]);
});

test('an interrupt ends the program and its children, and keeps the trace', async () => {
  const here = place();
  const { child, ended } = startCli([...RECORD, 'sh', '-c', '"$0" hanging; true', scenarios], here);
  await once(child.stdout, 'readable');
  child.kill('SIGINT');
  const { status, stderr } = await ended;
  expect(status).toBe(130);
  expect(stderr).not.toContain('left a process running');
  expect(statusCounts(await here.trace()).complete).toBe(12);
});

test.for([
  ['tmp', 'layer'],
  ['with space', 'loader'],
  ['with:colon', 'loader'],
])('a TMPDIR of %j serves the %s route', async ([name, route]) => {
  const { cwd, trace } = place();
  mkdirSync(join(cwd, name));
  const script = ['sh', '-c', 'cd /; "$0" plain', scenarios];
  const { stderr } = await runCli([...RECORD, '--route', route, ...script], {
    cwd,
    env: { ...ON_POCL, TMPDIR: name },
  });
  expect(stderr).toBe('clscope: Recorded 12 commands in trace.json.\n');
  expect(statusCounts(await trace())).toEqual({ complete: 12 });
  expect(readdirSync(join(cwd, name))).toEqual([]);
});

test('the next recording removes the folder of one that was killed, and of no other', async () => {
  const here = place();
  const start = async () => {
    const started = startCli([...RECORD, 'sh', '-c', 'echo $$; exec sleep 60'], here);
    const [pid] = (await once(started.child.stdout, 'data')) as unknown[];
    return { ...started, pid: Number(String(pid)) };
  };
  const living = await start();
  const kept = readdirSync(here.env.TMPDIR);
  const killed = await start();
  killed.child.kill('SIGKILL');
  process.kill(killed.pid);
  await killed.ended;
  expect(readdirSync(here.env.TMPDIR)).toHaveLength(2);

  await runCli([...RECORD, 'true'], here);
  expect(readdirSync(here.env.TMPDIR)).toEqual(kept);
  process.kill(living.pid);
  await living.ended;
});

test('a recording that was stopped cannot pass a gate', async () => {
  const here = place();
  const program = ['sh', '-c', '"$0" plain; exec sleep 100', scenarios];
  const { child, ended } = startCli([...RECORD, ...program], here);
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  await ended;
  const gate = ['compare', 'trace.json', 'trace.json', '--fail-if-slower', '5'];
  expect(await runCli(gate, here)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('stopped before its end'),
  });
});

test('a program that ignores signals is ended by the timeout all the same', async () => {
  const script = ['sh', '-c', 'trap "" INT TERM; sleep 100'];
  expect((await runCli([...RECORD, '--timeout', '1', ...script], place())).status).toBe(137);
});

test('a trace that cannot be written is refused before the program runs', async () => {
  const { status, stdout } = await runCli(['record', '-o', '/no/such/t.json', 'echo', 'ran']);
  expect([status, stdout]).toEqual([2, '']);
});

test('a captured launch runs again with the same output, and overwrites no earlier one', async () => {
  const here = place();
  mkdirSync(join(here.cwd, 'include'));
  writeFileSync(join(here.cwd, 'include/scale.h'), '#define SCALE 2\n');
  for (const name of ['mix_all', 'mix_all-2']) {
    const { status, stderr } = await runCli([...RECORD, '--capture', 'mix_all', capturable], here);
    expect(stderr).toContain(`as ${name}.workload.json`);
    expect(status).toBe(0);
  }
  expect(statusCounts(await here.trace())).toEqual({ complete: 5 });

  const elsewhere = scratchFolder();
  const workload = join(here.cwd, 'mix_all.workload.json');
  const rerun = await runCli(['run', workload, '--dump', 'out=got.raw'], { cwd: elsewhere });
  expect(rerun.status, rerun.stderr).toBe(0);
  const expected = readFileSync(join(here.cwd, 'expected.raw'));
  expect(readFileSync(join(elsewhere, 'got.raw'))).toEqual(expected);
  expect(readFileSync(join(here.cwd, 'mix_all.out.raw'))).not.toEqual(expected);
});

test('a kernel that was never launched is named, with those that were', async () => {
  const here = place();
  const { status, stderr } = await runCli([...RECORD, '--capture', 'ad', scenarios, 'plain'], here);
  expect(stderr).toContain('never launched a kernel named ad; it launched add.');
  expect(status).toBe(1);
  expect((await here.trace()).commands.count).toBe(12);
});

test('--json keeps stdout for the report', async () => {
  const { status, stderr, json } = await runCli(
    ['record', '--json', '-o', 't.json', '--', 'sh', '-c', 'echo hello; exit 7'],
    { cwd: scratchFolder() },
  );
  expect({ status, json: json() }).toMatchObject({
    status: 7,
    json: { commandCount: 0, exitStatus: 7 },
  });
  expect(stderr).toContain('hello');
});
