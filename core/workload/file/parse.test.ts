import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { ClscopeError } from '../../base/errors.ts';
import { ORDERINGS, planFor } from '../ordering/index.ts';
import { workloadGraph } from './graph.ts';
import { parseWorkload } from './parse.ts';
import { resolvePrograms } from './programs.ts';
import { workloadSchema } from './schema.ts';
import {
  DEVICE,
  environmentWith,
  failureOf,
  PAIR,
  resolveText,
  SCALE,
} from './testing/resolve-text.ts';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const VERSION_1 = read('fixtures/version-1.workload.json');
const MIXED =
  'mixed(read_only image2d_t photo, sampler_t s, global Pair *pairs, Pair p, float3 v, local float *tile)';
const environment = environmentWith(SCALE, MIXED);

test('the published JSON Schema is current (scripts/write-workload-schema.ts writes it)', () => {
  expect(JSON.parse(read('../../../docs/workload.schema.json'))).toMatchObject(
    z.toJSONSchema(workloadSchema),
  );
});

test('a version 1 workload keeps its meaning', () => {
  const workload = resolveText(VERSION_1, environment);
  expect(workload.parameters).toEqual({ n: 1024, half: 512 });
  expect(
    workload.steps.map(({ operation, device }) => `${operation.type} ${operation.name} @${device}`),
  ).toEqual([
    'user gate @0',
    'write a @0',
    'fill b @0',
    'barrier ready @0',
    'kernel scale 0 @0',
    'kernel scale 1 @1',
    'kernel mixed @0',
    'kernel mixed @0',
    'copy upper → b @1',
    'map b @0',
    'unmap b @0',
    'marker done @0',
    'read b @0',
  ]);
  expect(
    Object.fromEntries(workload.memories.map(({ name, bytes }) => [name, bytes])),
  ).toMatchObject({
    a: 4096,
    upper: 2048,
    'b[512:1024]': 2048,
    pairs: 16,
    table: 12,
    photo: 48,
    stack: 512,
  });
  expect(workload.steps[7].operation).toMatchObject({
    range: { global: [8, 8], local: [4, 4], offset: [0, 1] },
    args: [
      { memory: 'photo' },
      { sampler: { filter: 'linear', addressing: 'clamp-to-edge', normalized: false } },
      { memory: 'pairs' },
      { layout: PAIR, value: { n: 1 } },
      { value: [1, 2, 3] },
      { kind: 'local', bytes: 64 },
    ],
    writes: [{ memory: 'pairs', offset: 8, bytes: 8 }],
    work: { operations: 128, bytes: 256 },
  });
  expect(workload.steps[0].operation).toMatchObject({ delayNs: 2_500_000 });
  expect(workload.steps[8].placement).toEqual({ queue: 1, waitsFor: [4, 5] });
  expect(workload.steps[10].operation).toMatchObject({ access: 'read' });
  expect(workload.expectations).toEqual([
    { memory: 'b', contents: { kind: 'file', path: '/work dir/b.npy' }, tolerance: 1e-5 },
  ]);
  expect(resolvePrograms(parseWorkload(VERSION_1, '/a/b/x.json'), DEVICE)).toEqual([
    {
      name: 'main',
      kind: 'source',
      paths: ['/a/b/common.cl', '/a/kernels/main.cl'],
      options: '-D N=1024',
    },
    { name: 'portable', kind: 'spirv', paths: ['/a/b/portable.spv'], options: '' },
    { name: 'compiled', kind: 'binary', paths: ['/a/b/compiled.bin'], options: '' },
  ]);
});

