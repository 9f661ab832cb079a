import { describe, expect, test } from 'vitest';
import { outlineOf } from '#core/workload/dry-run/lower.ts';
import { DEVICE, kernelInfo } from '#core/workload/file/testing/resolve-text.ts';
import { fillForm } from '#core/workload/form/fill.ts';
import type { KernelForm } from '#core/workload/form/target.ts';
import { parseProgram } from './parse.ts';

async function guesses(kernel: string, form: KernelForm = {}, before = '') {
  const source = `${before}\nkernel void ${kernel}`;
  const { tree, diagnostics } = await parseProgram({
    files: [{ path: '/k.cl', text: source }],
    options: '',
  });
  expect(diagnostics).toEqual([]);
  // As it reaches the window.
  const outline = JSON.parse(JSON.stringify(outlineOf(tree!)));
  const { global, local, args, doubt } = fillForm(form, [kernelInfo(kernel)], DEVICE, {
    source,
    outline,
  });
  const texts = Object.fromEntries(args.map(({ info, text }) => [info.name, text]));
  return { global: global.text, local: local.text, doubt, ...texts };
}

describe('a buffer holds the furthest index', () => {
  test.each([
    ['through a moved pointer', 'a += 3 * i; *(a + 2) = 1;', 3072],
    ['through a helper', 'put(a, i);', 5120],
    ['of a vector store', 'vstore8((float8)(1), i, a);', 8192],
    ['of a cast pointer', '((global float4 *)a)[i].w = 1;', 4096],
    ['made from vector lanes', 'int2 p = (int2)(2, i) * 3; a[p.y * p.x + 17] = 1;', 18432],
    [
      'after a long loop',
      'int at = i; for (int k = 0; k < 5000; k++, at += 1024) a[at] = 1;',
      5120000,
    ],
    [
      'of a loop that breaks',
      'for (int k = 0;; k++) { if (k == 900) break; a[k * 1024 + i] = 1; }',
      921600,
    ],
    [
      'of a loop that ends on equality',
      'for (int k = 0; k != 5000; k++) a[k * 1024 + i] = 1;',
      5120000,
    ],
    [
      'of a loop that doubles',
      'for (int s = 1; s < 100; s *= 2) a[(s - 1) * 1024 + i] = 1;',
      65536,
    ],
    ['of a work-item in the middle', 'if (i < 700) a[i * 1024] = 1;', 716800],
    ['in a table', 'int far[3] = {1, 9, 2}; a[far[1] * 1024 + i] = 1;', 10240],
    [
      'of the case that is taken',
      'switch (i / 1024) { case 1: a[99999] = 1; break; default: a[2 * i] = 1; }',
      2048,
    ],
  ])('%s', async (_, body, count) => {
    const helper = 'void put(global float *to, int at) { to[5 * at + 4] = 1; }';
    const kernel = `k(global float *a) { int i = get_global_id(0); ${body} }`;
    expect(await guesses(kernel, { global: '1024' }, helper)).toMatchObject({
      a: `${count}:zeros`,
    });
  });
});

test('a group is as large as the index takes it to be', async () => {
  const kernel = `k(global float *a, long cells) {
    int e = get_group_id(0) * 256 + get_local_id(0); if (e < cells) a[e] = 1; }`;
  expect(await guesses(kernel)).toMatchObject({
    global: '1048576',
    local: '256',
    cells: '1048576',
  });
});

test('a number that the kernel multiplies a row by is the row’s length, whatever its name', async () => {
  const kernel = 'k(global float *a, int q) { a[ID(1) * q + ID(0)] = 1; }';
  const found = await guesses(kernel, {}, '#define ID get_global_id');
  expect(found).toMatchObject({ global: '1024x1024', q: '1024', a: '1048576:zeros' });
});

test('steps stop short of leaving a tile nothing to do', async () => {
  const { steps } = await guesses(`k(global float *a, int steps) {
    int t = get_local_id(0), inner = 16 - 2 * steps;
    if (t >= steps && t < 16 - steps) a[get_group_id(0) * inner + t - steps] = 1; }`);
  expect(Number(steps)).toBeLessThan(8);
});

test('values that index a small array stay inside it', async () => {
  const kernel = `k(global const int *keys, global int *out) {
    local int bins[8]; int i = get_global_id(0); bins[keys[i]] = i; out[i] = bins[0]; }`;
  expect((await guesses(kernel)).keys).toMatch(/:random\(0,[17]\)$/);
});

test('the range stays inside a buffer that was given', async () => {
  const kernel = 'k(global float *a) { vstore4((float4)(1), get_global_id(0), a); }';
  expect(await guesses(kernel, { args: { a: '4096' } })).toMatchObject({
    global: '1024',
    doubt: undefined,
  });
});

test('what no guess can mend is told, and what was typed stays', async () => {
  const kernel = `k(global float *a, int back) {\n a[(int)get_global_id(0) - back] = 1; }`;
  expect(await guesses(kernel)).toMatchObject({ back: '0', doubt: undefined });
  expect(await guesses(kernel, { args: { back: '2' } })).toMatchObject({
    back: '2',
    doubt: 'With these values line 3 probably writes before the start of a.',
  });
});
