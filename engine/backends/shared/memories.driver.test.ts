import { writeFileSync } from 'node:fs';
import { freemem } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import type { ArgumentValue, Contents, ImageType, MemoryRange } from '#core/workload/plan/model.ts';
import { imageFormat } from '#core/workload/plan/images.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import { scratchFolder } from '../../../cli/testing/run-cli.ts';
import { BOTH_APIS, describeEachDriver } from '../../testing/drivers.ts';
import { buffer, build, launch, read, run, value, valuesIn, write } from '../../testing/plans.ts';
import type { Session } from '../session.ts';

const GIB = 1024 ** 3;

async function image(
  session: Session,
  name: string,
  type: ImageType,
  size: number[],
  channelType: string,
  contents: Contents,
): Promise<MemoryRange> {
  const format = { order: 'rgba', channelType };
  const bytes = size.reduce((all, one) => all * one, imageFormat(format).pixel.bytes);
  await session.allocate({ kind: 'image', name, type, size, bytes, contents, ...format });
  return { memory: name, offset: 0, bytes };
}

describeEachDriver(
  'memories',
  ({ device, open, testDespite }) => {
    test('gives a sub-buffer its parent’s bytes, and records accesses on the parent', async () => {
      const session = await open();
      await build(session, 'kernel void negate(global int* a) { a[get_global_id(0)] *= -1; }');
      const offset = device.alignmentBytes;
      const first = offset / 4;
      await buffer(session, 'whole', 'int', first + 3, { kind: 'iota' });
      const part = {
        kind: 'sub-buffer',
        name: 'part',
        parent: 'whole',
        element: vectorLayout('int'),
        bytes: 8,
      } as const;
      await expect(session.allocate({ ...part, offset: 4 })).rejects.toThrow(
        `a multiple of ${offset} bytes`,
      );
      await session.allocate({ ...part, offset });
      const range = { memory: 'part', offset: 0, bytes: 8 };
      const { trace } = await run(
        session,
        [write(range), launch('negate', 2, 'part'), read(range)],
        {
          repeats: 2,
        },
      );
      const expected = [first - 1, -first, -first - 1, first + 2];
      expect(valuesIn(session, 'whole', 'int').slice(-4)).toEqual(expected);
      expect(valuesIn(session, 'whole', 'int', 'host').slice(-4)).toEqual(expected);
      expect(trace.buffers.map(({ name }) => name)).toEqual(['whole']);
      expect(trace.traits[trace.commands.traits[0]].writes).toEqual([
        { buffer: 0, offset, bytes: 8 },
      ]);
    });

    test('runs on a buffer of 3 GiB', async ({ skip }) => {
      skip(
        device.maxAllocationBytes < 3 * GIB || freemem() < 5 * GIB,
        'room for a buffer of 3 GiB',
      );
      const session = await open();
      await build(session, 'kernel void last(global uchar* a, ulong n) { a[n - 1] += a[0]; }');
      await buffer(session, 'a', 'uchar', 3 * GIB, { kind: 'values', values: [5, 6, 7] });
      await run(session, [launch('last', 1, 'a', value('ulong', 3 * GIB))]);
      let [bytes, tail] = [0, [0]];
      for (const piece of session.read('a', 'device'))
        [bytes, tail] = [bytes + piece.length, [...piece.subarray(-3)]];
      expect([bytes, tail]).toEqual([3 * GIB, [5, 6, 12]]);
    });

    test('refuses a buffer beyond the device’s limit before making its contents', async () => {
      await expect(
        buffer(await open(), 'huge', 'uchar', device.maxAllocationBytes + 1, { kind: 'iota' }),
      ).rejects.toThrow('the largest buffer');
    });

    const SHAPES: [ImageType, number[], string][] = [
      ['image1d', [4], '3'],
      ['image1d_buffer', [4], '3'],
      ['image1d_array', [4, 2], '(int2)(3, 1)'],
      ['image2d', [4, 2], '(int2)(3, 1)'],
      ['image2d_array', [4, 2, 3], '(int4)(3, 1, 2, 0)'],
      ['image3d', [4, 2, 3], '(int4)(3, 1, 2, 0)'],
    ];
    for (const [type, size, lastPixel] of SHAPES) {
      const defects =
        type === 'image1d_buffer' ? [{ driver: /rusticl 22/, reason: 'it reads zeros' }] : [];
      testDespite(defects, `reads an ${type}`, async ({ skip }) => {
        skip(!device.images, 'images');
        const session = await open();
        const { kernels } = await build(
          session,
          `kernel void peek(read_only ${type}_t in, global float4* out) { *out = read_imagef(in, ${lastPixel}); }`,
        );
        expect(kernels[0].args[0]).toMatchObject({
          kind: 'image',
          typeName: `${type}_t`,
          access: 'read',
        });
        const range = await image(session, 'in', type, size, 'float', { kind: 'iota' });
        await buffer(session, 'out', 'float4', 1);
        await run(session, [write(range), launch('peek', 1, 'in', 'out')]);
        const numbers = range.bytes / 4;
        expect(valuesIn(session, 'out', 'float')).toEqual(
          [4, 3, 2, 1].map((back) => numbers - back),
        );
      });
    }

    test('samples a PNG with a sampler, and writes an image', async ({ skip }) => {
      skip(!device.images, 'images');
      const session = await open();
      await build(
        session,
        `kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
      int x = get_global_id(0);
      write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)(x + 1.0f, 0.5f)));
    }`,
      );
      const path = join(scratchFolder(), 'two.png');
      writeFileSync(
        path,
        PNG.sync.write(
          Object.assign(new PNG({ width: 2, height: 1 }), {
            data: Buffer.of(0, 100, 200, 255, 100, 200, 0, 255),
          }),
        ),
      );
      await image(session, 'in', 'image2d', [2, 1], 'unorm_int8', { kind: 'file', path });
      const out = await image(session, 'out', 'image2d', [2, 1], 'unorm_int8', { kind: 'zeros' });
      const sampler: ArgumentValue = {
        kind: 'sampler',
        sampler: { normalized: false, addressing: 'clamp-to-edge', filter: 'linear' },
      };
      await run(session, [launch('shift', 2, 'in', sampler, 'out'), read(out)]);
      expect(valuesIn(session, 'out', 'uchar4', 'host')).toEqual([
        [50, 150, 100, 255],
        [100, 200, 0, 255],
      ]);
    });

    test('fills, copies and maps rows of images', async ({ skip }) => {
      skip(!device.images, 'images');
      const session = await open();
      const a = await image(session, 'a', 'image2d', [1, 2], 'unsigned_int8', { kind: 'ones' });
      const b = await image(session, 'b', 'image2d', [1, 2], 'unsigned_int8', { kind: 'zeros' });
      const flat = await buffer(session, 'flat', 'uchar', 8);
      await run(session, [
        {
          type: 'fill',
          name: 'row',
          range: { ...a, offset: 4, bytes: 4 },
          layout: vectorLayout('uchar', 4),
          value: [2, 3, 4, 5],
        },
        { type: 'copy', name: 'to buffer', from: a, to: flat },
        { type: 'copy', name: 'to image', from: flat, to: b },
        {
          type: 'copy',
          name: 'between',
          from: { ...b, offset: 4, bytes: 4 },
          to: { ...a, bytes: 4 },
        },
        { type: 'map', name: 'a', range: a, access: 'read' },
        { type: 'unmap', name: 'a', range: a, access: 'read' },
      ]);
      expect(valuesIn(session, 'b', 'uchar')).toEqual([1, 1, 1, 1, 2, 3, 4, 5]);
      expect(valuesIn(session, 'a', 'uchar')).toEqual([2, 3, 4, 5, 2, 3, 4, 5]);
    });
  },
  BOTH_APIS,
);
