import { expect, test } from 'vitest';
import { sortRows } from './sort-rows.ts';

const rows = [
  { name: 'a', time: 2 },
  { name: 'b', time: NaN },
  { name: 'c', time: 10 },
  { name: 'd', time: null },
  { name: 'e', time: 2 },
];
const order = (descending: boolean) =>
  sortRows(rows, ({ time }) => time, descending)
    .map(({ name }) => name)
    .join('');

test('rows without a value go last, and ties keep their order, in both directions', () => {
  expect(order(false)).toBe('aecbd');
  expect(order(true)).toBe('caebd');
});
