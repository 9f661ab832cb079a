import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installation } from '#system/installation/index.ts';
import { runCli, scratchFolder, startCli } from '../testing/run-cli.ts';

const SOURCE = `
typedef float real;
typedef struct { int n; char tag; } Pair;
kernel void saxpy(real a, global const float *x, global float *y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
kernel void shapes(Pair pair, float3 v, global const Pair *pairs, local int *scratch, global float *out) {
  scratch[0] = pair.n + pair.tag + pairs[1].tag;
  out[0] = scratch[0] + v.z;
}
kernel void speak() { printf("}{\\"\\n"); }
kernel void crash(global int *a) { a[(get_global_id(0) + 1) << 40] = 1; }
kernel void spin(volatile global int *a) { while (a[0] == 1); }`;

/** A folder that holds k.cl and these files. */
function project(files: Record<string, string | Uint8Array | object> = {}) {
  const cwd = join(scratchFolder(), 'mes données');
  mkdirSync(cwd);
  for (const [name, contents] of Object.entries({ 'k.cl': SOURCE, ...files })) {
    const isData = typeof contents === 'string' || contents instanceof Uint8Array;
    writeFileSync(join(cwd, name), isData ? contents : JSON.stringify(contents));
  }
  const argsOf = (line: string) => ['run', '--device', 'Portable', ...line.split(' ')];
  return {
    run: (line: string) => runCli(argsOf(line), { cwd }),
    numpy: (code: string) =>
      execFileSync('/usr/bin/python3', ['-c', `import numpy as np\n${code}`], { cwd }).toString(),
    start: (line: string) => startCli(argsOf(line), { cwd }),
    floats: (name: string) => [
      ...new Float32Array(new Uint8Array(readFileSync(join(cwd, name))).buffer),
    ],
    json: (name: string) => JSON.parse(readFileSync(join(cwd, name), 'utf8')),
  };
}

test('a kernel runs at once, and says what was guessed', async () => {
  const { status, stdout, stderr } = await project().run('k.cl --kernel saxpy');
  expect(status, stderr).toBe(0);
  expect(stderr).toContain('Guessed: global=1048576  a=1  x=1048576:random');
  expect(stdout).toMatch(/saxpy +kernel +1 /);
});

test('a dump holds one run, and the trace every repeat and no warm-up', async () => {
  const { run, floats, json } = project({
    'x.raw': new Uint8Array(Float32Array.of(1, 2, 3, 4).buffer),
  });
  const result = await run(
    'k.cl --kernel saxpy --arg a=2.5 --arg x=@x.raw --arg y=4:ones --repeat 3 --dump y=y.bin -o t.json --json',
  );
  expect(floats('y.bin')).toEqual([3.5, 6, 8.5, 11]);
  expect(result.json()).toMatchObject({
    commandCount: 12,
    hazards: [],
    outputs: [{ name: 'y', summary: { max: 11 } }],
  });
  expect(json('t.json').meta).toMatchObject({ title: 'saxpy', ordering: 'in-order' });
  expect(JSON.stringify(json('t.json').warnings ?? [])).not.toContain('warm-up');
});

test('NumPy’s files go in, and what is dumped is NumPy’s', async () => {
  const { run, numpy } = project();
  numpy(`
np.savez_compressed('in.npz', x=np.asfortranarray([[1, 2], [3, 4]], '>f8'), start=np.full(4, 10))
np.save('pairs.npy', np.array([(1, 2), (3, 4)], [('tag', 'i8'), ('n', 'i8')]))`);
  const results = [
    await run('k.cl --kernel saxpy --arg a=2 --arg x=@in.npz --arg y=@in.npz:start --dump y=y.npy'),
    await run('k.cl --kernel shapes --global 1 --arg pairs=@pairs.npy --dump pairs=back.npy'),
  ];
  for (const { status, stderr } of results) expect(status, stderr).toBe(0);
  const printed = numpy(`
y, back = np.load('y.npy'), np.load('back.npy')
print(y.dtype, y.tolist(), back.dtype.names, back.dtype.itemsize, back.tolist())`);
  expect(printed).toBe("float32 [12.0, 14.0, 16.0, 18.0] ('n', 'tag') 8 [(2, 1), (4, 3)]\n");
  expect((await run('k.cl --kernel saxpy --dump y=y.png')).stderr).toContain('as a .png file');
});

