import { describe, expect, test } from 'vitest';
import type { KernelForm } from './target.ts';
import { parseWorkload } from '../file/parse.ts';
import { DEVICE, failureOf, kernelInfo } from '../file/testing/resolve-text.ts';
import { fileInArgument, parseArgument } from './argument-syntax.ts';
import { fillForm } from './fill.ts';
import { formToWorkload, formToWorkloadText } from './to-workload.ts';

function fill(kernel: string, form: KernelForm = {}, fileShapes = {}) {
  return fillForm(form, [kernelInfo(kernel)], DEVICE, {
    source: `kernel void ${kernel}`,
    fileShapes,
  });
}

function texts(...given: Parameters<typeof fill>): Record<string, string> {
  const { global, local, args } = fill(...given);
  return {
    global: global.text,
    local: local.text,
    ...Object.fromEntries(args.map((arg) => [arg.info.name, arg.text])),
  };
}

const SAXPY = `saxpy(float a, global const float *x, global float *y, global float *z, int n) {
  int i = get_global_id(0); // not get_global_id(1)
  if (i < n) { y[i] += a * x[i]; z[i] = y[i]; }
}`;

describe('guesses', () => {
  test('inputs are random, pure outputs zero, and n is the NDRange', () => {
    expect(texts(SAXPY, { global: '1000' })).toEqual({
      global: '1000',
      local: '',
      a: '1',
      x: '1000:random',
      y: '1000:random',
      z: '1000:zeros',
      n: '1000',
    });
  });

  test('only what was not typed is marked', () => {
    const { global, args } = fill(SAXPY, { args: { a: '2.5', 4: '512' } });
    expect(global).toEqual({ text: '512', guessed: true });
    expect(args.map(({ guessed }) => guessed)).toEqual([false, true, true, true, false]);
  });

  test('the NDRange stays inside a buffer or a file that was given', () => {
    expect(texts(SAXPY, { args: { x: '300:ones' } })).toMatchObject({ global: '300', n: '300' });
    expect(texts(SAXPY, { args: { x: '@x.npy' } }, { x: [10, 7] })).toMatchObject({
      global: '70',
    });
  });

  test.each([
    ['if (i >= w * h) return;', {}, { global: '1048576', w: '1024', h: '1024' }],
    ['if (i < (size_t)w * h)', { global: '1000' }, { w: '40', h: '25' }],
    ['int all = w * h; if (i < all)', { args: { w: '640', h: '480' } }, { global: '307200' }],
    ['if (i < w * h)', { args: { w: '4096' } }, { global: '1048576', h: '256' }],
    ['if (i < w * w)', { global: '900' }, { w: '30' }],
    ['int e = get_group_id(0) * 64 + get_local_id(0); if (e < cells)', {}, { cells: '1048576' }],
    [
      'int y = get_global_id(1); int top = (get_group_id(1) + 1) * 16; if (top >= cells)',
      { global: '64x32' },
      { cells: '32' },
    ],
    ['int all = w * cells; for (int j = i; j < all; j += 64)', {}, { cells: '1' }],
    ['int v = out[i]; if (v < cells)', {}, { cells: '1' }],
  ])('a guard lets every work-item work: %s', (guard, form, guesses) => {
    const kernel = `k(global int *out, int w, int h, int cells) { int i = get_global_id(0); ${guard} out[i] = 1; }`;
    expect(texts(kernel, form)).toMatchObject(guesses);
  });

  test('contents alone leave the size to be guessed', () => {
    expect(texts(SAXPY, { global: '64', args: { x: ':iota' } }).x).toBe('64:iota');
  });

  test('sizes follow the dimension that they guard, and buffers the indices', () => {
    const product = `product(global const float *a, global float *c, int p, int q, int nk) {
      int j = get_global_id(0), i = get_global_id(1);
      if (i >= p || j >= q) return;
      float sum = 0;
      for (int k = 0; k < nk; k++) sum += a[(size_t)i * nk + k];
      c[i * q + j] = sum;
    }`;
    expect(texts(product, { global: '8x4', args: { nk: '100' } })).toMatchObject({
      p: '4',
      q: '8',
      a: '400:random',
      c: '32:zeros',
    });
    expect(texts(product).global).toBe('256x256');
  });

  test('a row for each work-item makes the NDRange smaller, and not the buffer too small', () => {
    const { global, a } = texts(`last(global float *a, int n) {
      int i = get_global_id(0);
      a[i * n + (n - 1)] *= 2;
    }`);
    expect(a).toBe(`${Number(global) ** 2}:random`);
  });

  test('local memory brings a local size that divides the NDRange', () => {
    const sum =
      'sum(global float *a, local float *part) { part[2 * get_local_id(0) + 1] = a[get_global_id(0)]; }';
    expect(texts(sum, { global: '1000' })).toMatchObject({ local: '8', part: '16' });
    expect(
      formToWorkload(fill(sum, { local: 'driver' }), '/k.cl').document.steps[1],
    ).not.toHaveProperty('local');
  });

  test('a tile in local memory gives the local size', () => {
    const tiled =
      'tiled(global float *a) { local float t[T][T + 1]; t[get_local_id(1)][get_local_id(0)] = 0; }';
    expect(texts(tiled, { options: '-DT=8' }).local).toBe('8x8');
  });

  test("an image's channels follow the function that reads it", () => {
    const copy = `copy(read_only image2d_t in, write_only image2d_t out) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, at, convert_float4(read_imageui(in, at)));
    }`;
    expect(texts(copy, { global: '8x4' })).toMatchObject({
      in: '8x4:random:rgba:unsigned_int8',
      out: '8x4:zeros:rgba:unorm_int8',
    });
  });
});

