/** Which local sizes a sweep tries. */
import { least } from 'd3';
import { legalLocalSizes, type RangeLimits } from '../../workload/program/range-rules.ts';
import type { Configuration } from './model.ts';

/** Some drivers compile anew for each local size, which takes about a second. */
const MOST_LOCAL_SIZES = [32, 100, 125];
const LADDER_RATIOS = [Math.SQRT2, 2, 4, 8];

/** Of the sizes, those nearest to the powers of `ratio`. */
function ladder(sizes: number[], ratio: number): Set<number | undefined> {
  const rungs = Math.ceil(Math.log(Math.max(...sizes)) / Math.log(ratio) - 1e-9) + 1;
  return new Set(
    Array.from({ length: rungs }, (_, rung) =>
      least(sizes, (size) => Math.abs(Math.log(size / ratio ** rung))),
    ),
  );
}

/** Every legal local size that divides `global`; where those are too many, evenly spaced ones. */
export function localSizesToTry(
  global: readonly number[],
  limits: RangeLimits,
): Configuration['local'][] {
  const legal = legalLocalSizes(global, limits);
  if (limits.kernel.requiredWorkGroupSize)
    return [limits.kernel.requiredWorkGroupSize.slice(0, global.length)];
  let chosen = legal;
  for (const ratio of LADDER_RATIOS) {
    if (chosen.length <= MOST_LOCAL_SIZES[global.length - 1]) break;
    const ladders = global.map((_, axis) =>
      ladder([...new Set(legal.map((local) => local[axis]))], ratio),
    );
    chosen = legal.filter((local) => local.every((size, axis) => ladders[axis].has(size)));
  }
  return [null, ...chosen];
}
