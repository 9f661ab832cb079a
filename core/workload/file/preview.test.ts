import { expect, test } from 'vitest';
import type { MemorySpec } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import { previewLength, previewOf, previewValues } from './preview.ts';

const contents = { kind: 'zeros' } as const;
const floats = (...values: number[]) => new Uint8Array(Float32Array.from(values).buffer);

test('a preview spans pieces, sets NaN apart, and stretches its picture', () => {
  const memory: MemorySpec = {
    kind: 'buffer',
    name: 'a',
    bytes: 16,
    element: vectorLayout('float'),
    contents,
  };
  const { head, summary, picture } = previewOf(memory, [floats(0.1, -1, NaN), floats(4)], {
    picture: { size: [2, 2], side: 8 },
  });
  expect(head).toEqual(['0.1', '-1', 'nan', '4']);
  expect(summary).toEqual({ min: -1, max: 4, mean: expect.closeTo(3.1 / 3), nanCount: 1 });
  expect(picture!.pixels.filter((_, at) => at % 4 === 0)).toEqual(
    Uint8ClampedArray.of(56, 0, 0, 255),
  );
});

test('an image keeps its colours, whatever the order of its channels', () => {
  const format = { type: 'image2d', order: 'bgra', channelType: 'unorm_int8' } as const;
  const memory: MemorySpec = {
    kind: 'image',
    name: 'a',
    bytes: 4,
    size: [1, 1],
    contents,
    ...format,
  };
  const { picture } = previewOf(memory, [Uint8Array.of(10, 20, 30, 40)], {
    picture: { size: [1, 1], side: 8 },
  });
  expect([...picture!.pixels]).toEqual([30, 20, 10, 255]);
});

const bufferOf = (element, bytes) =>
  ({ kind: 'buffer', name: 'a', bytes, element, contents }) as const;

test.each([
  ['ulong', [2n ** 64n - 2n, 2n ** 53n + 3n], [2n ** 64n - 1n, 2n ** 53n + 1n, 2n ** 53n + 2n]],
  ['long', [-(2n ** 63n) + 2n, 5n], [2n ** 63n - 1n, -(2n ** 63n) + 1n, 2n ** 63n - 2n]],
] as const)('the least and the greatest %s are exact', (scalar, first, second) => {
  const pieces = [first, second].map((values) => new Uint8Array(BigInt64Array.from(values).buffer));
  expect(previewOf(bufferOf(vectorLayout(scalar), 40), pieces).summary).toMatchObject({
    exactMin: String(second[1]),
    exactMax: String(second[0]),
    max: Number(second[0]),
  });
});

test('values beyond the head are there on demand, as far as there is room', () => {
  const pieces = [0, 30].map((from) => floats(...Array.from({ length: 30 }, (_, i) => from + i)));
  const memory = bufferOf(vectorLayout('float'), 240);
  const preview = previewOf(memory, pieces, { keptBytes: 162 });
  expect([preview.head.length, previewLength(preview)]).toEqual([16, 40]);
  expect(previewValues(preview, 38, 50)).toEqual(['38', '39']);
  expect(previewValues(previewOf(memory, pieces), 15, 50)).toEqual(['15']);
});