test('a kernel that its guesses leave idle says so in its trace', async () => {
  const { run, json } = project({
    'idle.cl': 'kernel void k(global int *out, int mode) { if (mode == 7) out[0] = 1; }',
  });
  const warnings = async (args: string) => {
    expect((await run(`idle.cl -o t.json${args}`)).status).toBe(0);
    return json('t.json').warnings.filter(({ code }) => code === 'nothing-written');
  };
  expect(await warnings('')).toMatchObject([{ message: expect.stringContaining('mode=1') }]);
  expect(await warnings(' --arg mode=7')).toEqual([]);
});

test('structs, vectors and local memory reach the kernel', async () => {
  const { run, floats } = project();
  const args =
    '--arg pair={"n":300,"tag":20} --arg v=7,8,0.5 --arg pairs=[{"n":1},{"tag":4}] --arg scratch=1';
  const { status, stderr } = await run(
    `k.cl --kernel shapes --global 1 ${args} --arg out=1 --dump out=out.bin`,
  );
  expect(status, stderr).toBe(0);
  expect(floats('out.bin')).toEqual([324.5]);
});

test('a saved binary runs again, with arguments by position', async () => {
  const { run, floats } = project();
  await run('k.cl --kernel speak --save-binary k.bin');
  const { status, stderr } = await run(
    'k.bin --kernel saxpy --arg 0=float:2 --arg 1=2:iota --arg 2=2:ones --arg 3=2 --dump 2=y.bin',
  );
  expect(status, stderr).toBe(0);
  expect(floats('y.bin')).toEqual([1, 3]);
});

test('printf is shown once, and never harms the JSON', async () => {
  const { run } = project();
  expect((await run('k.cl --kernel speak --global 3')).stdout.split('}{"')).toHaveLength(4);
  const flood = await run('k.cl --kernel speak --global 100000 --json');
  expect(flood.json().commandCount).toBe(1);
  expect(flood.stderr).toContain('more output is not shown');
});

test('sub-buffers, copies, fills and maps give the expected output, or a failure', async () => {
  const workload = {
    program: 'k.cl',
    parameters: { a: 2, last: 7 },
    buffers: {
      x: { type: 'real', count: 1000, contents: [3] },
      y: { type: 'float', count: 1000, expect: [7] },
      z: { type: 'float', count: 3, expect: [0, 7, 'last'] },
    },
    steps: [
      { fill: 'y', value: 1 },
      {
        chunks: 3,
        split: ['x', 'y'],
        steps: [{ write: 'x' }, { kernel: 'saxpy', global: 'count(x)', args: { n: 'count(x)' } }],
      },
      { copy: 'y[998:]', to: 'z[1:]' },
      { map: 'y', access: 'read' },
      { unmap: 'y' },
      { read: 'z' },
    ],
  };
  const { run } = project({ 'w.workload.json': workload });
  for (const ordering of ['out-of-order', 'barriers', 'queues:3+pinned']) {
    const result = await run(`w.workload.json --ordering ${ordering} --json`);
    expect(result.status, result.stderr).toBe(0);
    expect(result.json().hazards).toEqual([]);
  }
  const wrong = await run('w.workload.json --set last=8');
  expect(wrong.status).toBe(1);
  expect(wrong.stderr).toContain('"z" is wrong in 1 of 3 elements: at index 2 it holds 7, not 8.');
});

