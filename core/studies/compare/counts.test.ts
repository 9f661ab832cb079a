import { expect, test } from 'vitest';
import { formatCountChange, withCounts } from './counts.ts';
import { judge } from './judge.ts';

const NAMES = ['old', 'new'];
const comparison = judge(NAMES.map((name) => ({ name, samplesNs: [1], outputsMatch: true })));
const explained = (totals, more = {}) => ({
  kernels: [
    {
      name: 'k',
      totals,
      sampleError: 0.02,
      findings: [],
      problems: [],
      whyNoCounts: null,
      ...more,
    },
  ],
});

test('a sampled count has changed only beyond its error, and an exact one at once', () => {
  const before = {
    loadTransactions: 1000,
    storeTransactions: 800,
    flops: 1000,
    barriers: 0,
    atomics: 0,
  };
  const after = {
    loadTransactions: 1030,
    storeTransactions: 100,
    flops: 1030,
    barriers: 4,
    atomics: 0,
  };
  const finding = { code: 'uncoalesced', title: 'Scattered stores', line: 6 };
  const { counts } = withCounts(
    comparison,
    [explained(before, { findings: [finding] }), explained(after)],
    NAMES,
  );
  expect(counts[0].figures.map((each) => [each.key, formatCountChange(each)])).toEqual([
    ['loadTransactions', 'same'],
    ['storeTransactions', '÷8'],
    ['flops', '+3%'],
    ['barriers', 'new'],
  ]);
  expect(counts[0]).toMatchObject({ findingsGone: ['Scattered stores (line 6)'], findingsNew: [] });
});

test('a race goes with the verdict, and a lack of counts is told once', () => {
  const racy = explained({}, { problems: [{ line: 4, message: 'Two write it.' }] });
  expect(withCounts(comparison, [explained({}), racy], NAMES).cautions).toEqual([
    'new has a problem on line 4: Two write it.',
  ]);
  const lacking = withCounts(comparison, ['No clang.', 'No clang.'], NAMES);
  expect([lacking.counts, lacking.notes]).toEqual([undefined, ['No counts. No clang.']]);
});
