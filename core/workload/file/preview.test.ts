import { expect, test } from 'vitest';
import type { MemorySpec } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import { previewOf } from './preview.ts';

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
  const { head, summary, picture } = previewOf(memory, [floats(0.1, -1, NaN), floats(4)], [2, 2]);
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
  const { picture } = previewOf(memory, [Uint8Array.of(10, 20, 30, 40)], [1, 1]);
  expect([...picture!.pixels]).toEqual([30, 20, 10, 255]);
});
