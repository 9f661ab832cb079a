import { expect, test } from 'vitest';
import type { Pattern } from '#core/studies/explain/model.ts';
import { layOutBanks, layOutTransactions } from './pattern-layout.ts';

const lanes = (offsetOf, bytes = 4) =>
  ({ bytes, offsets: Array.from({ length: 32 }, (_, lane) => offsetOf(lane)) }) as Pattern;

test.each([
  ['consecutive', lanes((lane) => 4 * lane), 4, 0, 1],
  ['shifted by one', lanes((lane) => 4 * lane + 4), 5, 0, 0.8],
  ['down a column', lanes((lane) => 4096 * lane), 32, 31, 1 / 8],
  ['one address', lanes(() => 64), 1, 0, 1 / 8],
  ['overlapping vectors', lanes((lane) => 4 * lane, 16), 5, 0, 140 / 160],
  ['every other lane idle', lanes((lane) => (lane % 2 ? null : 4 * lane)), 4, 0, 0.5],
])('%s', (_, pattern, transactions, gaps, usedShare) => {
  const { boxes, targets, used, ...rest } = layOutTransactions(pattern, 32);
  expect([boxes.length, boxes.filter((box) => box.followsGap).length]).toEqual([
    transactions,
    gaps,
  ]);
  expect(rest).toEqual({ usedShare });
  expect(boxes.at(-1)!.to).toBeCloseTo(1);
  for (const target of targets.filter((each) => each !== null))
    expect(used.some(({ from, to }) => from <= target && target <= to + 1e-9)).toBe(true);
});

test('a column of a tile lies in one bank, unless its rows are padded', () => {
  const deepest = (pattern) => Math.max(...layOutBanks(pattern, 32).depths);
  expect(deepest(lanes((lane) => 128 * lane))).toBe(32);
  expect(deepest(lanes((lane) => 132 * lane))).toBe(1);
  expect(deepest(lanes(() => 8))).toBe(1);
});