test.each([
  ['crash --global 4', /touched memory/],
  ['spin --global 1 --timeout 8', /8 s/],
])('--kernel %s still reports and saves its commands', async (line, cause) => {
  const { run, json } = project();
  const result = await run(
    `k.cl --kernel ${line} --arg a=4:ones --ordering blocking -o t.json --json`,
  );
  expect(result.status).toBe(1);
  expect(result.stderr).toMatch(cause);
  expect(result.json().failure.message).toMatch(cause);
  expect(json('t.json').commands.slice(0, 2)).toMatchObject([
    { type: 'write', end: expect.any(Number) },
    { type: 'kernel', status: 'unfinished' },
  ]);
});

test('Ctrl+C keeps what has finished', async () => {
  const steps = [
    { kernel: 'speak', global: 1 },
    { user: 'pause', delayMs: 500 },
    { marker: 'm', waitFor: 'pause', then: 'finish' },
  ];
  const { start, json } = project({ 'w.workload.json': { program: 'k.cl', steps } });
  const { child, ended } = start('w.workload.json --repeat 1000 -o t.json');
  for (let repeat = 0; repeat < 2; repeat++) await once(child.stdout, 'readable');
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
  expect(json('t.json').commands[0]).toMatchObject({ name: 'speak', end: expect.any(Number) });
});

test('a .cu file without a GPU says what is missing', async () => {
  const { status, stderr } = await runCli(
    ['run', join(installation.samples, 'hyper-q/hyper-q.cu')],
    {
      env: { CUDA_VISIBLE_DEVICES: '' },
    },
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/NVIDIA|CUDA/)]);
});

test.each([
  ['missing.cl', 'missing.cl'],
  ['k.cl --kernel saxpi', 'Did you mean "saxpy"?'],
  ['k.cl --kernel saxpy --arg m=1', 'no argument "m"'],
  ['k.cl --kernel saxpy --arg x=@gone.npy', 'Argument x: '],
  ['k.cl --kernel saxpy --global 1,000,000', 'ambiguous'],
  ['k.cl --kernel saxpy --global 1000 --local 64', 'Local sizes that work: 50'],
  ['k.cl --kernel saxpy --dump w=w.bin', 'no buffer or image "w"'],
  ['k.cl --ordering fastest', 'Choose from: blocking'],
  ['w.workload.json --global 8', '--set'],
  ['w.workload.json', 'w.workload.json:1:'],
])('%s is a usage error', async (line, message) => {
  const { status, stdout, stderr } = await project({
    'w.workload.json': { steps: [{ raed: 'a' }] },
  }).run(line);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(message);
});

test.each([
  ['bad.cl', 1, 'build'],
  ['missing.cl', 2, 'input'],
  ['k.cl --repeat 0', 2, 'input'],
])('%s still prints one JSON value', async (line, status, kind) => {
  const result = await project({ 'bad.cl': 'kernel void f() { oops; }' }).run(`${line} --json`);
  expect({ status: result.status, json: result.json() }).toMatchObject({
    status,
    json: { failure: { kind } },
  });
  expect(result.stderr.split('bad.cl:1:').length).toBeLessThanOrEqual(2);
});

test('a device that refuses out-of-order still runs, and the trace tells what was asked', async ({
  skip,
}) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'k.cl'), 'kernel void seven(global int *a) { a[0] = 7; }');
  const line = 'run k.cl --global 1 --ordering out-of-order --device rusticl --json';
  const { status, stderr, json } = await runCli(line.split(' '), {
    cwd,
    env: { RUSTICL_ENABLE: 'llvmpipe' },
  });
  if (stderr.includes('No device matches')) skip('Rusticl is not installed');
  expect(status, stderr).toBe(0);
  expect(json().outputs).toMatchObject([{ head: ['7'] }]);
  if (json().queues[0].outOfOrder) skip('this Rusticl grants out-of-order queues');
  // Only a device's own times can show an order, and this driver's are false.
  expect(json().queues).toMatchObject([{ outOfOrderAsked: true, outOfOrderObserved: null }]);
  expect(json().warnings).toContainEqual(expect.objectContaining({ code: 'out-of-order-refused' }));
});
