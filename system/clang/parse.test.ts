import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { macrosToAsk } from '#core/workload/syntax/macros.ts';
import {
  descendants,
  kernelsOf,
  parametersOf,
  placeOf,
  textOf,
} from '#core/workload/syntax/tree.ts';
import { parseProgram } from './parse.ts';

const folder = mkdtempSync(join(tmpdir(), 'clscope größe '));
afterAll(() => rmSync(folder, { recursive: true }));
const path = join(folder, 'k.cl');
const parse = (text: string, more = {}) =>
  parseProgram({ files: [{ path, text }], options: '', ...more });

test('gives each node its text, and its line in a header with an odd path', async () => {
  writeFileSync(
    join(folder, 'h.h'),
    '\ufeff// é\r\n\r\nfloat twice(float x) { return x * N; }\r\n',
  );
  const { tree } = await parse(
    '#include "h.h"\nkernel void k(global uint *a) {\n printf("é"); a[0] = as_uint(twice(M_PI_F));\n}',
    { options: '-D N=2' },
  );
  const operations = tree!.declarations
    .flatMap((node) => [...descendants(node)])
    .filter(({ kind }) => kind === 'BinaryOperator');
  expect(operations.map((node) => [textOf(tree!, node), placeOf(tree!, node.begin)])).toEqual([
    ['x * 2', { file: join(folder, 'h.h'), line: 3 }],
    ['a[0] = as_uint(twice(M_PI_F))', { file: path, line: 3 }],
  ]);
});

test('resolves typedefs, and lays structs out', async () => {
  const { tree } = await parse(`typedef float3 point; typedef struct Later Later;
    typedef struct { char c; point at; struct { short s[3]; } inner; } Body;
    struct __attribute__((packed)) Later { char c; int i; };
    kernel void k(global const Body *restrict a, local point (*b)[5], constant Later *c) {}`);
  const [a, b, c] = parametersOf(kernelsOf(tree!)[0]).map(({ type }) => type);
  const fields = [{ offset: 0 }, { offset: 16 }, { offset: 32, type: { bytes: 6 } }];
  expect(a).toMatchObject({
    isRestrict: true,
    to: { name: 'Body', space: 'global', isConst: true, bytes: 48, fields },
  });
  expect(b).toMatchObject({ to: { length: 5, space: 'local', of: { scalar: 'float', lanes: 3 } } });
  expect(c).toMatchObject({ to: { name: 'struct Later', bytes: 5, alignment: 1 } });
});

test('takes the device’s side of a condition', async () => {
  const text = `#define NEW (__OPENCL_VERSION__ >= 200)
    #if NEW && !defined(cl_khr_fp64)
    kernel void theirs() {}
    #else
    kernel void clangs() {}
    #endif`;
  expect(macrosToAsk([text])).toEqual(['NEW', '__OPENCL_VERSION__', 'cl_khr_fp64']);
  const { tree } = await parse(text, { macros: { __OPENCL_VERSION__: '300', cl_khr_fp64: null } });
  expect(kernelsOf(tree!).map(({ name }) => name)).toEqual(['theirs']);
});

test('reads vendors’ built-ins and assembly', async () => {
  const { tree, diagnostics } = await parse(`kernel void k(global float *a) {
    float x; asm("mov.f32 %0, %1;" : "=f"(x) : "f"(a[0])); a[1] = acme_mix(x, a[2]); }`);
  expect(diagnostics).toEqual([]);
  expect(tree!.unknownFunctions).toEqual(['acme_mix']);
});

test('leads errors to their lines', async () => {
  const missing = await parse('\n\nkernel void k(global int *a) {\n\n a[0] = SIZE; }');
  expect(missing.diagnostics).toMatchObject([{ file: path, line: 5, message: /'SIZE'/ }]);
  const header = await parse('\n#include "gone.h"');
  expect(header).toMatchObject({ tree: null, diagnostics: [{ file: path, line: 2 }] });
});
