import { expect, test } from 'vitest';
import { generateContents, type GeneratedContents } from './contents.ts';
import { builtinLayout } from '../program/layout.ts';

function generate(
  contents: GeneratedContents,
  type: string,
  count: number,
  one?: number,
): ArrayBuffer {
  const { pieces } = generateContents(contents, { layout: builtinLayout(type)!, count, one });
  return new Uint8Array(Buffer.concat([...pieces])).buffer;
}

test('counts on through lanes and across pieces, and skips padding', () => {
  expect([...new Float32Array(generate({ kind: 'iota' }, 'float3', 2))]).toEqual([
    0, 1, 2, 0, 3, 4, 5, 0,
  ]);
  expect(
    new Uint32Array(generate({ kind: 'iota' }, 'uint', 1_500_000)).every(
      (value, index) => value === index,
    ),
  ).toBe(true);
});

test('gives the same random numbers for a seed whatever the vector width, and others for another', () => {
  const floats = (seed: number, type: string, count: number) => [
    ...new Float32Array(generate({ kind: 'random', seed, min: -2, max: 2 }, type, count)),
  ];
  const values = floats(1, 'float', 4000);
  expect(floats(1, 'float4', 1000)).toEqual(values);
  expect(floats(2, 'float', 4000)).not.toEqual(values);
  for (const quarter of [-2, -1, 0, 1]) {
    expect(values.filter((value) => Math.floor(value) === quarter).length / 4000).toBeCloseTo(
      0.25,
      1,
    );
  }
});

test('includes both ends of a range of integers, and refuses one that does not fit', () => {
  const range = { kind: 'random', seed: 0, min: -1, max: 1 } as const;
  expect(new Set(new BigInt64Array(generate(range, 'long', 100)))).toEqual(new Set([-1n, 0n, 1n]));
  expect(() => generate(range, 'uint', 1)).toThrow('does not fit');
  expect(() => generate({ ...range, min: 2 }, 'int', 1)).toThrow('cannot go from 2 down to 1');
});

test('keeps repeating contents small, and in whole repeats', () => {
  const { bytes } = generateContents(
    { kind: 'values', values: [1, 2, 3] },
    { layout: builtinLayout('int')!, count: 2 ** 30 },
  );
  expect([bytes % 12, bytes < 2 ** 23]).toEqual([0, true]);
  expect([...new Uint8Array(generate({ kind: 'values', values: [1, 2] }, 'uchar', 5))]).toEqual([
    1, 2, 1, 2, 1,
  ]);
  expect([...new Uint8Array(generate({ kind: 'ones' }, 'uchar', 1, 255))]).toEqual([255]);
});
