/** Which configurations a sweep tries. */
import { least } from 'd3';
import { inputError } from '../../base/errors.ts';
import { legalLocalSizes, type RangeLimits } from '../../workload/program/range-rules.ts';
import { defineName, defineValue, type Configuration } from './model.ts';

export type DefineLists = Record<string, string[]>;

const MOST_VARIANTS = 256;
/** Some drivers compile anew for each local size, which takes about a second. */
const MOST_LOCAL_SIZES = [32, 100, 125];
const LADDER_RATIOS = [Math.SQRT2, 2, 4, 8];

/** Each of `lists` reads `NAME=A,B,...`. */
export function parseDefines(lists: readonly string[]): DefineLists {
  const entries = lists.map((list): [string, string[]] => {
    const [, name = '', values = ''] = /^(?:-D\s*)?([^=]*)=(.*)$/.exec(list.trim()) ?? [];
    const distinct = [...new Set(values.split(',').map((value) => value.trim()))];
    if (
      !defineName.safeParse(name).success ||
      !distinct.every((value) => defineValue.safeParse(value).success)
    ) {
      throw inputError(
        `"${list}" is not a list of values for a macro.`,
        'Write NAME=A,B,... such as TILE=8,16,32, with no spaces or quotes in a value.',
      );
    }
    return [name, distinct];
  });
  const twice = entries.find(
    ([name], index) => entries.findIndex(([other]) => other === name) < index,
  );
  if (twice)
    throw inputError(`The macro ${twice[0]} is given twice.`, 'Put all its values in one list.');
  return Object.fromEntries(entries);
}

/** Every combination, the last macro changing fastest. No macros give one empty variant. */
export function variantsOf(lists: DefineLists): Configuration['defines'][] {
  const count = Object.values(lists).reduce((product, values) => product * values.length, 1);
  if (count > MOST_VARIANTS) {
    throw inputError(
      `These macros make ${count} builds, and the limit is ${MOST_VARIANTS}.`,
      'Give fewer values.',
    );
  }
  return Object.entries(lists).reduce<Configuration['defines'][]>(
    (variants, [name, values]) =>
      variants.flatMap((variant) => values.map((value) => ({ ...variant, [name]: value }))),
    [{}],
  );
}

/** The options with these macros set, in place of any earlier definition there. */
export function withDefines(options: string, defines: Configuration['defines']): string {
  return Object.entries(defines).reduce((text, [name, value]) => {
    const earlier = new RegExp(String.raw`(^|\s+)-D\s*${name}(=(\{[^}]*\}|\S)*)?(?=\s|$)`, 'g');
    return `${text.replace(earlier, '')} -D${name}=${value}`.trim();
  }, options);
}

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
