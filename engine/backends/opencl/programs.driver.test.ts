import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ClscopeError } from '#core/base/errors.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import { scratchFolder } from '../../../cli/testing/run-cli.ts';
import { describeEachDriver } from '../../testing/drivers.ts';
import { buffer, build, launch, run, value, valuesIn } from '../../testing/plans.ts';
import { compileToSpirv } from '../../testing/spirv.ts';

const SET = 'kernel void set(global int* a, int n) { a[get_global_id(0)] = n; }';
const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.unreachable(),
    (error: ClscopeError) => error.failure ?? Promise.reject(error),
  );

describeEachDriver('programs', ({ device, open }) => {
  test('builds the unsaved text of a header, however it is named', async () => {
    const folder = scratchFolder();
    const [near, far] = ['near.h', 'far.h'].map((name) => join(folder, name));
    for (const path of [near, far]) writeFileSync(path, '#error saved');
    const files = [{ path: join(folder, 'a.cl'), text: `#include "near.h"\n#include "${far}"` }];
    const session = await open();
    const buildWith = (text) =>
      session.build({
        name: 'main',
        code: { kind: 'source', files },
        options: '',
        edits: { [near]: '#define NAME edited', [far]: text },
      });
    expect((await buildWith(SET.replace('set', 'NAME'))).kernels[0].name).toBe('edited');
    const { diagnostics } = await failureOf(buildWith('\nconstant int a = wrong;'));
    expect(diagnostics[0]).toMatchObject({ file: far, line: 2 });
  });

  test('lists the compiler’s kernels, with their arguments and limits', async () => {
    const program = await build(
      await open(),
      `
      // kernel void commented(void) {}
      #define MAKE(name) kernel void name(global int* a) { a[0] = 1; }
      #if WIDE
      MAKE(wide)
      #else
      MAKE(narrow)
      #endif
      typedef float real;
      kernel __attribute__((reqd_work_group_size(8, 2, 1)))
      void all_kinds(global const real* restrict in, constant int* table, local uint4* tile, global float4* out, unsigned int n) {
        tile[0] = n; out[0] = in[table[0]] + tile[n].x;
      }`,
      '-DWIDE=1',
    );
    expect(program.kernels.map(({ name }) => name).sort()).toEqual(['all_kinds', 'wide']);
    const { args, limits } = program.kernels.find(({ name }) => name === 'all_kinds')!;
    expect(args.map((one) => Object.values(one).join(' '))).toEqual([
      'in buffer real global read',
      'table buffer int constant read',
      'tile local uint4 local read-write',
      'out buffer float4 global read-write',
      'n value uint private read',
    ]);
    expect(limits.requiredWorkGroupSize).toEqual([8, 2, 1]);
    expect(limits.maxWorkGroupSize).toBeGreaterThanOrEqual(16);
    expect(program.buildNs).toBeGreaterThan(0);
  });

  test('keeps names that built-in functions also have, and passes a null pointer', async () => {
    const session = await open();
    const { kernels } = await build(
      session,
      'kernel void k(global int* length, global int* step) { *length = step ? 1 : 2; }',
    );
    expect(kernels[0].args.map(({ name }) => name)).toEqual(['length', 'step']);
    await buffer(session, 'a', 'int', 1);
    await run(session, [launch('k', 1, 'a', value('ulong', 0))]);
    expect(valuesIn(session, 'a', 'int')).toEqual([2]);
  });

  test('gives registers, spills and PTX', async ({ skip }) => {
    skip(!device.extensions.includes('cl_nv_compiler_options'), 'cl_nv_compiler_options');
    const session = await open();
    await build(session, SET);
    const again = await build(session, SET);
    expect(again.kernels[0].limits.registers).toBeGreaterThan(0);
    expect(again.kernels[0].limits.spillBytes).toBe(0);
    expect(again.binary.text).toContain('.entry set');
  });

  test('builds several files and their includes, in a folder with spaces and accents', async () => {
    const folder = join(scratchFolder(), 'mes données');
    mkdirSync(join(folder, 'en têtes'), { recursive: true });
    writeFileSync(
      join(folder, 'beside.h'),
      Buffer.from('// d\xe9j\xe0\r\n#define BESIDE 1\r\n', 'latin1'),
    );
    writeFileSync(join(folder, 'en têtes/far.h'), '\ufeff#include "../wide.h"\n#define FAR 20\n');
    for (const encoding of ['utf8', 'utf16le'] as const) {
      writeFileSync(join(folder, 'wide.h'), '\ufeff#define WIDE 300\n', encoding);
      const session = await open();
      const files = [
        {
          path: join(folder, 'first.cl'),
          text: '#include "beside.h"\n#include <far.h>\nint sum(void) { return BESIDE + FAR + WIDE + D; } // no line break',
        },
        {
          path: join(folder, 'second.cl'),
          text: 'kernel void set(global int* a) { a[0] = sum(); }',
        },
      ];
      await session.build({
        name: 'main',
        code: { kind: 'source', files },
        options: '-I "en têtes" -D D=4000 -cl-std=CL1.2',
      });
      await buffer(session, 'a', 'int', 1);
      await run(session, [launch('set', 1, 'a')]);
      expect(valuesIn(session, 'a', 'int')).toEqual([4321]);
    }
  });

  test('puts each build error on its own file and line', async () => {
    const folder = join(scratchFolder(), 'mes données');
    mkdirSync(folder);
    writeFileSync(join(folder, 'bad.h'), '\n\nint f(void) { return nowhere; }\n');
    const files = [
      { path: join(folder, 'first.cl'), text: '\n\n\n\n#include "bad.h"\n' },
      {
        path: join(folder, 'café.cl'),
        text: 'kernel void k(global int* a) {\n  a[0] = missing;\n}',
      },
    ];
    const failure = await failureOf(
      (await open()).build({ name: 'main', code: { kind: 'source', files }, options: '' }),
    );
    expect(failure.kind).toBe('build');
    expect(failure.diagnostics?.filter(({ severity }) => severity === 'error')).toMatchObject([
      { file: join(folder, 'bad.h'), line: 3, message: expect.stringContaining('nowhere') },
      { file: files[1].path, line: 2, column: 10, message: expect.stringContaining('missing') },
    ]);
  });

  test('builds from a saved binary, and takes arguments by position', async () => {
    const session = await open();
    await build(session, SET);
    const path = join(scratchFolder(), 'set.bin');
    writeFileSync(path, await session.binaryOf('main'));
    const program = await session.build({
      name: 'main',
      code: { kind: 'binary', path },
      options: '',
    });
    expect(['a,n', 'arg0,arg1']).toContain(program.kernels[0].args.map(({ name }) => name).join());
    await buffer(session, 'a', 'int', 2);
    await run(session, [launch('set', 2, 'a', value('int', 9))]);
    expect(valuesIn(session, 'a', 'int')).toEqual([9, 9]);
  });

  test('builds from SPIR-V', async ({ skip }) => {
    skip(!device.spirv, 'SPIR-V');
    const session = await open();
    await session.build({
      name: 'main',
      code: { kind: 'spirv', path: compileToSpirv(SET, scratchFolder()) },
      options: '',
    });
    await buffer(session, 'a', 'int', 2);
    await run(session, [launch('set', 2, 'a', value('int', 9))]);
    expect(valuesIn(session, 'a', 'int')).toEqual([9, 9]);
  });

  test('refuses files that are not programs for this device', async () => {
    const session = await open();
    const path = join(scratchFolder(), 'program');
    const attempt = (kind: 'spirv' | 'binary') =>
      failureOf(session.build({ name: 'main', code: { kind, path }, options: '' }));
    expect((await attempt('binary')).message).toContain('no such file');
    writeFileSync(path, 'neither of the two');
    expect((await attempt('spirv')).message).toContain('is not a SPIR-V module');
    writeFileSync(path, Uint32Array.of(0x07230203));
    if (!device.spirv) expect((await attempt('spirv')).message).toContain('does not take SPIR-V');
  });

  test('asks the compiler for the layout of typedefs and structs', async () => {
    const session = await open();
    await build(
      session,
      `
      typedef float real;
      typedef struct { int n; char c; } Padded;
      struct Point { real x, y; };
      typedef struct {
        char tag;
      #ifdef ABSENT
        long absent;
      #endif
        float3 v;
        struct Point corners[2];
      } Shape;
      kernel void k(global float* out, Padded p, real r, float3 v, global Shape* shapes) {
        out[0] = p.n; out[1] = p.c; out[2] = r; out[3] = v.z;
        out[4] = shapes[1].tag; out[5] = shapes[1].v.y; out[6] = shapes[1].corners[1].y;
        shapes[0].corners[0].x = 0.5f;
      }`,
    );
    const [real, padded, shape] = [
      await session.layoutOf('main', 'real'),
      await session.layoutOf('main', 'Padded'),
      await session.layoutOf('main', 'Shape'),
    ];
    expect(real).toEqual(vectorLayout('float'));
    expect([padded.bytes, shape.bytes]).toEqual([8, 48]);
    const second = {
      tag: 6,
      v: [0, 7, 0],
      corners: [
        { x: 0, y: 0 },
        { x: 0, y: 8 },
      ],
    };
    await buffer(session, 'shapes', shape, 2, { kind: 'values', values: [{}, second] });
    await buffer(session, 'out', 'float', 7);
    await run(session, [
      launch(
        'k',
        1,
        'out',
        value(padded, { n: 3, c: -4 }),
        value(real, 2.5),
        value('float3', [1, 2, 5]),
        'shapes',
      ),
    ]);
    expect(valuesIn(session, 'out', 'float')).toEqual([3, -4, 2.5, 5, 6, 7, 8]);
    expect(valuesIn(session, 'shapes', shape)).toMatchObject([
      { corners: [{ x: 0.5 }, { x: 0 }] },
      second,
    ]);
  });

  test('takes field names from the value where a macro hides them', async () => {
    const session = await open();
    await build(
      session,
      `#define FIELDS short a; float b;\ntypedef struct { FIELDS } Hidden;\nkernel void k(global Hidden* h) { h->a = 1; }`,
    );
    expect(await session.layoutOf('main', 'Hidden')).toMatchObject({ kind: 'array', bytes: 8 });
    expect(await session.layoutOf('main', 'Hidden', ['b', 'typo'])).toMatchObject({
      fields: [{ name: 'b', offset: 4 }],
    });
  });

  test('lays out nested structs behind a C++ guard, and refuses to guess at hidden fields', async () => {
    const session = await open();
    await build(
      session,
      `#ifdef __cplusplus\nextern "C" {\n#endif
      #define FIELDS int x;
      typedef struct { FIELDS } Hidden;
      typedef struct { int id; long at; } Link;
      typedef struct { int count; Link links[2]; Hidden rest; } Cell;
      #ifdef __cplusplus\n}\n#endif
      kernel void k(global Cell* c, global int* out) { *out = c->links[1].id; }`,
    );
    const cell = await session.layoutOf('main', 'Cell');
    const fill = (first) => buffer(session, 'c', cell, 1, { kind: 'values', values: [first] });
    await expect(fill({ rest: 1 })).rejects.toThrow('The fields of rest were not found');
    await expect(fill({ rest: { x: 1 } })).rejects.toThrow('The fields of rest were not found');
    await fill({ links: [{ id: 2 }, { id: 3 }] });
    await buffer(session, 'out', 'int', 1);
    await run(session, [launch('k', 1, 'c', 'out')]);
    expect(valuesIn(session, 'out', 'int')).toEqual([3]);
  });

  const EXTREMES = {
    char: -128,
    uchar: 255,
    short: -32768,
    ushort: 65535,
    int: -2147483648,
    uint: 4294967295,
    long: '-9223372036854775807',
    ulong: '18446744073709551615',
    float: 0.15625,
    double: 0.1,
    half: 0.333251953125,
  };
  for (const [extension, scalars] of [
    ['', Object.keys(EXTREMES).slice(0, -2)],
    ['cl_khr_fp64', ['double']],
    ['cl_khr_fp16', ['half']],
  ] as [string, (keyof typeof EXTREMES)[]][]) {
    test(`passes ${scalars.join(', ')} by value in every width`, async ({ skip }) => {
      skip(extension !== '' && !device.extensions.includes(extension), extension);
      const session = await open();
      const widths = [1, 2, 3, 4, 8, 16];
      for (const scalar of scalars) {
        const types = widths.map((lanes) => vectorLayout(scalar, lanes));
        await build(
          session,
          `${extension && `#pragma OPENCL EXTENSION ${extension} : enable`}
          kernel void k(global ${scalar}* out, ${types.map(({ name }, i) => `${name} v${i}`).join()}) {
            out[0] = v0; out[1] = v1.y; out[2] = v2.z; out[3] = v3.w; out[4] = v4.s7; out[5] = v5.sf;
          }`,
        );
        await buffer(session, 'out', scalar, 6);
        const lastLane = (lanes: number) => [...new Array(lanes - 1).fill(1), EXTREMES[scalar]];
        await run(session, [
          launch('k', 1, 'out', ...types.map((type) => value(type, lastLane(type.lanes)))),
        ]);
        expect(valuesIn(session, 'out', scalar)).toEqual(widths.map(() => EXTREMES[scalar]));
      }
    });
  }
});
