import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BitTree } from './bit-tree.ts';

test('finds the nearest member below, across all its levels', () => {
  const member = fc.oneof(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: 40_000 }));
  fc.assert(
    fc.property(fc.array(fc.tuple(member, member), { size: 'medium' }), (steps) => {
      const tree = new BitTree(40_001);
      const members = new Set([0]);
      for (const [toggled, limit] of steps) {
        if (members.delete(toggled)) tree.delete(toggled);
        else {
          members.add(toggled);
          tree.add(toggled);
        }
        expect(tree.floor(limit)).toBe(Math.max(...[...members].filter((value) => value <= limit)));
      }
    }),
  );
});
