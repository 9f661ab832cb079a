import { range } from 'd3';
import { expect, test } from 'vitest';
import { Restrictions } from './restrictions.ts';
import { nextPoint } from './search.ts';
import { Space } from './space.ts';

const parameter = (name, values) => ({ kind: 'parameter', name, values });

function spaceOf(dimensions, where, { parameters = {}, options = '', source = '' } = {}) {
  const uses = { parameters: new Map(Object.entries(parameters)), options, source };
  return new Space(
    dimensions,
    new Restrictions(where, dimensions, uses, { maxWorkGroupSize: 256 }),
    null,
  );
}
const all = (space) => space.points.map((point) => space.configurationAt(point));

test('a condition sees swept values through other parameters, macros and the device', () => {
  const dimensions = [parameter('tile', [8, 16, 32]), parameter('work', [1, 4])];
  const known = {
    parameters: { tile: '1', work: '1', items: 'tile * tile / work' },
    options: '-D TILE={tile + 0}',
    source: '#define HALF (TILE / 2)',
  };
  const space = spaceOf(dimensions, ['items <= device.maxWorkGroupSize', 'HALF > 4'], known);
  expect(all(space).map(({ parameters }) => parameters)).toEqual([
    { tile: 16, work: 1 },
    { tile: 16, work: 4 },
    { tile: 32, work: 4 },
  ]);
  expect(space.pointsOf({ ...all(space)[0], parameters: { tile: 32, work: 1 } })).toEqual([]);
});

test('a condition may name the local size, which rules the driver’s choice out', () => {
  const dimensions = [
    { kind: 'define', name: 'N', values: ['8u', '0x10'] },
    { kind: 'local', name: 'local', values: [null, [8, 1], [4, 4], [8, 2]] },
  ];
  const space = spaceOf(dimensions, ['local.x * local.y == N']);
  expect(all(space).map(({ local, defines }) => `${defines.N} ${local}`)).toEqual([
    '8u 8,1',
    '0x10 4,4',
    '0x10 8,2',
  ]);
});

test.each([
  ['tiles > 1', 'no parameter or macro "tiles"'],
  ['tile > 1 and tile < 9', 'expected an operator'],
  ['mod(tile, 2)', 'no function "mod"'],
  ['local.x > 1', 'no parameter or macro "local.x"'],
  ['tile > 99', 'No configuration meets'],
])('"%s" is refused', (condition, cause) => {
  expect(() => spaceOf([parameter('tile', [8, 16])], [condition])).toThrow(cause);
});

test('a space too large to list is still searched within its conditions', () => {
  const space = spaceOf(
    range(12).map((at) => parameter(`p${at}`, range(8))),
    ['p0 == p1'],
  );
  expect(space.size).toBeNull();
  const observations = [];
  for (let trial = 0; trial < 30; trial++) {
    const point = nextPoint(space, observations);
    observations.push({ point, ns: 100 + point[0] });
  }
  expect(new Set(observations.map(({ point }) => point.join())).size).toBe(30);
  expect(observations.filter(({ point }) => point[0] !== point[1])).toEqual([]);
});
