/** Machines are noisy, so a benchmark reports ratios between contenders that took turns in one run. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from '#core/base/quantiles.ts';

/**
 * Each contender's figure for every round. The order turns, so that none always goes first.
 * $BENCH_ROUNDS replaces the benchmark's own number of rounds.
 */
export async function interleave<Name extends string, Figure>(
  usualRounds: number,
  contenders: Record<Name, () => Figure | Promise<Figure>>,
): Promise<Record<Name, Figure[]>> {
  const rounds = Number(process.env.BENCH_ROUNDS ?? usualRounds);
  const names = Object.keys(contenders) as Name[];
  const figures = Object.fromEntries(names.map((name) => [name, [] as Figure[]])) as Record<
    Name,
    Figure[]
  >;
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      figures[name].push(await contenders[name]());
    }
  }
  return figures;
}

export function medianOf(figures: number[]): number {
  return median(Float64Array.from(figures)) ?? NaN;
}

export interface Comparison {
  what: string;
  unit: string;
  /** One figure a round on each side. */
  ours: number[];
  baseline: number[];
  /** Bounds on ours over the baseline. */
  atMost?: number;
  atLeast?: number;
}

/** Prints the median of the rounds' ratios, with their range, beside the target. */
export function report({
  what,
  unit,
  ours,
  baseline,
  atMost = Infinity,
  atLeast = -Infinity,
}: Comparison): void {
  const ratios = ours.map((figure, round) => figure / baseline[round]);
  const ratio = medianOf(ratios);
  const bounds = [
    atLeast > -Infinity && `at least ${atLeast}`,
    atMost < Infinity && `at most ${atMost}`,
  ].filter(Boolean);
  const verdict =
    bounds.length > 0
      ? `; target ${bounds.join(' and ')}: ${ratio <= atMost && ratio >= atLeast ? 'met' : 'MISSED'}`
      : '';
  const figure = (values: number[]): string => `${Number(medianOf(values).toPrecision(4))} ${unit}`;
  const range = `${Math.min(...ratios).toFixed(3)} to ${Math.max(...ratios).toFixed(3)} over ${ratios.length} rounds`;
  console.log(
    `${what}: ${figure(ours)} against ${figure(baseline)}, ratio ${ratio.toFixed(3)} (${range})${verdict}`,
  );
}

/** A folder that is removed when the benchmark exits. */
export function benchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'clscope-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
