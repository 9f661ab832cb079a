import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installation } from '#system/installation/index.ts';
import { runCli, scratchFolder, startCli } from '../testing/run-cli.ts';

const QUICKLY = ['--device', 'portable', '--repeat', '2'];

function programOf(source: string, workload?: object): string {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'k.cl'), source);
  if (workload) writeFileSync(join(folder, 'k.workload.json'), JSON.stringify(workload));
  return join(folder, workload ? 'k.workload.json' : 'k.cl');
}
const tune = (path: string, ...args: string[]) => runCli(['tune', path, ...QUICKLY, ...args]);
const tuned = async (path: string, ...args: string[]) =>
  (await tune(path, ...args, '--json')).json();
const statusesOf = ({ trials }) => trials.map(({ status }) => status);

/** Each group reverses its part through local memory, and then restores the order. */
const MIRROR = `kernel void k(global const int* in, global int* out, local int* part) {
  int first = get_group_id(0) * GROUP * EACH, own = get_local_id(0) * EACH;
  for (int i = own; i < own + EACH; i++) part[GROUP * EACH - 1 - i] = in[first + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own; i < own + EACH; i++) out[first + GROUP * EACH - 1 - i] = part[i];
}`;
const mirror = (rest = {}) =>
  programOf(MIRROR, {
    program: { source: 'k.cl', options: '-D GROUP={group} -D EACH={each} -D SPARE={spare}' },
    parameters: { n: 256, group: 4, each: 1, spare: 0, idle: 0 },
    buffers: {
      in: { type: 'int', count: 'n', contents: 'iota' },
      out: { type: 'int', count: 'n' },
    },
    steps: [
      { kernel: 'k', global: 'n / each', local: 'group', args: { part: 'group * each' } },
      { read: 'out' },
    ],
    ...rest,
  });

test('parameters move macros, sizes and local memory together, within the conditions', async () => {
  const lists = ['--set', 'group=4,16', '--set', 'each=1,3,4', '--set', 'n=512'];
  const { trials, skipped, best, ending } = await tuned(
    mirror(),
    ...lists,
    '--where',
    'group * each != 16',
  );
  expect(trials).toMatchObject([
    { parameters: { group: 4, each: 1 }, local: [4], flags: [], status: 'ok' },
    { parameters: { group: 16, each: 4 }, local: [16], flags: [], status: 'ok' },
  ]);
  expect(skipped.map(({ problem }) => problem)).toEqual(
    Array(2).fill(expect.stringContaining('not a whole number')),
  );
  expect([trials, ending]).toEqual([expect.arrayContaining([best]), 'whole']);
});

test('a macro that a parameter sets is swept as that parameter', async () => {
  expect((await tuned(mirror(), '--define', 'EACH=1,4', '--try', '4')).trials).toMatchObject([
    { defines: { EACH: '1' }, parameters: { each: 1 }, status: 'ok' },
    { defines: { EACH: '4' }, parameters: { each: 4 }, status: 'ok' },
  ]);
});

test('the form’s sizes and counts follow the macros, from the first values that meet the conditions', async () => {
  const sizes = ['--global', '256/EACH', '--local', 'GROUP', '--arg', 'part=GROUP*EACH'];
  const buffers = ['--arg', 'in=256:iota', '--arg', 'out=256'];
  const lists = [
    '--define',
    'GROUP=512,4,16',
    '--define',
    'EACH=4',
    '--where',
    'GROUP * EACH <= 256',
  ];
  expect((await tuned(programOf(MIRROR), ...sizes, ...buffers, ...lists)).trials).toMatchObject([
    { local: [4], status: 'ok' },
    { local: [16], status: 'ok' },
  ]);
});

