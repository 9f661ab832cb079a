import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import { decodeValue, encodeValue } from '#core/workload/program/values.ts';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { openDataFile, readContents } from './read.ts';
import { writerFor } from './write.ts';

function saved(bytes: Uint8Array | string, name = 'data'): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, bytes);
  return path;
}

function npyBytes(descr: string, shape: string, data: ArrayBufferView, fortran = 'False') {
  const type = descr.startsWith('[') ? descr : `'${descr}'`;
  const header = `{'descr': ${type}, 'fortran_order': ${fortran}, 'shape': (${shape}), }`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\xf6\x00${header.padEnd(245)}\n`, 'latin1'),
    new Uint8Array(data.buffer),
  ]);
}

const npy = (...given: Parameters<typeof npyBytes>) => saved(npyBytes(...given));

function load(path: string, type, choice = {}, one?: number) {
  const layout = typeof type === 'string' ? builtinLayout(type)! : type;
  const file = openDataFile(path, choice);
  const count = file.countOf(layout);
  const { pieces } = readContents(
    { kind: 'file', path, array: file.array },
    { layout, count, one },
  );
  const bytes = Buffer.concat([...pieces]);
  return Array.from({ length: count }, (_, index) =>
    decodeValue(layout, bytes, index * layout.bytes),
  );
}

const struct = (bytes: number, ...fields: [string, number, string | object][]) => ({
  kind: 'struct',
  name: 'S',
  bytes,
  fields: fields.map(([name, offset, type]) => ({
    name,
    offset,
    layout: typeof type === 'string' ? builtinLayout(type) : type,
  })),
});

describe('raw files', () => {
  test('are whole elements', () => {
    expect(load(saved(Uint8Array.of(1, 0, 2, 0)), 'short')).toEqual([1, 2]);
    expect(() => load(saved(Uint8Array.of(1, 0, 2)), 'short')).toThrow('holds 3 bytes');
    const contents = { kind: 'file', path: saved(new Uint8Array(4)) } as const;
    expect(() => readContents(contents, { layout: builtinLayout('int')!, count: 2 })).toThrow(
      'where 2 are needed',
    );
    expect(() => openDataFile(scratchFolder())).toThrow('not a file');
  });

  test.each([
    ['int', Int32Array.of(-1, -1, 5)],
    ['int', Int32Array.of(65536, 256)],
    ['int', Int32Array.of(0x34333231)],
    ['ushort', Uint16Array.of(49, 10, 50, 10)],
    ['ushort', Uint16Array.of(0x4d42, 0x8b1f)],
    ['float', new Float32Array(64).fill(0.7)],
  ])('stay raw where they resemble something else: %s %o', (type, numbers) => {
    expect(load(saved(new Uint8Array(numbers.buffer), 'x.dat'), type)).toEqual([...numbers]);
  });

  test.each([
    ['x.png', new Uint8Array(16), 'damaged or misnamed'],
    ['x.NPZ', new Uint8Array(16), 'damaged or misnamed'],
    ['x.npy', Buffer.from('\x93NUM', 'latin1'), 'damaged or misnamed'],
    ['x.npy', '<html>404 Not Found</html>..', 'is text'],
    ['x.dat', Buffer.from('Größe und Gewicht\nder Proben', 'latin1'), 'is text'],
  ])('are not what is left of %s: %#', (name, bytes, cause) => {
    expect(() => load(saved(bytes, name), 'float')).toThrow(cause);
  });

  test('are not a table in UTF-16 without a mark', () => {
    const table = Buffer.from('1.5 2.5\n3.5 4.5\n', 'utf16le');
    expect(load(saved(table, 'x.dat'), 'float')).toEqual([1.5, 2.5, 3.5, 4.5]);
  });

  test('.raw is never looked into, and characters may fill a buffer of bytes', () => {
    expect(load(saved('1 2\n', 'x.raw'), 'uint')).toEqual([0x0a322031]);
    expect(load(saved('1 2\n', 'x.bin'), 'char')).toEqual([49, 32, 50, 10]);
    expect(load(saved('To be', 'x.txt'), 'char')).toEqual([84, 111, 32, 98, 101]);
    expect(() => load(saved('1 2\n', 'x.bin'), 'float')).toThrow('is text');
    expect(() => load(saved('To be, or not to be\n'), 'float')).toThrow('is text');
  });
});

test.each([
  ['\xff\xd8\xff\xe0\0\x10JFIF', 'a JPEG picture'],
  ['\x89HDF\r\n\x1a\n', 'an HDF5 file'],
  ['MATLAB 7.3 MAT-file', 'a MATLAB file'],
  [gzipSync('1 2 3 4').toString('latin1'), 'compressed with gzip'],
  ['\x80\x04\x95\x20\0\0\0\0', 'a Python pickle'],
  ['v/1\x01\x02\0\0\0', 'an OpenEXR picture'],
  ['P2\n2 1\n255\n1 2\n', 'a Netpbm picture'],
  [Buffer.from(zipSync({ 'xl/book.xml': new Uint8Array(4) })).toString('latin1'), 'a ZIP archive'],
])('another format is refused by name: %#', (text, name) => {
  expect(() => load(saved(Buffer.from(text, 'latin1'), 'x.bin'), 'uchar')).toThrow(`is ${name}`);
});

test('a format with no signature is refused by its ending', () => {
  expect(() => load(saved(new Uint8Array(8), 'x.tga'), 'uchar')).toThrow('is a TGA');
  expect(load(saved(new Uint8Array(4), 'x.mat'), 'int')).toEqual([0]);
});

describe('NumPy’s files', () => {
  test('numbers are converted to the buffer’s type', () => {
    const doubles = npy('<f8', '2, 3', Float64Array.of(1, 2, 3, 4, 5, 6.5));
    expect(openDataFile(doubles).shape).toEqual([2, 3]);
    expect(load(doubles, 'float3')).toEqual([
      [1, 2, 3],
      [4, 5, 6.5],
    ]);
    expect(load(doubles, 'double').at(-1)).toBe(6.5);
    expect(load(npy('>i2', '', Uint8Array.of(1, 2)), 'int')).toEqual([258]);
    expect(load(npy('<c8', '1L,', Float32Array.of(1, 2)), 'float2')).toEqual([[1, 2]]);
    const odd = BigInt64Array.of(2n ** 53n + 1n);
    expect(load(npy('<i8', '1,', odd), 'ulong')).toEqual(['9007199254740993']);
    expect(load(npy('<f8', '2,', Float64Array.of(NaN, -Infinity)), 'half')).toEqual([
      'nan',
      '-inf',
    ]);
    expect(load(npy('<f4', '1,', Float32Array.of(0.2)), 'uchar', {}, 255)).toEqual([51]);
  });

  test.each([
    [1e300, 'float'],
    [70000, 'half'],
    [300, 'uchar'],
    [-1, 'uint'],
    [2.5, 'int'],
    [NaN, 'int'],
    [2 ** 63, 'long'],
  ])('%d is refused as a %s', (value, type) => {
    expect(() => load(npy('<f8', '2,', Float64Array.of(0, value)), type)).toThrow(
      `holds ${value} at index 1, which ${type} cannot hold`,
    );
  });

  test('Fortran order is turned into C order', () => {
    const stored = Int16Array.of(0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121);
    const turned = [0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121];
    for (const type of ['short', 'float'])
      expect(load(npy('<i2', '2, 3, 2', stored, 'True'), type)).toEqual(turned);
  });

  test.each([
    ['<U3', '1,', 'NumPy type U3'],
    ['|O', '1,', 'pickled'],
    ['<M8[ns]', '1,', 'NumPy type M8[ns]'],
    ['<f4', '9,', 'cut off'],
    ['<f4', 'x', 'damaged'],
    ['<f4', '0,', 'holds 0 numbers'],
  ])('%s of shape (%s) is explained', (type, shape, message) => {
    expect(() => load(npy(type, shape, new Uint8Array(12)), 'float')).toThrow(message);
  });

  describe('records', () => {
    const pair = struct(8, ['tag', 0, 'char'], ['mass', 4, 'float']);
    const packed = Uint8Array.of(7, 0x40, 0x20, 0, 0);

    test.each([
      ["[('tag', '|i1'), ('mass', '>f4')]", packed],
      ["[('f0', '|i1'), ('f1', '>f4')]", packed],
      ["[('mass', '<f8'), ('spare', '<f8'), ('tag', '<f8')]", Float64Array.of(2.5, 9, 7)],
      ["[('tag', '|i1'), ('', '|V3'), ('mass', '<f4')]", encodeValue(pair, [7, 2.5])],
    ])('%s fills a struct', (descr, data) => {
      expect(load(npy(descr, '1,', data), pair)).toEqual([{ tag: 7, mass: 2.5 }]);
    });

    test('names outrank places, and a mismatch is refused', () => {
      const point = struct(8, ['x', 0, 'int'], ['y', 4, 'int']);
      const swapped = npy("[('y', '<i4'), ('x', '<i4')]", '1,', Int32Array.of(1, 2));
      expect(load(swapped, point)).toEqual([{ x: 2, y: 1 }]);
      expect(load(swapped, 'float')).toEqual([1, 2]);
      const mixed = npy("[('mass', '<i4'), ('n', '<f4')]", '1,', Int32Array.of(1, 0));
      expect(() => load(mixed, pair)).toThrow('(int mass, float n), which do not match S');
      expect(() => load(mixed, 'float')).toThrow('do not match float');
    });

    test('a type with unknown fields takes records of its size, and no plain numbers', () => {
      const union = {
        kind: 'array',
        name: 'U',
        bytes: 4,
        length: 4,
        element: builtinLayout('uchar'),
      };
      expect(load(npy("[('n', '<i4')]", '1,', Int32Array.of(258)), union)).toEqual([[2, 1, 0, 0]]);
      expect(() => load(npy('<f4', '4,', new Float32Array(4)), union)).toThrow('are not known');
    });
  });

  test('an archive gives its only array, the one named, or the buffer’s namesake', () => {
    const array = (value) => npyBytes('<i4', '1,', Int32Array.of(value));
    expect(load(saved(zipSync({ 'arr_0.npy': array(5) })), 'float', { memory: 'a' })).toEqual([5]);
    const bytes = zipSync({ 'a.npy': array(1), 'b.npy': array(2) });
    const both = saved(bytes);
    expect(load(both, 'int', { memory: 'b' })).toEqual([2]);
    expect(load(both, 'int', { memory: 'b', array: 'a' })).toEqual([1]);
    expect(() => load(both, 'int', { memory: 'c' })).toThrow('2 arrays, and none is named "c"');
    expect(() => load(both, 'int', { array: 'c' })).toThrow('no array "c"');
    expect(() => load(saved(bytes.subarray(0, 90)), 'int')).toThrow('cut-off archive');
    const flipped = zipSync({ 'a.npy': array(1) }, { level: 0 });
    flipped[35 + 256] ^= 2;
    expect(() => load(saved(flipped), 'int')).toThrow('checksum is wrong');
  });
});

describe('numbers as text', () => {
  test.each([
    '1.5,2\n-3,0.25',
    '\ufeffx,y\r\n1.5,2\r\n-3,0.25\r\n\r\n,\r\n',
    'sep=;\nResults, first try\n\nGröße;Maß\n1,5;2\n-3;0,25\n',
    '"1,5","2"\n"-3","0,25"\n',
    '# x y\n  1.5e0   2\n-3.0D0 .25f\n',
    '1,5 2\n-3 0,25\n',
    '1.5, 2,\n-3, 0.25,\n',
    'x1\tx2\r1.5\t2\r−3\t0.25\r',
    '1.5\n2 -3\n0.25',
    Buffer.from('\ufeffx\ty\r\n1,5\t2\r\n-3\t0,25\r\n', 'utf16le'),
  ])('%j', (text) => {
    for (const name of ['x.csv', 'x.txt', 'x.dat'])
      expect(load(saved(text, name), 'float')).toEqual([1.5, 2, -3, 0.25]);
  });

  test('a table has a shape, and keeps every digit', () => {
    expect(openDataFile(saved('1,2,3\n4,5,6\n', 'x.csv')).shape).toEqual([2, 3]);
    expect(load(saved('18446744073709551615 0xff', 'x.txt'), 'ulong')).toEqual([
      '18446744073709551615',
      255,
    ]);
    expect(load(saved('NaN,-Inf\n', 'x.csv'), 'float')).toEqual(['nan', '-inf']);
  });

  test.each([
    ['1,,3\n', 'line 1: a cell is empty'],
    ['1,2\n3\n', 'line 2: it has 1 number, and line 1 has 2'],
    ['1\n#N/A\n', 'line 2: "#N/A" is not a number'],
    ['NA\n1\n', 'line 1: "NA" is not a number'],
    ['1.o\n1\n', 'line 1: "1.o" is not a number'],
    ['5 kg\n1 kg\n', 'line 1: "kg" is not a number'],
    ['a,1\nb,2\n', 'line 1: "a" is not a number'],
    [',x\n0,5\n', 'seems to number the rows'],
    ['\tx\n0\t5\n', 'seems to number the rows'],
    ['0,1\n2.0,3.0\n', 'may be headings or numbers'],
    ['x,y\n1,\n', 'the cell under "y" is empty'],
    ['1\n""\n2\n', 'line 2: a cell is empty'],
    ['５\n1\n', 'is not a number'],
    ['x\n1,5\n', '"1,5" may be one number or two'],
    ['"1,234",5\n', '"1,234" may be a fraction or a number of thousands'],
    ['1.234;5\n', '"1.234" may be a fraction'],
    ['1,5;2.5\n', '"1,5" has a comma, and "2.5" a point'],
    ['1,"2\n', 'cannot be read as a table'],
    ['x\n1\n\n300\n', 'holds 300 on line 4, which uchar cannot hold'],
    ['1e999\n', 'too large'],
    ['x,y\n', 'holds 0 numbers'],
  ])('%j is refused', (text, message) => {
    expect(() => load(saved(text, 'x.csv'), 'uchar')).toThrow(message);
  });

  test('headings name a struct’s fields', () => {
    const point = struct(8, ['x', 0, 'int'], ['y', 4, 'int']);
    expect(load(saved('y,id,x\n1,9,2\n3,9,4\n', 'x.csv'), point)).toEqual([
      { x: 2, y: 1 },
      { x: 4, y: 3 },
    ]);
    expect(() => load(saved('y,z\n1,2\n', 'x.csv'), point)).toThrow('do not match');
  });

  test('pairs of whole numbers are doubtful only where fractions are wanted', () => {
    const pairs = saved('1,5\n2,25\n', 'x.csv');
    expect(() => load(pairs, 'float')).toThrow('"1,5" may be two numbers');
    expect([load(pairs, 'int'), load(pairs, 'float2').flat()]).toEqual(
      Array(2).fill([1, 5, 2, 25]),
    );
    expect(load(saved('1, 5\n', 'x.csv'), 'float')).toEqual([1, 5]);
  });

  test('an edited file is read again', () => {
    const path = saved('1\n', 'x.csv');
    expect(load(path, 'int')).toEqual([1]);
    writeFileSync(path, '2\n3\n');
    expect(load(path, 'int')).toEqual([2, 3]);
  });
});

describe('PNG', () => {
  function chunk(type: string, data: Iterable<number>): Buffer {
    const body = Buffer.concat([Buffer.from(type), Buffer.from([...data])]);
    // A gzip file ends with the same checksum, in the other byte order.
    const checksum = gzipSync(body).subarray(-8, -4).reverse();
    return Buffer.concat([Buffer.of(0, 0, 0, body.length - 4), body, checksum]);
  }

  /** One row high. Each of `rows` is a row of an interlacing pass. */
  function png(width, depth, colour, rows: number[][], extra: Record<string, number[]> = {}) {
    return Buffer.concat([
      Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
      chunk('IHDR', [0, 0, 0, width, 0, 0, 0, 1, depth, colour, 0, 0, Number(rows.length > 1)]),
      ...Object.entries(extra).map(([type, data]) => chunk(type, data)),
      chunk('IDAT', deflateSync(Uint8Array.from(rows.flatMap((row) => [0, ...row])))),
      chunk('IEND', []),
    ]);
  }

  const rgb = png(2, 8, 2, [[255, 0, 0, 51, 51, 51]]);
  const deep = png(2, 16, 0, [[0, 100, 255, 255]]);
  const palette = { PLTE: [1, 2, 3, 4, 5, 6] };

  test.each([
    ['luminance', rgb, 'uchar', [54, 51]],
    ['fractions', rgb, 'float3', [1, 0, 0, ...Array(3).fill(Math.fround(0.2))]],
    ['16 bits', deep, 'ushort', [100, 65535]],
    ['16 bits in 8', deep, 'uchar', [0, 255]],
    ['2 bits', png(3, 2, 0, [[0b00_01_11_00]]), 'int', [0, 85, 255]],
    ['1 bit, interlaced', png(3, 1, 0, [[0x80], [0x80], [0]]), 'uchar', [255, 0, 255]],
    [
      'a palette',
      png(2, 4, 3, [[0x10]], { ...palette, tRNS: [9] }),
      'uchar4',
      [4, 5, 6, 255, 1, 2, 3, 9],
    ],
    ['a suggested palette', png(1, 8, 2, [[1, 0, 1]], palette), 'uchar3', [1, 0, 1]],
    [
      'a clear colour',
      png(2, 8, 2, [[7, 8, 9, 7, 8, 0]], { tRNS: [0, 7, 0, 8, 0, 9] }),
      'uchar4',
      [7, 8, 9, 0, 7, 8, 0, 255],
    ],
    ['a clear grey', png(2, 4, 0, [[0x12]], { tRNS: [0, 1] }), 'uchar2', [17, 0, 34, 255]],
    ['bytes after the end', Buffer.concat([rgb, Buffer.of(0, 1)]), 'uchar', [54, 51]],
  ])('%s', (_, bytes, type, values) => {
    expect(load(saved(bytes), type).flat()).toEqual(values);
  });

  test('damage, and a sample that does not fit, are refused', () => {
    expect(() => load(saved(rgb.subarray(0, 40)), 'uchar')).toThrow('damaged PNG');
    expect(() => load(saved(png(9, 8, 0, [[1, 2]])), 'uchar')).toThrow('damaged PNG');
    expect(() => load(saved(deep), 'short')).toThrow('holds 65535 at pixel 1, 0');
  });
});

describe.each(['x.npy', 'x.csv', 'x.tsv', 'x.txt', 'x.raw'])('a memory saved as %s', (name) => {
  const points = {
    kind: 'array',
    name: 'p',
    bytes: 32,
    length: 2,
    element: builtinLayout('float3'),
  };
  test.each([
    [builtinLayout('float'), [Math.fround(0.1), 'nan', '-inf', Math.fround(1e30)]],
    [builtinLayout('ulong'), ['18446744073709551615', 0]],
    [builtinLayout('half3'), [[1, 2, 0.5]]],
    [
      struct(48, ['c', 0, 'char'], ['p', 16, points]),
      [
        {
          c: -3,
          p: [
            [1, 2, 3],
            [4, 5, 6],
          ],
        },
      ],
    ],
  ])('reads back: %#', (element, values) => {
    const pieces = values.map((value) => encodeValue(element, value));
    const memory = { kind: 'buffer', element, bytes: values.length * element.bytes } as MemorySpec;
    const written = Array.from(writerFor(name, memory)(pieces), (piece) => Buffer.from(piece));
    expect(load(saved(Buffer.concat(written), name), element)).toEqual(values);
  });
});