test('the order of keys means nothing', () => {
  const reversed = JSON.stringify(parse(VERSION_1), (_key, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );
  const [clean, other] = [VERSION_1, reversed].map((text) => resolveText(text, environment));
  expect(planFor(other, 'as-written')).toEqual(planFor(clean, 'as-written'));
});

test('a graph needs neither a device nor a build', () => {
  const graph = workloadGraph(parseWorkload(VERSION_1, '/x.json'), { maxNodes: 6 });
  expect(graph.stepCount).toBe(13);
  expect(graph.edges).toEqual([
    [1, 3],
    [2, 3],
    [3, 4],
    [3, 5],
  ]);
});

describe('a fault names its line, its field and a way out', () => {
  const withStep = (step: string) =>
    `{\n"buffers": {"a": {"type": "float", "count": 8}, "b": {"type": "float", "count": 8}},\n"steps": [\n${step},\n]}`;

  test.each([
    ['{"wrte": "a"}', 'steps[0].wrte: There is no field "wrte"', 'Did you mean "write"?'],
    [
      '{"kernel": "scale", "globl": 8}',
      'steps[0].globl: There is no field',
      'Did you mean "global"?',
    ],
    ['{"kernel": "scale"}', 'steps[0]: The field "global" is missing.', undefined],
    ['{"kernel": "scale", "global": true}', 'Expected a number, or text, or a list.', undefined],
    [
      '{"kernel": "scael", "global": 8}',
      'steps[0].kernel: There is no kernel',
      'Did you mean "scale"?',
    ],
    [
      '{"kernel": "scale", "global": 8}',
      'The argument "n" of scale has no value.',
      'Give it in "args"',
    ],
    [
      '{"kernel": "scale", "global": 8, "args": {"n": 2.5}}',
      'steps[0].args.n: 2.5 is not a whole',
      undefined,
    ],
    ['{"kernel": "scale", "global": "7 / 2", "args": {"n": 1}}', '"7 / 2" gives 3.5', 'floor()'],
    ['{"kernel": "scale", "global": 8, "args": ["a"]}', 'takes 3 arguments, not 1', undefined],
    ['{"map": "a", "access": "raed"}', 'steps[0].access: "raed" is not allowed', 'read'],
    [
      '{"repeat": 2, "steps": [{"read": "c"}]}',
      'steps[0].steps[0].read: There is no buffer',
      'a, b',
    ],
    ['{"read": "a[4:9]"}', 'passes the end of its 8 elements', undefined],
    ['{"copy": "a", "to": "b[1:]"}', 'The source has 32 B, and the target 28 B.', 'slice'],
    ['{"read": "a", "waitFor": "up"}', 'No earlier step is named "up".', undefined],
    ['{"read": "a", "device": 1}', 'There is no device 1.', '"devices": 2'],
    ['{"unmap": "a"}', 'No earlier step has mapped', undefined],
    ['{"map": "a"}, {"fill": "a[0:2]"}', 'steps[1]: "a" is still mapped here.', 'Unmap'],
    ['{"read": "a", "read": "b"}', '"read" is given twice', undefined],
    ['{"read": "a"} {"read": "b"}', 'A comma is missing', undefined],
    ["{'read': 'a'}", 'double quotes', undefined],
    ['{"name": "x"}', 'One of these fields is needed: kernel, write', undefined],
  ])('%s', (step, message, hint) => {
    const failure = failureOf(() => resolveText(withStep(step)));
    expect(failure.kind).toBe('input');
    expect(failure.message).toMatch(/^x\.workload\.json:4:\d+: /);
    expect(failure.message).toContain(message);
    expect(failure.diagnostics![0]).toMatchObject({ file: '/work dir/x.workload.json', line: 4 });
    if (hint) expect(failure.hint).toContain(hint);
  });
});

test.each([
  ['{"version": 2, "steps": {}}', 'has version 2, and this clscope reads up to version 1'],
  ['{"version": "1", "steps": [{"marker": "m"}]}', 'version: Expected the number 1.'],
  ['{"format": "clscope-trace"}', 'This is a trace'],
  ['', 'Expected a value'],
  ['['.repeat(100_000), 'at most 64 deep'],
  ['{"parameters": {"a": "b", "b": "a"}, "steps": [{"marker": "m"}]}', 'a → b → a'],
  ['{"steps": [{"repeat": "1G", "steps": [{"marker": "m"}]}]}', 'more than 10,000,000 steps'],
  [
    '{"steps": [{"repeat": 1e4, "steps": [{"repeat": 1e4, "steps": [{"marker": "m"}]}]}]}',
    'more than 10,000,000 steps',
  ],
  ['{"steps": [{"repeat": 0, "steps": [{"marker": "m"}]}]}', 'no step to run'],
])('file %# is refused', (text, message) => {
  expect(failureOf(() => resolveText(text)).message).toContain(message);
});

describe('a damaged workload gives a plan or a clear error', () => {
  function survives(text: string): void {
    try {
      const workload = resolveText(text, environment);
      for (const { name, takesCount } of ORDERINGS)
        planFor(workload, takesCount ? `${name}:2` : name);
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      expect(error.failure.diagnostics?.length).toBeGreaterThan(0);
    }
  }

  test('with its text cut and spliced', () => {
    const insert = fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\-019aeK '), maxLength: 3 });
    fc.assert(
      fc.property(fc.nat(VERSION_1.length), fc.nat(6), insert, (at, cut, text) =>
        survives(VERSION_1.slice(0, at) + text + VERSION_1.slice(at + cut)),
      ),
      { seed: 1, numRuns: 500 },
    );
  });

  test('with a value replaced', () => {
    const word = fc.constantFrom(
      'a',
      'photo',
      'a[1:0]',
      'n',
      '1/0',
      '{n',
      'constructor',
      '__proto__',
      '',
      -1,
      0,
      1e300,
    );
    const value = fc.oneof(word, fc.jsonValue({ maxDepth: 2 }), fc.array(word, { maxLength: 3 }));
    const document = parse(VERSION_1);
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 165 }), value, (target, replacement) => {
        let seen = 0;
        survives(JSON.stringify(document, (_key, old) => (seen++ === target ? replacement : old)));
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
