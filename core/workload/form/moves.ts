/** The other values that each guess might have. */
import type { NDRange } from '../../trace/model.ts';
import type { Parameter } from '../dry-run/outline.ts';
import type { Survey } from '../dry-run/survey.ts';
import type { DeviceFacts } from '../file/scope.ts';
import { productOf } from '../file/sizes.ts';
import { builtinLayout } from '../program/layout.ts';
import type { ArgumentInfo, KernelInfo } from '../program/model.ts';

export type Range = [least: number, greatest: number];

export interface Choice {
  range: NDRange;
  /** Each follows the range, so that a size stays that of the range when the range changes. */
  numbers: ReadonlyMap<string, (range: NDRange) => number>;
  /** Of the whole numbers in a buffer. */
  ranges: ReadonlyMap<string, Range>;
}

/** Choices that differ from the given one in a single guess. */
type Alternatives = (choice: Choice, survey: Survey) => Choice[];

interface Setting {
  kernel: KernelInfo;
  device: DeviceFacts;
  /** The first guess. */
  launch: { range: NDRange };
  isTyped: { global: boolean; local: boolean };
}

const GROUPS = [
  [[256], [128], [64], [32], [16], [512], [8]],
  [
    [16, 16],
    [8, 8],
    [32, 8],
    [32, 4],
    [64, 4],
    [4, 4],
    [64, 1],
    [32, 32],
  ],
  [
    [4, 4, 4],
    [8, 8, 4],
    [16, 16, 1],
    [8, 8, 1],
    [64, 1, 1],
  ],
];
const CONSTANTS = [0, 1, 2, 4, 16, 256];
const RANGES: Range[] = [
  [0, 1],
  [0, 7],
  [1, 63],
  [0, 0],
];

function otherGroups({ kernel, device, isTyped }: Setting): Alternatives {
  return (choice) => {
    const { global, local } = choice.range;
    if (!local || isTyped.local || kernel.limits.requiredWorkGroupSize) return [];
    return GROUPS[global.length - 1]
      .filter((group) => productOf(group) <= kernel.limits.maxWorkGroupSize)
      .filter((group) => group.every((size, at) => size <= device.maxWorkItemSizes[at]))
      .flatMap((group) => {
        // Where a dimension is one group, it stays one.
        const sizes = global.map((size, at) =>
          size === local[at] && !isTyped.global ? group[at] : size,
        );
        const divides = sizes.every((size, at) => size % group[at] === 0);
        return divides
          ? { ...choice, range: { ...choice.range, global: sizes, local: group } }
          : [];
      });
  };
}

function otherRanges({ isTyped, launch }: Setting): Alternatives {
  return (choice) => {
    if (isTyped.global) return [];
    const { global, local } = choice.range;
    const shrunk = (at: number, factor: number): number => {
      const group = local?.at(at) ?? 1;
      return Math.max(1, Math.floor(launch.range.global[at] / group / factor)) * group;
    };
    const all = [1, 2, 4, 8, 16, 64, 256, 1024].map((factor) =>
      global.map((_, at) => shrunk(at, factor)),
    );
    const single = global.flatMap((_, at) =>
      [1, 2, 4, 16, Infinity].map((factor) => global.with(at, shrunk(at, factor))),
    );
    const distinct = new Map([...all, ...single].map((sizes) => [sizes.join(), sizes]));
    // Numbers that were chosen may shrink with the range, or stay while it shrinks to them.
    const frozen = new Map(
      [...choice.numbers].map(([name, valueIn]) => [name, () => valueIn(choice.range)]),
    );
    return [...distinct.values()].flatMap((sizes) =>
      (frozen.size > 0 ? [choice.numbers, frozen] : [frozen]).map((numbers) => ({
        ...choice,
        numbers,
        range: { ...choice.range, global: sizes },
      })),
    );
  };
}

function otherNumbers({ name, integerBytes }: Parameter): Alternatives {
  return (choice) => {
    const { global } = choice.range;
    const sizes = global.flatMap((_, at) => [
      (range: NDRange) => range.global[at],
      (range: NDRange) => Math.ceil(range.global[at] / (range.local?.at(at) ?? 1)),
    ]);
    const candidates = [
      ...CONSTANTS.map((value) => () => value),
      (range: NDRange) => productOf(range.global),
      (range: NDRange) => range.global[0] * 2,
      (range: NDRange) => Math.floor(Math.sqrt(productOf(range.global))),
      ...sizes,
    ];
    // Of two with one value, the later follows the range.
    const distinct = new Map(candidates.map((valueIn) => [valueIn(choice.range), valueIn]));
    const undone = new Map(choice.numbers);
    return [...distinct]
      .filter(([value]) => value < 2 ** (8 * integerBytes - 1))
      .map(([, valueIn]) => ({ ...choice, numbers: new Map(choice.numbers).set(name, valueIn) }))
      .concat(undone.delete(name) ? { ...choice, numbers: undone } : []);
  };
}

function otherContents({ name, memory }: Parameter): Alternatives {
  return (choice, { uses }) =>
    uses.get(memory ?? NaN)?.isRead
      ? RANGES.map((range) => ({ ...choice, ranges: new Map(choice.ranges).set(name, range) }))
      : [];
}

/** `open` are the parameters that hold whole numbers and were not typed. */
export function movesFrom(
  setting: Setting,
  open: (Parameter & { info: ArgumentInfo })[],
  isTooLarge: boolean,
): Alternatives[] {
  const numbers = open.filter(({ info }) => {
    const layout = builtinLayout(info.typeName);
    return info.kind === 'value' && (layout?.kind !== 'vector' || layout.lanes === 1);
  });
  return [
    otherGroups(setting),
    // Sizes follow the range, so a smaller one mends them all at once.
    ...(isTooLarge ? [otherRanges(setting)] : []),
    ...numbers.map(otherNumbers),
    otherRanges(setting),
    ...open.filter(({ info }) => info.kind === 'buffer').map(otherContents),
  ];
}
