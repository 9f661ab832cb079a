import fc from 'fast-check';
import { expect, test } from 'vitest';
import { globalIdsOf, groupIdOf, shapeOfGroups } from '../../analysis/work-groups/geometry.ts';
import { clearestProjection, layOutGroups } from './map-layout.ts';
import { scheduleOf } from '../../analysis/work-groups/schedule.ts';
import { Shade, shadeGroups, ShadePyramid } from './shades.ts';

test('global 1000 with local 64 has 16 groups, and 40 items in the last', () => {
  const shape = shapeOfGroups([1000], [64]);
  expect(shape).toEqual([16, 1, 1]);
  expect(globalIdsOf(groupIdOf(15, shape), { global: [1000], offset: [5] }, [64])).toEqual([
    [965, 1004],
  ]);
});

test('one dimension is folded into rows', () => {
  const { columns, groups } = layOutGroups([6, 1, 1], { axis: 2, at: null }, new Float64Array(6));
  expect([columns, [...groups]]).toEqual([4, [0, 1, 2, 3, 4, 5, -1, -1]]);
});

test('three dimensions are sliced, or projected by their largest value', () => {
  const values = Float64Array.of(9, 1, 1, 1, 1, 1, 1, 9);
  const groupsOf = (axis, at) => [...layOutGroups([2, 2, 2], { axis, at }, values).groups];
  expect(groupsOf(2, 1)).toEqual([4, 5, 6, 7]);
  expect(groupsOf(0, 1)).toEqual([1, 3, 5, 7]);
  expect(groupsOf(2, null)).toEqual([0, 1, 2, 7]);
});

test('outliers take the end of the scale, and filtered or unknown groups are dimmed', () => {
  const values = Float64Array.of(0, 10, 20, 1000, NaN);
  const { lowest, highest, dimmed } = Shade;
  expect([...shadeGroups(values, [10, 20], null)]).toEqual([
    lowest,
    lowest,
    highest,
    highest,
    dimmed,
  ]);
  expect([...shadeGroups(values, [10, 20], { values, within: [5, 20] })]).toEqual([
    dimmed,
    lowest,
    highest,
    dimmed,
    dimmed,
  ]);
});

test('one slow group among a million shows at every level', () => {
  const shades = new Uint8Array(1001 * 999).fill(Shade.lowest);
  shades[shades.length - 1] = Shade.highest;
  const pyramid = new ShadePyramid({ columns: 1001, rows: 999, shades });
  for (const [x, y] of [
    [1, 1],
    [3, 0],
    [2, 5],
    [10, 10],
  ]) {
    const level = pyramid.level(x, y);
    expect(level.shades.indexOf(Shade.highest)).toBe(level.columns * level.rows - 1);
  }
});

test('groups in one lane of the schedule never overlap, and belong to one unit', () => {
  const group = fc.tuple(fc.nat(20), fc.nat(8), fc.nat(2));
  fc.assert(
    fc.property(fc.array(group, { minLength: 1, maxLength: 40 }), (groups) => {
      const [start, duration, unit] = [0, 1, 2].map((field) =>
        Float64Array.from(groups, (each) => each[field]),
      );
      const { lane, end } = scheduleOf({
        command: 0,
        shape: [groups.length, 1, 1],
        clock: '',
        start,
        duration,
        unit,
      })!;
      for (const a of groups.keys()) {
        for (const b of groups.keys()) {
          if (a === b || lane[a] !== lane[b]) continue;
          expect(unit[a]).toBe(unit[b]);
          expect(end[a] <= start[b] || end[b] <= start[a]).toBe(true);
        }
      }
    }),
  );
});

test('a 3D range is first projected along an axis that hides none of its pattern', () => {
  const axisFor = (timeOf) =>
    clearestProjection(
      [4, 3, 5],
      Float64Array.from({ length: 60 }, (_, group) => timeOf(...groupIdOf(group, [4, 3, 5]))),
    ).axis;
  expect(axisFor(() => 7)).toBe(2);
  expect(axisFor((x, y) => x + y)).toBe(2);
  expect(axisFor((x, _y, z) => x + z)).toBe(1);
  expect(axisFor((_x, y, z) => y + z)).toBe(0);
});