test.each([
  ['float v', '2.5f', { value: 2.5 }],
  ['ulong v', '18446744073709551615', { value: '18446744073709551615' }],
  ['float3 v', '1,-2, 3e2', { value: [1, -2, '3e2'] }],
  ['Pair v', '{n:3}', { value: { n: 3 } }],
  ['global int *v', '4K', { buffer: { type: 'int', count: 4096, contents: 'zeros' } }],
  ['global int *v', '8x8:random(-1,5)', { buffer: { count: 64, contents: { random: [-1, 5] } } }],
  ['global int *v', '[1, 2]', { buffer: { contents: [1, 2] } }],
  ['global int *v', '@C:\\a b.npy', { buffer: { contents: { file: 'C:\\a b.npy' } } }],
  [
    'image2d_t v',
    '@a.png:r:float',
    { image: { order: 'r', channelType: 'float', contents: { file: 'a.png' } } },
  ],
  ['sampler_t v', 'linear, normalized', { value: { filter: 'linear', normalized: true } }],
  ['unknown v', '16:ones', { buffer: { type: 'float', count: 16 } }],
  ['unknown v', 'int:16:iota', { buffer: { type: 'int', count: 16 } }],
  ['unknown v', 'short2:1,2', { value: { type: 'short2', value: [1, 2] } }],
  ['unknown v', '2.0', { value: { type: 'float', value: 2 } }],
  ['unknown v', 'local:1K', { value: { localBytes: 1024 } }],
])('%s takes %s', (declaration, text, parsed) => {
  expect(parseArgument(kernelInfo(`k(${declaration})`).args[0], text)).toMatchObject(parsed);
});

test('a word is not a value', () => {
  expect(() => parseArgument(kernelInfo('k(int v)').args[0], 'red')).toThrow(
    '"red" is neither a number',
  );
});

test('a file is found in any place of an argument', () => {
  expect(['@a.png:r:float', '64:@b c.raw', '64:ones'].map(fileInArgument)).toEqual([
    'a.png',
    'b c.raw',
    null,
  ]);
});

test('a bad field carries its error, and stops only the run', () => {
  const form = fill(SAXPY, { args: { n: '2.5', x: '8:randm' } });
  expect(form.args.map(({ error }) => error !== undefined)).toEqual([
    false,
    true,
    false,
    false,
    true,
  ]);
  expect(failureOf(() => formToWorkload(form, '/k.cl'))).toMatchObject({
    message: 'Argument x: "randm" is not a kind of contents.',
    hint: 'Did you mean "random"?',
  });
});

test('a saved form is the workload that the form runs', () => {
  const form = fill(SAXPY, { global: '8', options: '-DV={1}', args: { x: '@/in/data/x.raw' } });
  const { document } = parseWorkload(
    formToWorkloadText(form, '/in/k.cl', '/in/k.workload.json'),
    '/x.json',
  );
  expect(document).toEqual(formToWorkload(form, '/in/k.cl').document);
  expect(document).toMatchObject({
    program: { source: 'k.cl', options: '-DV={{1}}' },
    buffers: { x: { contents: { file: 'data/x.raw' } } },
    steps: [{ write: 'x' }, { write: 'y' }, { kernel: 'saxpy' }, { read: 'y' }, { read: 'z' }],
  });
});

describe('in CUDA', () => {
  const source = `__global__ void scale(const float *in, float *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = 2 * in[y * width + x];
  }`;
  const kernel = {
    ...kernelInfo('scale(global const float *in, global float *out, int width, int height)'),
    isCuda: true,
  };
  const filled = (form: KernelForm) => fillForm(form, [kernel], DEVICE, { source });
  const sizes = (form: KernelForm) =>
    (['grid', 'local', 'global'] as const).map((name) => filled(form)[name].text);

  test('the grid counts blocks, and follows from threads that were typed', () => {
    expect(sizes({ grid: '4x2', local: '32x8' })).toEqual(['4x2', '32x8', '128x16']);
    expect(sizes({ global: '128x16', local: '32x8' })).toEqual(['4x2', '32x8', '128x16']);
    expect(sizes({ grid: '4x2' })).toEqual(['4x2', '16x16', '64x32']);
    expect(filled({ grid: 'many' }).grid.error).toBeDefined();
  });

  test('the guesses follow the indices in the body', () => {
    const { args } = filled({ grid: '4x2', local: '32x8' });
    expect(args.map(({ text }) => text)).toEqual(['2048:random', '2048:zeros', '128', '16']);
  });
});
