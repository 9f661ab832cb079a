/** Findings on how the work is laid over lanes and compute units. */
import { sum } from 'd3';
import { countOf, formatCount } from '../../../base/units.ts';
import { cyclesOfDoubles, cyclesOfWork } from '../counting/cycles.ts';
import type { Estimate } from '../counting/estimate.ts';
import type { DeviceModel } from '../device-models.ts';
import type { Place } from '../model.ts';
import { roughly, type Counted, type Finder, type Lead } from './finder.ts';

/** A branch that keeps more of its lanes than this is not to blame. */
export const KEPT_LANES = 0.7;
/** About 10 µs. A shorter launch is mostly its own overhead. */
const LEAST_CYCLES = 20_000;

const lanesOf = ({ executions, requests }: Estimate): number => executions / requests;
const pictureOf = ({ pattern }: Estimate): boolean[] | undefined =>
  pattern?.offsets.map((offset) => offset !== null);

/** The nearest block, from this one outwards, at whose start many lanes drop out. */
function causeOf(counted: Counted, block: number): number | null {
  const { evidence, estimates } = counted;
  const probe = evidence.copy.probes[block];
  if (probe.kind !== 'block' || probe.parent === null) return null;
  const hasDropped = lanesOf(estimates[block]) < KEPT_LANES * lanesOf(estimates[probe.parent]);
  return hasDropped && !probe.isEntry ? block : causeOf(counted, probe.parent);
}

export const findDivergence: Finder = (counted) => {
  const { evidence, estimates, model } = counted;
  if (!model.warp) return [];
  const { work, probes } = evidence.copy;
  const wasted = new Map<number, number>();
  for (const { block, operations } of work) {
    const found = estimates[block];
    const cause = found.requests > 0 ? causeOf(counted, block) : null;
    if (cause === null) continue;
    const idle = 1 - lanesOf(found) / lanesOf(estimates[0]);
    wasted.set(cause, (wasted.get(cause) ?? 0) + idle * cyclesOfWork(operations, found, model));
  }
  return [...wasted].map(([cause, saved]): Lead => {
    const probe = probes[cause];
    const isLoop = probe.kind === 'block' && probe.isLoop;
    const active = `${roughly(lanesOf(estimates[cause]))} of a ${model.warp}’s ${model.lanes} lanes are at work, on average`;
    return {
      code: 'divergence',
      file: probe.file,
      line: probe.line,
      saved,
      lanes: pictureOf(estimates[cause]),
      title: isLoop ? 'A loop that some lanes run far longer' : 'A branch that splits the lanes',
      evidence: isLoop
        ? `In this loop ${active}. The others wait for the one with the most turns.`
        : `Past this branch ${active}. The others wait meanwhile.`,
      nextStep: isLoop
        ? 'Give neighbours similar amounts of work, as by sorting the items, or let the lanes share one long item.'
        : `Let neighbours take the same way: choose by ${model.warp} and not by work-item, or sort the items by case.`,
    };
  });
};

export const findAccidentalDoubles: Finder = ({ evidence, estimates, model }) =>
  evidence.copy.work.flatMap(({ file, line, block, operations: { accidentalFlops } }): Lead[] =>
    accidentalFlops
      ? [
          {
            code: 'accidental-double',
            file,
            line,
            saved: cyclesOfDoubles(accidentalFlops, estimates[block], model),
            title: 'Doubles by accident',
            evidence: `This line computes in double precision, ${countOf(accidentalFlops * estimates[block].executions, 'time')}, though its function has no double variable. A literal such as 0.5 is a double.`,
            nextStep: 'Write 0.5f, or build with -cl-single-precision-constant.',
          },
        ]
      : [],
  );

export const findFewGroups: Finder = ({
  evidence: { grid, copy },
  model,
  isGroupSizeKnown,
  ...launch
}) =>
  isGroupSizeKnown
    ? fewGroups(copy, { ...launch, groups: grid.groups, groupSize: grid.groupSize }, model)
    : [];

export function fewGroups(
  { file, line }: Place,
  launch: Record<'groups' | 'groupSize' | 'computeUnits' | 'cycles', number>,
  model: DeviceModel,
): Lead[] {
  const { groups, groupSize, computeUnits, cycles } = launch;
  if (groups >= computeUnits || cycles / groups < LEAST_CYCLES) return [];
  const canSplit = groupSize >= 2 * (model.warp ? model.lanes : 1);
  return [
    {
      code: 'few-groups',
      file,
      line,
      saved: cycles * (1 - groups / computeUnits),
      title: 'Too few groups',
      evidence: `The launch has ${countOf(groups, 'group')}, and a group runs on one ${model.warp ? 'compute unit' : 'core'}. Of ${formatCount(computeUnits)}, ${formatCount(computeUnits - groups)} would have nothing to do.`,
      nextStep: `${canSplit ? 'Make the groups smaller, or split' : 'Split'} each work-item’s work among several.`,
    },
  ];
}

export const findSmallGroups: Finder = ({ evidence, estimates, model, isGroupSizeKnown }) => {
  const { grid, copy } = evidence;
  const share = lanesOf(estimates[0]) / model.lanes;
  if (!isGroupSizeKnown || !model.warp || !(share < KEPT_LANES) || grid.groups === 1) return [];
  const cycles = sum(copy.work, ({ operations, block }) =>
    cyclesOfWork(operations, estimates[block], model),
  );
  return [
    {
      code: 'small-groups',
      file: copy.file,
      line: copy.line,
      saved: cycles * (1 - share),
      lanes: pictureOf(estimates[0]),
      title: `Groups that do not fill a ${model.warp}`,
      evidence: `A group has ${countOf(grid.groupSize, 'work-item')}, and a ${model.warp} has ${model.lanes} lanes. The rest are idle throughout.`,
      nextStep: `Make the size of a group a multiple of ${model.lanes}.`,
    },
  ];
};
