/** What the surroundings of a process allow it: memory, cores, and a place for temporary files. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installation } from '#system/installation/index.ts';
import { scratchFolder } from '../testing/run-cli.ts';

const GIB = 1024 ** 3;

/** A folder with a kernel, and a way to run clscope there on PoCL with a cache of its own. */
function project() {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'k.cl'), 'kernel void k(global float* a) { a[get_global_id(0)] = 1; }');
  const clscope = (line: string, { dataBytes = 'unlimited', env = {} } = {}) =>
    spawnSync(
      'prlimit',
      [
        `--data=${dataBytes}`,
        process.execPath,
        installation.cli,
        ...line.split(' '),
        '--device=pocl',
      ],
      { cwd, encoding: 'utf8', env: { ...process.env, XDG_CACHE_HOME: cwd, ...env } },
    );
  return { cwd, clscope };
}

function writeWorkload(folder: string, chunks: number): void {
  const buffers = { t: { type: 'float', count: '32M', contents: 'ones' } };
  const steps = [{ write: 't' }, { kernel: 'k', global: [1], args: { a: 't' } }];
  const workload = { program: 'k.cl', steps: [{ chunks, buffers, steps }] };
  writeFileSync(join(folder, 'w.workload.json'), JSON.stringify(workload));
}

test('a device has the limits of this process, not those of the one that listed it', () => {
  const { clscope } = project();
  const limitUnder = (dataBytes: number) =>
    /allows is (.*)\./.exec(clscope('run k.cl --global 4 --arg a=64G', { dataBytes }).stderr)![1];
  const [first, second, third] = [1.5 * GIB, 6 * GIB, 1.5 * GIB].map(limitUnder);
  expect([second === first, third]).toEqual([false, first]);
});

// Each job keeps other copies of the 12 buffers of 128 MiB, and none of them fits in 3 GiB.
test.each([
  ['run', '3.05 GiB'],
  ['tune', '4.55 GiB'],
  ['compare', '6.05 GiB'],
])('%s refuses buffers that do not fit, and names the total', (command, needed) => {
  const { cwd, clscope } = project();
  writeWorkload(cwd, 12);
  const { status, stderr } = clscope(`${command} w.workload.json`, { dataBytes: 3 * GIB });
  expect(stderr).toContain('The buffers take 1.50 GiB in all');
  expect(stderr).toContain(`needs ${needed} of the host’s memory`);
  expect(status).toBe(1);
});

test('a bandwidth sweep leaves out the sizes whose six copies do not fit', () => {
  const { clscope } = project();
  const { stdout } = clscope('bandwidth --sizes 4K,256M --json', { dataBytes: 1.5 * GIB });
  const { points, notes } = JSON.parse(stdout);
  expect(new Set(points.map(({ bytes }) => bytes))).toEqual(new Set([4096]));
  expect(notes[0]).toContain('larger sizes were left out');
});

test('a TMPDIR that is missing is named, and one that is relative or has a space works', () => {
  const { cwd, clscope } = project();
  const missing = clscope('run k.cl', { env: { TMPDIR: join(cwd, 'gone') } });
  expect(missing.stderr).toMatch(
    /^clscope: Cannot write temporary files in .*gone.*\nSet TMPDIR.*\n$/,
  );

  mkdirSync(join(cwd, 'é'));
  writeFileSync(join(cwd, 'é/k.cl'), '#include <all.h>');
  writeFileSync(join(cwd, 'é/all.h'), 'kernel void k(global int* a) { *a = 1; }');
  for (const TMPDIR of ['relative', join(cwd, 'a b')]) {
    mkdirSync(join(cwd, TMPDIR.replace(cwd, '')));
    expect(clscope('run é/k.cl --global 1', { env: { TMPDIR } }).status).toBe(0);
  }
});
