import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { installation } from '#system/installation/index.ts';
import { writeKernel } from '../support/kernels.ts';
import { SCALE_KERNEL, writeIn } from '../support/workbench.ts';
import type { BareMachine } from './bare-machine.ts';
import { expect, expectNoProcess, installProgram, test } from './fixtures.ts';

const INCREMENT = join(installation.samples, 'increment/increment.workload.json');

let machine: BareMachine;
let folder: string;
test.beforeEach(({ machine: itsMachine, folder: itsFolder }) => {
  [machine, folder] = [itsMachine, itsFolder];
});
test.afterEach(async () => {
  machine.link.cut();
  rmSync(join(machine.home, '.bashrc'), { force: true });
  await expectNoProcess(machine);
});

/** In a process group of its own, as a shell starts it. */
function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [installation.cli, ...args], {
    cwd: folder,
    env: { ...process.env, ...machine.env, SSH_ASKPASS_REQUIRE: 'never', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (more) => (stdout += more));
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(
    ([stderr, [status]]) => ({ status, stdout, stderr }),
  );
  return { pid: child.pid, ended, printed: () => stdout };
}

async function json(...args: string[]) {
  const [command, ...rest] = args;
  const { status, stdout, stderr } = await start([command, '--json', ...rest]).ended;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Programs there that have run 12 commands and then hang. Their output comes after those, on one stream. */
async function recordHanging(env = {}) {
  installProgram(machine, 'scenarios');
  const script = './scenarios plain; sleep 2; echo hanging; sleep 1000';
  const recording = start(['record', '--host', 'far', '-o', 't.json', 'sh', '-c', script], env);
  await expect.poll(recording.printed).toContain('hanging');
  return recording;
}

test('a bare machine gets clscope once, and again only what is damaged', async () => {
  expect(existsSync(join(machine.root, 'usr/bin/node'))).toBe(false);
  expect(existsSync(join(machine.root, 'usr/bin/cc'))).toBe(false);
  const sentFor = async () => {
    machine.link.sentBytes = 0;
    expect(await json('devices', '--host', 'far')).toMatchObject([{ host: 'far', driver: '1.6' }]);
    return machine.link.sentBytes;
  };
  const cache = join(machine.home, '.cache/clscope/remote');
  rmSync(cache, { recursive: true, force: true });
  expect(await sentFor()).toBeGreaterThan(20e6);
  expect(await sentFor()).toBeLessThan(20e3);
  const version = readdirSync(cache).find((name) => name.startsWith('clscope-'));
  truncateSync(join(cache, version, 'out/engine/worker.js'), 1000);
  const mended = await sentFor();
  expect(mended > 50e3 && mended < 2e6, `${mended} bytes`).toBe(true);
});

test('sources, headers and data go once, and outputs come back', async () => {
  mkdirSync(join(folder, 'my headers'));
  const header = await writeIn(folder, 'my headers/mask.h', '#define MASK 0xff\n');
  await writeIn(
    folder,
    'k.cl',
    `#include "mask.h"
    kernel void flip(global const uchar* in, global uchar* out) { out[get_global_id(0)] = in[get_global_id(0)] ^ MASK; }`,
  );
  const data = randomBytes(2 ** 20);
  await writeIn(folder, 'in.raw', data);
  const flipped = async (mask: number) => {
    machine.link.sentBytes = 0;
    const options = [
      '--options',
      '-I "my headers"',
      '--arg',
      'in=@in.raw',
      '--dump',
      'out=out.raw',
    ];
    const report = await json('run', 'k.cl', '--host', 'far', ...options);
    expect(report.devices).toMatchObject([{ host: 'far' }]);
    expect(readFileSync(join(folder, 'out.raw')).equals(data.map((byte) => byte ^ mask))).toBe(
      true,
    );
    return machine.link.sentBytes;
  };
  expect(await flipped(0xff)).toBeGreaterThan(data.length);
  writeFileSync(header, '#define MASK 0x0f\n');
  expect(await flipped(0x0f)).toBeLessThan(20e3);
});

test('every command that uses a device works there, through a jump host too', async () => {
  await writeIn(folder, 'scale.cl', SCALE_KERNEL);
  const scale = ['scale.cl', '--global', '64', '--host', 'box'];
  expect((await json('doctor', '--host', 'behind')).devices).toMatchObject([{ host: 'behind' }]);
  const { kernels } = await json('explain', ...scale, '--model', 'nvidia');
  expect(kernels[0].totals.flops).toBe(64);
  expect(kernels[0].lines[0].file).toBe(join(folder, 'scale.cl'));
  await writeIn(folder, 'edited.cl', `// Edited\n${SCALE_KERNEL}`);
  await json('compare', 'edited.cl', ...scale, '--rounds', '3');
  await json('bandwidth', '--sizes', '4K,64K', '--host', 'box', '-o', 'b.bandwidth.json');
  await json('tune', ...scale, '--repeat', '2', '-o', 't.tune.json');
  await json(
    'compare',
    INCREMENT,
    '--set',
    'launches=5',
    '--rounds',
    '3',
    '--host',
    'box',
    '-o',
    'c.compare.json',
  );
  for (const saved of ['b.bandwidth.json', 't.tune.json', 'c.compare.json']) {
    const contents = readFileSync(join(folder, saved), 'utf8');
    expect(contents, saved).toMatch(/"host": ?"box"/);
    expect(contents, saved).not.toContain('/home/guest');
  }
});

test('a program of that machine is recorded, and its captures come here and run there', async () => {
  installProgram(machine, 'scenarios');
  const record = [
    'record',
    '--host',
    'box',
    '-o',
    't.json',
    '--capture',
    'add',
    './scenarios',
    'plain',
  ];
  const first = await json(...record);
  expect(first).toMatchObject({ commandCount: 12, exitStatus: 0, devices: [{ host: 'box' }] });
  expect(first.workloadPath).toBe(join(folder, 'add.workload.json'));
  expect((await json(...record)).workloadPath).toBe(join(folder, 'add-2.workload.json'));
  expect((await json('run', 'add-2.workload.json', '--host', 'box')).failure).toBeNull();

  const shell = ['sh', '-c', 'pwd; exit 7'];
  const failing = start(['record', '--host', 'box', '--folder', '/etc', '-o', 't.json', ...shell]);
  expect(await failing.ended).toMatchObject({ status: 7, stdout: '/etc\n' });
});

test('a talkative profile, and a prefix that passes on only whole lines, do no harm', async () => {
  writeFileSync(
    join(machine.home, '.bashrc'),
    `echo Welcome; printf 'no newline \\0\\377'; echo 'module: loaded' >&2; trap 'echo Goodbye' EXIT
    by_lines() { "$@" | grep -a --line-buffered ''; }`,
  );
  const report = await json('run', INCREMENT, '--host', 'box', '--host-prefix', 'by_lines');
  expect(report).toMatchObject({ commandCount: 1002, failure: null });
});

test('a link that stands still holds up no command', async () => {
  const args = ['--set', 'launches=60000', '--dump', 'counter=n.raw', '--host', 'far', '--json'];
  const { ended } = start(['run', INCREMENT, ...args], { CLSCOPE_SSH_TIMEOUT: '600' });
  await expect.poll(() => machine.pidOf('worker.js'), { intervals: [10] }).toBeDefined();
  machine.link.hold();
  // Its events are several times what ssh's window and the sockets can take in.
  await expect.poll(() => machine.pidOf('worker.js')).toBeUndefined();
  machine.link.release();
  expect(JSON.parse((await ended).stdout)).toMatchObject({ commandCount: 60002, failure: null });
  expect(readFileSync(join(folder, 'n.raw')).readInt32LE()).toBe(60000);
});

test('Ctrl+C ends a kernel that never would', async () => {
  const { pid, ended } = start(['run', await writeKernel(folder, 'endless'), '--host', 'box']);
  await expect.poll(() => machine.pidOf('worker.js')).toBeDefined();
  process.kill(-pid, 'SIGINT');
  expect(await ended).toMatchObject({ status: 130, stderr: expect.stringContaining('Stopped.') });
});

const ENDINGS: [string, (pid: number) => unknown, RegExp, object?][] = [
  ['Ctrl+C', (pid) => process.kill(-pid, 'SIGINT'), /stopped/],
  ['a cut connection', () => machine.link.cut(), /connection to far was lost\./],
  [
    'a link that falls silent',
    () => machine.link.hold(),
    /nothing came for 8 s/,
    { CLSCOPE_SSH_TIMEOUT: '8' },
  ],
  [
    'a killed agent',
    () => process.kill(machine.pidOf('agent.js'), 'SIGKILL'),
    /ended on far \(exit status 137/,
  ],
  ['a killed sshd', () => process.kill(machine.pidOf('sshd:'), 'SIGKILL'), /was lost/],
];
for (const [name, end, message, env] of ENDINGS) {
  test(`${name} keeps what had arrived, and leaves no process`, async () => {
    const { pid, ended } = await recordHanging(env);
    end(pid);
    expect((await ended).stderr).toMatch(message);
    await expectNoProcess(machine);
    expect((await json('report', 't.json')).commandCount).toBe(12);
  });
}

test('a clscope that is killed here leaves no process there', async () => {
  const { pid, ended } = await recordHanging();
  process.kill(pid, 'SIGKILL');
  await ended;
  await expectNoProcess(machine);
});

test('a machine that cannot be used says why', async () => {
  mkdirSync(join(machine.home, 'old'), { recursive: true });
  writeFileSync(join(machine.home, 'old/getconf'), '#!/bin/sh\necho glibc 2.17', { mode: 0o755 });
  for (const [host, prefix, message] of [
    ['stranger', '', /its key is not known/],
    ['impostor', '', /its key is not the one that ssh knows/],
    ['nobody@box', '', /it refused the login/],
    ['closed', '', /ssh could not connect to closed/],
    ['box', 'linux32', /box is Linux (i686|armv8l), and this clscope is built for/],
    ['box', 'PATH=~/old:$PATH', /box has glibc 2\.17, and this build of clscope needs glibc 2\.28/],
    [
      'box',
      'XDG_CACHE_HOME=/mnt/noexec',
      /from \/mnt\/noexec\/clscope\/remote: it is mounted noexec/,
    ],
    ['box', 'XDG_CACHE_HOME=/mnt/small', /has 8.* MiB free in \/mnt\/small.* needs \d+/],
    ['box', 'XDG_CACHE_HOME=/usr', /could not be copied into[^]*Permission denied/],
    ['box', 'ulimit -f 4000; XDG_CACHE_HOME=/tmp', /could not be copied into \/tmp/],
    ['box', 'srun --gpus=1', /could not start on box[^]*srun: command not found/],
  ] as const) {
    const { status, stderr } = await start(['devices', '--host', host, '--host-prefix', prefix])
      .ended;
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(message) });
  }
});
