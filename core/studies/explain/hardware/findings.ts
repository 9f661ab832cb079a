/** The findings that the hardware's counters bear out. They show a line's waste, and not its pattern. */
import { greatest, sum } from 'd3';
import { cyclesOfInstructions, GPU_PRICES } from '../counting/cycles.ts';
import { DEVICE_MODELS } from '../device-models.ts';
import { fewGroups, KEPT_LANES } from '../findings/execution.ts';
import { roughly, type Lead } from '../findings/finder.ts';
import { ranked } from '../findings/index.ts';
import { WASTEFUL } from '../findings/memory.ts';
import type { KernelFinding, Place } from '../model.ts';
import type { HardwareLine } from './sum-up.ts';

export interface CountedByHardware {
  kernel: Place;
  lines: HardwareLine[];
  groups: number;
  groupSize: number;
  computeUnits: number;
  /** Of the whole launch. */
  cycles: number;
}

function uncoalesced({ file, line, ...counts }: HardwareLine): Lead[] {
  const both = [
    ['load', counts.loadTransactions, counts.idealLoadTransactions],
    ['store', counts.storeTransactions, counts.idealStoreTransactions],
  ] as const;
  return both
    .filter(([, cost, ideal]) => ideal > 0 && cost >= WASTEFUL * ideal)
    .map(([kind, cost, ideal]) => ({
      ...{ file, line, code: 'uncoalesced', saved: (cost - ideal) * GPU_PRICES[kind] },
      title: `Uncoalesced ${kind}s`,
      evidence: `This line’s ${kind}s take ${roughly(cost / ideal)} times the 32-byte transactions that their data needs.`,
      nextStep:
        'Let neighbouring threads in x take neighbouring elements: swap the two indices, keep each field in an array of its own, or go through a shared tile.',
    }));
}

function bankConflicts({ file, line, ...counts }: HardwareLine): Lead[] {
  const cost = sum([counts.localLoadPasses, counts.localStorePasses]);
  const ideal = sum([counts.idealLocalLoadPasses, counts.idealLocalStorePasses]);
  if (ideal === 0 || cost < WASTEFUL * ideal) return [];
  return [
    {
      ...{ file, line, code: 'bank-conflicts', saved: cost - ideal, title: 'Bank conflicts' },
      evidence: `This line’s threads meet in the same banks of shared memory, which takes ${roughly(cost / ideal)} times the passes.`,
      nextStep:
        'Pad each row of the tile by one element, or let neighbouring threads take neighbouring elements.',
    },
  ];
}

/** Told once, on the line where it costs most. */
function divergence({ lines, groupSize }: CountedByHardware): Lead[] {
  const full = groupSize / Math.ceil(groupSize / 32);
  const savedOn = ({ warps, activeLanes }: HardwareLine): number =>
    cyclesOfInstructions(warps) * (1 - (activeLanes ?? full) / full);
  const split = lines.filter(({ activeLanes }) => (activeLanes ?? full) < KEPT_LANES * full);
  const worst = greatest(split, savedOn);
  if (!worst) return [];
  return [
    {
      ...{ file: worst.file, line: worst.line, code: 'divergence', saved: sum(split, savedOn) },
      title: 'Few lanes at work',
      evidence: `On this line ${roughly(worst.activeLanes ?? full)} of a warp’s 32 lanes are at work, on average. The others took another way, or have left the loop.`,
      nextStep:
        'Give neighbouring threads the same way and similar amounts of work, as by sorting the items.',
    },
  ];
}

export function hardwareFindingsOf(counted: CountedByHardware): KernelFinding[] {
  const { lines, kernel, cycles } = counted;
  const leads = [
    lines.flatMap(uncoalesced),
    lines.flatMap(bankConflicts),
    divergence(counted),
    fewGroups(kernel, counted, DEVICE_MODELS.nvidia),
  ];
  return ranked(leads, cycles);
}
