import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

/** Each turn changes nothing, and no compiler can know that. */
const spinning = (name: string, turns: number, result = 'x') => `
kernel void ${name}(global const float* in, global float* out, float one) {
  float x = in[get_global_id(0)];
  for (int i = 0; i < ${turns}; i++) x *= one;
  out[get_global_id(0)] += ${result};
}`;
const [SLOW, FAST] = [spinning('k', 20000), spinning('k', 1)];
const SMALL = ['--global', '256', '--rounds', '8'];

function compare(files: Record<string, string>, ...args: string[]) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const counts = args.includes('--model') ? [] : ['--no-counts'];
  return runCli(['compare', ...args, ...counts, '--device', 'portable'], { cwd });
}

describe('versions of a kernel', () => {
  test('get a verdict with an interval, and their difference in the source', async () => {
    const files = { 'old.cl': SLOW, 'new.cl': FAST };
    const { status, json } = await compare(files, 'old.cl', 'new.cl', ...SMALL, '--json');
    expect(status).toBe(0);
    expect(json()).toMatchObject({
      winner: 'new.cl',
      results: [
        { name: 'old.cl', verdict: 'baseline', outputsMatch: true },
        { name: 'new.cl', verdict: 'faster', outputsMatch: true, ratioHigh: expect.any(Number) },
      ],
      edits: [{ name: 'old.cl → new.cl', added: 1, removed: 1 }],
    });
  });

  test('come with what changed in the counts', async () => {
    const copy = (index: string) => `kernel void k(global const float* in, global float* out) {
      size_t i = get_global_id(0); out[${index}] = in[${index}]; }`;
    const files = { 'a.cl': copy('i % 32 * 32 + i / 32'), 'b.cl': copy('i') };
    const args = ['--global', '1024', '--local', '64', '--model', 'nvidia', '--rounds', '1'];
    const { json } = await compare(files, 'a.cl', 'b.cl', ...args, '--json');
    expect(json().counts[0].figures).toContainEqual(
      expect.objectContaining({ key: 'loadTransactions', before: 1024, after: 128 }),
    );
  });

  test('a slower one, among two kernels of a file, fails the gate', async () => {
    const files = { 'k.cl': spinning('quick', 1) + spinning('slow', 20000) };
    const gate = ['--kernel', 'quick,slow', '--fail-if-slower', '5'];
    const { status, stderr } = await compare(files, 'k.cl', ...SMALL, ...gate);
    expect({ status, stderr }).toEqual({ status: 3, stderr: expect.stringContaining('slow took') });
  });

  test('one that is fast and wrong in a single element never wins', async () => {
    const wrong = spinning('k', 1, 'get_global_id(0) == 255 ? 0 : x');
    const files = { 'a.cl': SLOW, 'b.cl': wrong, 'c.cl': spinning('k', 1000) };
    const { status, json } = await compare(files, 'a.cl', 'b.cl', 'c.cl', ...SMALL, '--json');
    expect(status).toBe(1);
    expect(json().winner).toBe('c.cl');
    expect(json().results[1]).toMatchObject({
      verdict: 'wrong',
      fault: expect.stringContaining('first at index 255'),
    });
  });

  test('rounding passes only with the tolerance that is offered', async () => {
    const files = { 'a.cl': FAST, 'b.cl': spinning('k', 1, 'x * 1.000003f') };
    const strict = await compare(files, 'a.cl', 'b.cl', ...SMALL);
    expect(strict.status).toBe(1);
    expect(strict.stderr).toContain('--tolerance 1e-5');
    expect((await compare(files, 'a.cl', 'b.cl', ...SMALL, '--tolerance', '1e-5')).status).toBe(0);
  });

  test('renamed, reordered and vectorised, it still gets the same inputs', async () => {
    const files = {
      'a.cl': `kernel void twice(global const float* in, global float* out) {
        out[get_global_id(0)] = 2 * in[get_global_id(0)]; }`,
      'b.cl': `kernel void wide(global float4* out, global const float4* source) {
        out[get_global_id(0)] = 2 * source[get_global_id(0)]; }`,
    };
    const { json } = await compare(files, 'a.cl', 'b.cl', '--rounds', '1', '--json');
    expect(json().results[1].outputsMatch).toBe(true);
    expect(json().summary).toContain('global 1048576 → 262144');
  });

  test('one without a buffer that the first writes is wrong, unless --check leaves that out', async () => {
    const files = {
      'a.cl': `kernel void k(global int* tmp, global int* out) { out[0] = tmp[0] = 7777; }`,
      'b.cl': `kernel void k(global int* out) { out[0] = 7777; }`,
    };
    const whole = await compare(files, 'a.cl', 'b.cl', '--rounds', '1');
    expect(whole.stderr).toContain('b.cl is wrong: it has no tmp, which a.cl writes.');
    expect((await compare(files, 'a.cl', 'b.cl', '--rounds', '1', '--check', 'out')).status).toBe(
      0,
    );
  });

  test('two that do nothing pass no gate', async () => {
    const files = { 'k.cl': 'kernel void k(global int* out, int on) { if (on) out[0] = 1; }' };
    const args = ['k.cl', 'k.cl', '--arg', 'on=0', '--rounds', '1', '--fail-if-slower', '5'];
    const { status, stderr } = await compare(files, ...args);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('no output') });
  });

  test.each([
    [['a.cl', 'broken.cl'], 1, 'broken.cl: '],
    [['a.cl', 'a.cl', '--arg', 'two=2'], 2, '"two"'],
    [['a.cl', 'a.cl', '--local', '1', '--local', '2', '--local', '4'], 2, '3 values, for 2'],
    [['a.cl', 'w.workload.json'], 2, 'only like'],
    [['a.cl', 'trace.json'], 2, 'only like'],
    [['a.cl', 'a.cl', '--orderings', 'in-order'], 2, '--orderings'],
  ])('%j is refused', async (args, expected, words) => {
    const files = { 'a.cl': FAST, 'broken.cl': 'kernel void k( {', 'w.workload.json': '{}' };
    const { status, stderr } = await compare(files, ...args);
    expect({ status, stderr }).toEqual({
      status: expected,
      stderr: expect.stringContaining(words),
    });
  });
});

