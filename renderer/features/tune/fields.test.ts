import { expect, test } from 'vitest';
import { fieldsOf, wishesIn } from './fields.ts';

const workload = { parameters: { tile: 16 }, tune: { set: { tile: [8, 'n / 2'] } } };

test('the fields tell parameters from macros, and come back from what they asked', () => {
  const typed = {
    ...fieldsOf(),
    values: 'tile = 8, min(n,4) -D FAST=0,1',
    where: 'tile > 4',
    flags: '-cl-mad-enable -D CHECKED',
    locals: '8 x 8, 64x1 driver',
    budget: '2.5',
    tolerance: '0',
  };
  const asked = wishesIn(typed, workload);
  expect(asked).toEqual({
    parameters: { tile: ['8', 'min(n,4)'] },
    defines: { FAST: ['0', '1'] },
    where: ['tile > 4'],
    flags: ['-cl-mad-enable', '-D CHECKED'],
    locals: [[8, 8], [64, 1], null],
    legalLocals: false,
    budgetSeconds: 2.5,
    tolerance: 0,
  });
  expect(wishesIn(fieldsOf(asked, workload), workload)).toEqual(asked);
});

test('where nothing was asked, the workload’s own lists are shown', () => {
  expect(fieldsOf({ budgetSeconds: 30 }, workload).values).toBe('tile=8,n/2');
  expect(fieldsOf({ flags: ['-w'] }, workload).values).toBe('');
});

test.each([
  [{ budget: '0' }, 'seconds'],
  [{ trials: '2.5' }, 'whole number'],
  [{ flags: 'fast' }, 'not a build option'],
  [{ locals: 'big' }, 'not a size'],
])('%j is refused', (typed, cause) => {
  expect(() => wishesIn({ ...fieldsOf(), ...typed })).toThrow(cause);
});
