import { greatest, groups, sum } from 'd3';
import type { KernelFinding } from '../model.ts';
import {
  findAccidentalDoubles,
  findDivergence,
  findFewGroups,
  findSmallGroups,
} from './execution.ts';
import type { Counted, Finder, Lead } from './finder.ts';
import {
  findBankConflicts,
  findContendedAtomics,
  findGlobalAccumulators,
  findGroupReloads,
  findUncoalesced,
} from './memory.ts';

const FINDERS: Finder[] = [
  findUncoalesced,
  findBankConflicts,
  findGlobalAccumulators,
  findGroupReloads,
  findContendedAtomics,
  findDivergence,
  findAccidentalDoubles,
  findFewGroups,
  findSmallGroups,
];

/** The prices are too rough to promise less. */
const LEAST_GAIN = 1.1;
/** A fault that many lines share is shown on the worst of them. */
const MOST_LINES = 3;
const LEAST_SHARE_OF_WORST = 0.2;

export function findingsOf(counted: Counted): KernelFinding[] {
  return ranked(
    FINDERS.map((find) => find(counted)),
    counted.cycles,
  );
}

/** `kinds` has the leads of each kind of fault, and `cycles` is the whole launch's cost. */
export function ranked(kinds: Lead[][], cycles: number): KernelFinding[] {
  const gainOf = (saved: number): number => 1 / Math.max(0.01, 1 - saved / cycles);
  return kinds
    .flatMap((all) => {
      const leads = all.filter(({ saved }) => saved > 0);
      if (gainOf(sum(leads, ({ saved }) => saved)) < LEAST_GAIN) return [];
      const byLine = groups(leads, ({ file, line }) => `${line} ${file}`)
        .map(([, own]) => ({
          ...(greatest(own, ({ saved }) => saved) ?? own[0]),
          saved: sum(own, ({ saved }) => saved),
        }))
        .sort((a, b) => b.saved - a.saved);
      return byLine
        .slice(0, MOST_LINES)
        .filter(({ saved }) => saved >= LEAST_SHARE_OF_WORST * byLine[0].saved)
        .map(({ saved, ...lead }) => ({ ...lead, gain: gainOf(saved) }));
    })
    .sort((a, b) => b.gain - a.gain);
}