describe('versions of a workload', () => {
  const workload = (out: object = {}, last: object[] = [{ read: 'out' }]) =>
    JSON.stringify({
      program: 'k.cl',
      buffers: {
        in: { type: 'float', count: 256, contents: 'iota' },
        out: { type: 'float', count: 256, ...out },
      },
      steps: [{ kernel: 'k', global: [256], args: { in: 'in', out: 'out', one: 1 } }, ...last],
    });
  const paths = ['old/w.workload.json', 'new/w.workload.json'];

  test('in two folders are each built from their own program', async () => {
    const files = {
      [paths[0]]: workload(),
      'old/k.cl': SLOW,
      [paths[1]]: workload(),
      'new/k.cl': FAST,
    };
    const { json } = await compare(files, ...paths, '--rounds', '8', '--json');
    expect(json()).toMatchObject({ winner: paths[1], edits: [{ name: 'k.cl' }] });
  });

  test('one that leaves out the download is wrong', async () => {
    const files = {
      'a.workload.json': workload(),
      'b.workload.json': workload({}, []),
      'k.cl': FAST,
    };
    const { stderr } = await compare(files, 'a.workload.json', 'b.workload.json', '--rounds', '1');
    expect(stderr).toContain('out differs from that of a.workload.json on the host');
  });

  test('a first that fails its own expectation is no reference', async () => {
    const text = workload({ expect: 'iota' });
    const files = {
      [paths[0]]: text,
      'old/k.cl': spinning('k', 1, '-x'),
      [paths[1]]: text,
      'new/k.cl': FAST,
    };
    const { json } = await compare(files, ...paths, '--rounds', '1', '--json');
    expect(json().results).toMatchObject([{ verdict: 'wrong' }, { verdict: 'baseline' }]);
  });
});
