import { expect, test } from 'vitest';
import type { KernelOperation } from '../plan/model.ts';
import { environmentWith, resolveText, SCALE } from './testing/resolve-text.ts';

const floats = (count: number | string) => ({ type: 'float', count });
const buffers = { a: floats('n'), b: floats('n') };
const scale = { kernel: 'scale', global: 'n' };

test('steps that do the same share one operation', () => {
  const steps = [
    { repeat: 100, as: 'i', steps: [scale, { ...scale, args: { n: 'i % 3' } }] },
    scale,
  ];
  const workload = resolveText({ parameters: { n: 64 }, buffers, steps });
  expect(workload.steps).toHaveLength(201);
  expect(new Set(workload.steps.map(({ operation }) => operation)).size).toBe(4);
});

test("a loop's counter hides a parameter of its name", () => {
  const steps = [{ repeat: 3, as: 'n', steps: [{ kernel: 'scale', global: 8 }] }];
  const workload = resolveText({ parameters: { n: 64 }, buffers, steps });
  expect(
    workload.steps.map(({ operation }) => (operation as KernelOperation).args[2]),
  ).toMatchObject([0, 1, 2].map((value) => ({ value })));
});

test('a loop inside chunks follows both its counter and its chunk', () => {
  const loop = {
    repeat: 2,
    as: 'i',
    steps: [{ read: 'a' }, { marker: '{i}' }, { marker: '{c}.{i}' }],
  };
  const { steps } = resolveText({
    steps: [{ chunks: 2, as: 'c', buffers: { a: floats(1) }, steps: [loop] }],
  });
  const labels = steps.map(({ operation }) =>
    operation.type === 'read' ? operation.range.memory : operation.name,
  );
  expect(labels.join(' ')).toBe('a.0 0 0.0 a.0 1 0.1 a.1 0 1.0 a.1 1 1.1');
});

test('const means read, and a plain pointer is assumed to be changed', () => {
  const [{ operation }] = resolveText({ parameters: { n: 4 }, buffers, steps: [scale] }).steps;
  const [a, b] = ['a', 'b'].map((memory) => ({ memory, offset: 0, bytes: 16 }));
  const assumed = { ...b, assumed: true };
  expect(operation).toMatchObject({ reads: [a, assumed], writes: [assumed] });
});

test('a split covers its buffers in equal shares, at aligned offsets', () => {
  const { memories } = resolveText({
    buffers: { a: floats(1e6), b: { type: 'uchar', count: 2e6 } },
    steps: [{ chunks: 7, split: ['a', 'b'], steps: [{ write: 'a' }] }],
  });
  const partsOf = (parent: string) =>
    memories.flatMap((memory) =>
      memory.kind === 'sub-buffer' && memory.parent === parent ? memory : [],
    );
  let end = 0;
  expect(partsOf('a')).toHaveLength(7);
  partsOf('a').forEach(({ offset, bytes }, chunk) => {
    expect(offset).toBe(end);
    expect(partsOf('b')[chunk]).toMatchObject({ offset: offset / 2, bytes: bytes / 2 });
    expect((offset / 2) % 512).toBe(0);
    expect(Math.abs(bytes - 4e6 / 7)).toBeLessThan(2048);
    end += bytes;
  });
  expect(end).toBe(4e6);
});

test('each chunk gets buffers, and random numbers, of its own', () => {
  const block = {
    chunks: 2,
    buffers: { a: { ...floats(4), contents: 'random' } },
    steps: [{ write: 'a' }],
  };
  const { memories, steps } = resolveText({ steps: [{ repeat: 2, steps: [block] }] });
  expect(memories.map(({ name }) => name)).toEqual(['a.0', 'a.1', 'a.2', 'a.3']);
  expect(
    new Set(memories.map((memory) => JSON.stringify('contents' in memory && memory.contents))).size,
  ).toBe(4);
  expect(steps[3].operation).toMatchObject({ name: 'a', range: { memory: 'a.3' } });
});

test('parameters follow the device, and overrides reach those that use them', () => {
  const document = {
    parameters: { n: 'per * device.computeUnits', per: 10 },
    buffers,
    steps: [scale],
  };
  const withOverrides = (parameters: Record<string, string>) =>
    resolveText(document, { ...environmentWith(SCALE), parameters }).parameters;
  expect(withOverrides({})).toEqual({ n: 60, per: 10 });
  expect(withOverrides({ per: '1K' })).toEqual({ n: 6144, per: 1024 });
  expect(() => withOverrides({ size: '1' })).toThrow('no parameter "size"');
});

test('arguments of unknown type say what they are', () => {
  const unknowns = Array.from({ length: 6 }, (_, index) => `unknown arg${index}`).join();
  const args = [
    'a',
    3,
    { type: 'float2', value: [1, 2] },
    { hex: '0aff' },
    { localBytes: 64 },
    null,
  ];
  const { steps } = resolveText(
    { buffers: { a: floats(4) }, steps: [{ kernel: 'k', global: 4, args }] },
    environmentWith(`k(${unknowns})`),
  );
  expect((steps[0].operation as KernelOperation).args).toMatchObject([
    { memory: 'a' },
    { layout: { name: 'int' }, value: 3 },
    { layout: { name: 'float2' } },
    { layout: { bytes: 2 }, value: [10, 255] },
    { kind: 'local', bytes: 64 },
    { layout: { bytes: 8 }, value: 0 },
  ]);
});

test('the default ordering is as-written only where the file places its steps', () => {
  const orderingOf = (...steps: object[]) =>
    resolveText({ steps: [{ marker: 'm' }, ...steps] }).ordering;
  expect(orderingOf()).toBe('in-order');
  expect(orderingOf({ marker: 'n', waitFor: 'm' })).toBe('as-written');
});

test.each([
  [[{ repeat: 1_000_001, as: 'i', steps: [{ ...scale, name: 'k{i}' }] }], '1,000,000 steps that'],
  [
    [{ repeat: 600_000, as: 'i', steps: [{ marker: 'm{i}' }, { ...scale, args: { n: 'i' } }] }],
    '1,000,000 steps that',
  ],
  [[{ repeat: 6e6, as: 'i', steps: [scale, { marker: 'm{i}' }] }], '10,000,000 steps'],
])('a loop past a limit is refused before it is unrolled: %#', (steps, message) => {
  // Unrolling would begin with this step, and fail at it.
  const workload = { parameters: { n: 64 }, buffers, steps: [{ write: 'missing' }, ...steps] };
  expect(() => resolveText(workload)).toThrow(`more than ${message}`);
});

test('a long loop whose steps repeat is not refused', () => {
  const inner = { repeat: 1001, as: 'j', steps: [{ marker: 'm{(i + j) % 3}' }] };
  const steps = [{ write: 'missing' }, { repeat: 1001, as: 'i', steps: [inner] }];
  expect(() => resolveText({ steps })).toThrow('no buffer or image "missing"');
});
