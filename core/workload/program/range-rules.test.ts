import fc from 'fast-check';
import { expect, test } from 'vitest';
import { legalLocalSizes, rangeProblem, type RangeLimits } from './range-rules.ts';

const limits = (
  requiredWorkGroupSize: number[] | null = null,
  nonUniform = false,
): RangeLimits => ({
  kernel: { maxWorkGroupSize: 256, requiredWorkGroupSize },
  device: { maxWorkItemSizes: [256, 256, 64], maxWorkGroupSize: 256 },
  nonUniform,
});

test('names the rule that 1000 by 64 breaks, and sizes that work', () => {
  const range = { global: [1000], local: [64] };
  expect(rangeProblem(range, limits())).toEqual({
    message: 'The global size 1000 is not a multiple of the local size 64.',
    hint: expect.stringMatching(/work: 50 or 100 or 40\. A global size of 1024 works with 64/),
  });
  expect(rangeProblem(range, limits(null, true))).toBeNull();
});

test.each([
  [
    { global: [128], local: [32] },
    [64, 1, 1],
    'reqd_work_group_size(64,1,1), so the local size cannot be 32',
  ],
  [{ global: [100] }, [64, 1, 1], 'not a multiple of the local size 64'],
  [{ global: [64] }, [8, 8, 1], 'more dimensions'],
  [{ global: [64, 64], local: [32, 32] }, null, 'groups of 1024 work-items'],
  [{ global: [1, 1, 128], local: [1, 1, 128] }, null, 'limit of 256,256,64'],
  [{ global: [64, 64], local: [8] }, null, 'differ in their number of dimensions'],
  [{ global: [0] }, null, 'cannot be 0'],
  [{ global: [4], offset: [-1] }, null, 'offset cannot be -1'],
])('refuses %j where %j is required', (range, required, message) => {
  expect(rangeProblem(range, limits(required))?.message).toContain(message);
});

test('lists a local size exactly when it breaks no rule', () => {
  const axis = fc.tuple(
    fc.integer({ min: 1, max: 12 }),
    fc.integer({ min: 1, max: 12 }),
    fc.nat(1),
  );
  fc.assert(
    fc.property(fc.array(axis, { minLength: 1, maxLength: 3 }), (axes) => {
      const local = axes.map(([size]) => size);
      const global = axes.map(([size, groups, extra]) => size * groups + extra);
      const isListed = legalLocalSizes(global, limits()).map(String).includes(String(local));
      expect(isListed).toBe(rangeProblem({ global, local }, limits()) === null);
    }),
    { seed: 1 },
  );
});
