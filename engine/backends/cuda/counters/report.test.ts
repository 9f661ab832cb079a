// The fixtures are Nsight Compute's tables for the sample's tiled<16> at n = 512, on an H200.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sumUpHardware } from '#core/studies/explain/hardware/sum-up.ts';
import { refusalIn } from './nsight.ts';
import { readReport } from './report.ts';

const N = 512;
const [metrics, instructions, lines] = ['metrics', 'instructions', 'lines'].map((name) =>
  readFileSync(new URL(`fixtures/${name}.csv`, import.meta.url), 'utf8'),
);
const report = readReport(
  { metrics, instructions, lines },
  '',
  new Map([['<0>cuda-matmul.cu', 'm.cu']]),
);

test('reads the metrics in bytes and shares', () => {
  expect(report.dramReadBytes! / (2 * 4 * N * N)).toBeCloseTo(1, 1);
  expect(
    [report.l1HitShare, report.l2HitShare, report.achievedOccupancy].map((share) =>
      share!.toFixed(2),
    ),
  ).toEqual(['0.05', '0.91', '0.71']);
});

test('the instructions add up to what the product must do, on the lines that do it', () => {
  const summed = sumUpHardware(report, 16 * 16, { file: 'm.cu', line: 17 });
  const sectors = (2 * N ** 3 * 4) / 16 / 32;
  expect(summed.counters.totals).toMatchObject({
    flops: 2 * N ** 3,
    loadTransactions: sectors,
    idealLoadTransactions: sectors,
    storeTransactions: (N * N * 4) / 32,
    activeLanes: 32,
  });
  expect(summed.lines.filter(({ flops }) => flops > 0)).toMatchObject([{ file: 'm.cu', line: 26 }]);
  expect(summed.lines.filter(({ barriers }) => barriers > 0).map(({ line }) => line)).toEqual([
    25, 27,
  ]);
  expect(summed.counters.stalls[0].reason).toBe('global memory');
});

test('refused counters get their remedy', () => {
  expect(refusalIn('==ERROR== ERR_NVGPUCTRPERM').failure.hint).toContain(
    'NVreg_RestrictProfilingToAdminUsers=0',
  );
  expect(refusalIn('==ERROR== Something new').message).toContain('Something new');
});
