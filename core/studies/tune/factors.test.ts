import { cross } from 'd3';
import { expect, test } from 'vitest';
import { byEffect, factorsOf, gridOf } from './factors.ts';

function tuningOf(names: string[], rows: [number[], number, string?][]) {
  const axes = names.map((name) => ({ kind: 'parameter', name }));
  const trials = rows.map(([values, medianNs, status = 'ok']) => ({
    ...{ local: null, defines: {}, flags: [], status, medianNs },
    parameters: Object.fromEntries(names.map((name, at) => [name, values[at]])),
  }));
  return { subject: { global: [64], space: { axes, mathFlags: [] } }, trials };
}
const effectsOf = (tuning) =>
  byEffect(factorsOf(tuning)).map(({ name, effect }) => [
    name,
    effect && Number(effect.toFixed(3)),
  ]);

test('each factor gets the ratio that it alone makes, whatever else was tried more often', () => {
  const all = cross([1, 2], [1, 4, 16], [0, 1], (idle, big, small) => [idle, big, small]);
  const rows = all.map((values) => [values, 100 * values[1] * (values[2] ? 1.5 : 1)]);
  expect(effectsOf(tuningOf(['idle', 'big', 'small'], rows))).toEqual([
    ['big', 16],
    ['small', 1.5],
    ['idle', 1],
  ]);
  // As a search would leave it: idle=2 is seen mostly beside the fast values, and is no cause of them.
  const uneven = rows.filter(([[idle, big]]) => idle === 1 || big === 1);
  expect(effectsOf(tuningOf(['idle', 'big', 'small'], uneven)).at(-1)).toEqual(['idle', 1]);
});

test('two that matter only together both show, and one that never changed alone is unknown', () => {
  const crossed = cross([0, 1], [0, 1]).map(([a, b]) => [[a, b], a === b ? 100 : 300]);
  expect(effectsOf(tuningOf(['a', 'b'], crossed))).toEqual([
    ['a', 3],
    ['b', 3],
  ]);
  const together = crossed.filter(([[a, b]]) => a === b);
  expect(effectsOf(tuningOf(['a', 'b'], together))).toEqual([
    ['a', null],
    ['b', null],
  ]);
});

test('a wrong trial’s time counts for nothing, and a cell holds the best of its pair', () => {
  const tuning = tuningOf(
    ['a', 'b', 'c'],
    [
      [[16, 0, 0], 300],
      [[16, 0, 1], 200],
      [[8, 0, 0], 1, 'wrong'],
      [[8, 0, 1], 400],
      [[8, 1, 1], 1, 'wrong'],
    ],
  );
  const [a, b] = factorsOf(tuning);
  expect([a.effect, b.effect]).toEqual([expect.closeTo(2), null]);
  const { columns, rows } = gridOf(tuning.trials, a, b);
  expect(columns).toEqual(['8', '16']);
  expect(
    rows.map(({ cells }) => cells.map((cell) => cell && `${cell.status} ${cell.medianNs}`)),
  ).toEqual([
    ['ok 400', 'ok 200'],
    ['wrong 1', undefined],
  ]);
});
