import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { builtinLayout } from '#core/workload/program/layout.ts';
import { decodeValue } from '#core/workload/program/values.ts';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { describeDataFile, elementCountOf, readContents } from './read.ts';

function saved(bytes: Uint8Array): string {
  const path = join(scratchFolder(), 'data');
  writeFileSync(path, bytes);
  return path;
}

function npy(type: string, shape: string, data: ArrayBufferView, fortran = 'False'): string {
  const header =
    `{'descr': '${type}', 'fortran_order': ${fortran}, 'shape': (${shape}), }`.padEnd(117) + '\n';
  return saved(
    Buffer.concat([
      Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'),
      new Uint8Array(data.buffer),
    ]),
  );
}

function load(path: string, type: string) {
  const layout = builtinLayout(type)!;
  const count = elementCountOf(describeDataFile(path), layout);
  const bytes = Buffer.concat([...readContents(path, { layout, count }).pieces]);
  return Array.from({ length: count }, (_, index) =>
    decodeValue(layout, bytes, index * layout.bytes),
  );
}

test('reads raw bytes as whole elements', () => {
  expect(load(saved(Uint8Array.of(1, 0, 2, 0)), 'short')).toEqual([1, 2]);
  expect(() => load(saved(Uint8Array.of(1, 0, 2)), 'short')).toThrow('holds 3 bytes');
  expect(() =>
    readContents(saved(new Uint8Array(4)), { layout: builtinLayout('int')!, count: 2 }),
  ).toThrow('where 2 are needed');
  expect(() => describeDataFile(scratchFolder())).toThrow('not a file');
});

test('converts a .npy file’s numbers to the buffer’s type', () => {
  const doubles = npy('<f8', '2, 3', Float64Array.of(1, 2, 3, 4, 5, 6.5));
  expect(describeDataFile(doubles)).toMatchObject({
    format: 'npy',
    scalar: 'double',
    shape: [2, 3],
    bytes: 48,
  });
  expect(load(doubles, 'float3')).toEqual([
    [1, 2, 3],
    [4, 5, 6.5],
  ]);
  expect(load(doubles, 'double').at(-1)).toBe(6.5);
  expect(load(npy('>i2', '', Uint8Array.of(1, 2)), 'int')).toEqual([258]);
  expect(load(npy('<c8', '1,', Float32Array.of(1, 2)), 'float2')).toEqual([[1, 2]]);
  expect(() => load(doubles, 'int')).toThrow('holds 6.5 at index 5');
});

test('explains a .npy file that it cannot use', () => {
  expect(() => load(npy('<f4', '2, 2', new Float32Array(4), 'True'), 'float')).toThrow(
    'Fortran order',
  );
  expect(() => load(npy('<U3', '1,', new Uint8Array(12)), 'float')).toThrow('NumPy type U3');
  expect(() => load(npy('<f4', '9,', new Float32Array(4)), 'float')).toThrow('cut off');
  expect(() => load(npy('<f4', 'x', new Float32Array(4)), 'float')).toThrow('damaged');
});

test('gives a PNG’s pixels the channels of the element', () => {
  const png = encode({
    width: 2,
    height: 1,
    channels: 3,
    data: Uint8Array.of(255, 0, 0, 51, 51, 51),
  });
  expect(load(saved(png), 'uchar4')).toEqual([
    [255, 0, 0, 255],
    [51, 51, 51, 255],
  ]);
  expect(load(saved(png), 'uchar')).toEqual([54, 51]);
  expect(load(saved(png), 'float3')[0]).toEqual([1, 0, 0]);
  expect(() => load(saved(png.subarray(0, 40)), 'uchar')).toThrow('damaged PNG');
});