test.each([
  ['--set idle=1,2', 'Nothing uses the parameter idle'],
  ['--set spare=1,2', 'Nothing uses the parameter spare'],
  ['--define GRUOP=1,2', 'Nothing uses the macro GRUOP'],
  ['--set grup=1,2', 'Did you mean "group"?'],
])('%s is refused', async (args, cause) => {
  expect(await tune(mirror(), ...args.split(' '))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
});

test('doing less never wins, while padding and scratch may change their sizes', async () => {
  const path = programOf(
    `kernel void k(global int* out, global int* scratch, int n) {
      int i = get_global_id(0);
      scratch[get_group_id(0)] = get_local_size(0);
      if (i < n) out[i] = i + 1;
    }`,
    {
      program: 'k.cl',
      parameters: { n: 100, group: 16, side: 'roundUp(n, group)' },
      buffers: {
        out: { type: 'int', count: 'side' },
        scratch: { type: 'int', count: 'side / group' },
      },
      steps: [{ kernel: 'k', global: 'side', local: 'group' }, { read: 'out' }],
    },
  );
  const tuning = await tuned(path, '--set', 'n=100,4,200', '--set', 'group=4,64');
  expect(statusesOf(tuning)).toEqual(['ok', 'ok', 'wrong', 'wrong', 'wrong', 'wrong']);
  expect(tuning.best.parameters.n).toBe(100);
});

test('work that a parameter moves to another kernel still counts', async () => {
  const path = programOf(
    `kernel void a(global uint* x, int rounds) { for (int i = 0; i < rounds; i++) *x = *x * *x + 3; }
     kernel void b(global uint* x, int rounds) { for (int i = 0; i < rounds; i++) *x = *x * *x + 3; }`,
    {
      program: 'k.cl',
      parameters: { share: 2e6 },
      buffers: { x: { type: 'uint', count: 1 } },
      steps: [
        { kernel: 'a', global: 1, args: { rounds: 'share' } },
        { kernel: 'b', global: 1, args: { rounds: '2e6 - share' } },
      ],
    },
  );
  const { subject, trials } = await tuned(path, '--set', 'share=0,2e6');
  expect(subject.timed).toEqual(['a', 'b']);
  // No processor makes two million dependent products in a tenth of a millisecond.
  expect(trials.map(({ status, minNs }) => [status, minNs > 1e5])).toEqual(
    Array(2).fill(['ok', true]),
  );
});

/** With fast math it skips nearly all the work, and is off in the sixth digit. */
const SETTLING = `kernel void k(global float* out) {
  float x = out[0];
#ifdef __FAST_RELAXED_MATH__
  out[0] = 2.000004f;
#else
  for (int i = 0; i < 3000000; i++) x = x * 0.5f + 1.0f;
  out[0] = x;
#endif
}`;
const ONE_ITEM = ['--global', '1', '--arg', 'out=1:zeros'];

test('with nothing asked the math flags are tried, and one that changes the output is only offered', async () => {
  const { trials, best, inexact } = await tuned(programOf(SETTLING), ...ONE_ITEM);
  expect(trials.map(({ flags }) => flags.length)).toEqual([0, 0, 1, 1, 1, 1, 1, 1]);
  expect(best.flags).not.toContain('-cl-fast-relaxed-math');
  expect(inexact).toMatchObject({
    trial: { flags: ['-cl-fast-relaxed-math'], status: 'wrong', error: expect.closeTo(2e-6, 6) },
    gain: { verdict: 'faster' },
  });
});

test('a flag wins within the tolerance, and what is far behind is dropped early', async () => {
  const asked = ['--flag=-cl-fast-relaxed-math', '--tolerance', '1e-5'];
  const path = programOf(SETTLING);
  expect((await tuned(path, ...ONE_ITEM, ...asked)).best.flags).toEqual(['-cl-fast-relaxed-math']);
  // A search starts from the options that the user has, which here hold the flag.
  const search = ['--options=-cl-fast-relaxed-math', '--budget', '600', '--repeat', '5'];
  expect((await tuned(path, ...ONE_ITEM, ...asked, ...search)).trials).toMatchObject([
    { flags: ['-cl-fast-relaxed-math'], runs: 5 },
    { flags: [], runs: 1, status: 'ok' },
  ]);
});

test('a second start goes on from the saved tuning, unless the source has changed', async () => {
  const source = 'kernel void k(global int* out, int a, int b) { out[0] = a + b > 0; }';
  const path = programOf(source, {
    program: 'k.cl',
    parameters: { a: 1, b: 1 },
    tune: { set: { a: [1, 2, 3], b: [1, 2, 3] }, where: ['a + b < 6'] },
    buffers: { out: { type: 'int', count: 1 } },
    steps: [{ kernel: 'k', global: 1 }],
  });
  const start = () => tuned(path, '--trials', '3', '-o', `${path}.tuning.json`);
  const [first, second] = [await start(), await start()];
  expect([first.trials.length, first.ending, first.subject.space.size]).toEqual([3, 'budget', 8]);
  expect(second.trials.slice(0, 3)).toEqual(first.trials);
  expect(new Set(second.trials.map(({ parameters }) => JSON.stringify(parameters))).size).toBe(6);
  writeFileSync(join(path, '..', 'k.cl'), source.replace('> 0', '> 1'));
  const third = await start();
  expect([third.trials.length, third.notes]).toEqual([3, [expect.stringContaining('began anew')]]);
});

test('a tuning that was interrupted goes on, with no output file named', async () => {
  const path = programOf(
    'kernel void k(global int* out) { if (N > 1) printf("late\\n"); *out = 1; }',
  );
  const args = [
    'tune',
    path,
    ...QUICKLY,
    '--global',
    '1',
    '--try',
    '1',
    '--options=-DN=0',
    '--define',
    'N=0,1,2,3,4',
    '--json',
  ];
  const options = { env: { XDG_CACHE_HOME: scratchFolder() } };
  const { child, ended } = startCli(args, options);
  await once(child.stderr, 'readable');
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
  const { trials, notes } = (await runCli(args, options)).json();
  expect(trials.map(({ defines }) => defines.N)).toEqual(['0', '1', '2', '3', '4']);
  expect(notes).toEqual([expect.stringMatching(/^It went on from [2-5] earlier trials/)]);
});

test('the tiled product is searched, and no configuration fails', async () => {
  const path = join(installation.samples, 'tiled-product', 'tiled-product.workload.json');
  const tuning = await tuned(path, '--set', 'n=128', '--trials', '4');
  expect([statusesOf(tuning), tuning.skipped]).toEqual([Array(4).fill('ok'), []]);
  expect(tuning.subject.space.size).toBeGreaterThan(1000);
});
