/** Findings on how memory is reached. */
import { formatBytes, formatPercent } from '../../../base/units.ts';
import { FLAG } from '../copy/layout.ts';
import { cyclesOfAccess, cyclesOfCollisions, priceOf } from '../counting/cycles.ts';
import type { Access } from '../model.ts';
import {
  accessesOf,
  roughly,
  type Counted,
  type CountedAccess,
  type Finder,
  type Lead,
} from './finder.ts';

/** A start that is off by one element costs a quarter more, and is not worth a word. */
export const WASTEFUL = 1.5;
const LEAST_TURNS = 4;
const LEAST_SHARERS = 4;

const isWasteful = ({ found }: CountedAccess): boolean => found.cost >= WASTEFUL * found.ideal;
const verbOf = ({ kind }: Access): string => (kind === 'load' ? 'read' : 'write');
const leadAt = ({ probe: { file, line }, access }: CountedAccess) => ({ file, line, access });

function spacingOf({ pattern: { kind, strideBytes } }: Access): string {
  if (kind === 'stride') return `${formatBytes(Math.abs(strideBytes ?? 0))} apart`;
  return kind === 'scattered' ? 'at scattered places' : 'in short runs that lie far apart';
}

function cureFor(access: Access, { evidence: { grid } }: Counted): string {
  const { kind, strideBytes } = access.pattern;
  if (access.space === 'constant')
    return 'Constant memory is quick only where all lanes read one address. Make this `global const`, or copy it to local memory.';
  if (kind === 'scattered')
    return 'Sort or renumber the data so that neighbours use nearby elements, or fetch more at each place.';
  if (kind !== 'stride')
    return 'Make the group wider in x, so that its rows fill whole transactions.';
  if (Math.abs(strideBytes ?? 0) <= 64)
    return 'Keep each field in an array of its own, or take the neighbouring elements in one vector.';
  return grid.global.length > 1
    ? `Let x run along the rows of ${access.memory}: swap the two ids, or ${verbOf(access)} rows through a local tile.`
    : `Let neighbours take neighbouring elements of ${access.memory}: transpose it, or give each row to a whole group.`;
}

export const findUncoalesced: Finder = (counted) =>
  accessesOf(counted)
    .filter(
      (each) => each.probe.space !== 'local' && each.probe.kind !== 'atomic' && isWasteful(each),
    )
    .map((each): Lead => {
      const { probe, found, access } = each;
      const { model } = counted;
      const saved = (found.cost - found.ideal) * priceOf(probe, model);
      const times = roughly(found.cost / found.ideal);
      const doing = `${verbOf(access)} ${probe.text} ${spacingOf(access)}`;
      if (model.warp) {
        const unit =
          probe.space === 'constant'
            ? 'transactions'
            : `${model.transactionBytes}-byte transactions`;
        return {
          ...leadAt(each),
          code: 'uncoalesced',
          saved,
          title: `Uncoalesced ${probe.kind}s of ${access.memory}`,
          evidence: `Neighbouring work-items ${doing}, which takes ${times} times the ${unit} that the data needs.`,
          nextStep: cureFor(access, counted),
        };
      }
      const inTurns = access.pattern.along === 'turns';
      return {
        ...leadAt(each),
        code: 'strided',
        saved,
        title: `Strided ${probe.kind}s of ${access.memory}`,
        evidence: `Successive ${inTurns ? 'turns of the loop' : 'work-items'} ${doing}, which touches ${times} times the cache lines that the data needs.`,
        nextStep: inTurns
          ? `Let the inner loop walk along the rows of ${access.memory}: transpose it, or work in blocks that fit the cache.`
          : `Let successive work-items take neighbouring elements of ${access.memory}, or work in blocks that fit the cache.`,
      };
    });

export const findBankConflicts: Finder = (counted) =>
  accessesOf(counted)
    .filter(
      (each) =>
        counted.model.banks &&
        each.probe.space === 'local' &&
        each.probe.kind !== 'atomic' &&
        isWasteful(each),
    )
    .map((each): Lead => {
      const { probe, found, access } = each;
      const { strideBytes, bytes } = access.pattern;
      const rowBytes = 4 * (counted.model.banks ?? 0);
      const isColumn = probe.text.includes('][') || Math.abs(strideBytes ?? 0) >= rowBytes / 2;
      return {
        ...leadAt(each),
        code: 'bank-conflicts',
        saved: found.cost - found.ideal,
        title: `Bank conflicts in ${access.memory}`,
        evidence: `Neighbouring work-items ${verbOf(access)} ${probe.text} ${spacingOf(access)}. They meet in the same banks, which takes ${roughly(found.cost / found.ideal)} times the passes.`,
        nextStep: isColumn
          ? `Pad each row of ${access.memory} by ${formatBytes(Math.max(4, bytes))}, so that a column spreads over the banks.`
          : 'Let neighbouring work-items take neighbouring elements. In a reduction, halve the stride from n/2 down.',
      };
    });

export const findGlobalAccumulators: Finder = (counted) => {
  const accesses = accessesOf(counted);
  return accesses
    .filter(
      ({ probe, turns }) => probe.accumulates && probe.space === 'global' && turns >= LEAST_TURNS,
    )
    .map((each): Lead => {
      const { probe, turns } = each;
      const repeated = accesses.filter(
        (other) => other.probe.text === probe.text && other.probe.loop?.entry === probe.loop?.entry,
      );
      const cycles = repeated.reduce(
        (all, other) => all + cyclesOfAccess(other.probe, other.found, counted.model),
        0,
      );
      return {
        ...leadAt(each),
        code: 'global-accumulator',
        saved: cycles * (1 - 1 / turns),
        title: 'A sum kept in global memory',
        evidence: `${probe.text} is stored in each of ${roughly(turns)} turns. The compiler cannot keep it in a register.`,
        nextStep: 'Add up in a private variable, and store it once after the loop.',
      };
    });
};

/** For each probe, how many warps of one group load each piece of memory, on average. */
function sharersOf({ evidence: { log, sample }, model }: Counted): Map<number, number> {
  const warpsAt = new Map<number, Map<number, Set<number>>>();
  for (const event of log.byGroup.get(sample.openers[0]) ?? []) {
    if (!log.has(event, FLAG.opening)) continue;
    const pieces = warpsAt.get(log.probe(event)) ?? new Map<number, Set<number>>();
    const piece = log.offset(event);
    warpsAt.set(log.probe(event), pieces);
    pieces.set(
      piece,
      (pieces.get(piece) ?? new Set<number>()).add(Math.floor(log.item(event) / model.lanes)),
    );
  }
  return new Map(
    [...warpsAt].map(([at, pieces]) => [
      at,
      [...pieces.values()].reduce((all, { size }) => all + size, 0) / pieces.size,
    ]),
  );
}

/** A load from local memory is not free either. */
const LOCAL_CYCLES = 0.75;

export const findGroupReloads: Finder = (counted) => {
  const { model } = counted;
  if (!model.warp) return [];
  const sharers = sharersOf(counted);
  return accessesOf(counted).flatMap((each): Lead[] => {
    const { at, probe, found, access, turns } = each;
    const warps = sharers.get(at) ?? 1;
    const isCandidate =
      probe.space === 'global' && probe.kind === 'load' && turns >= 2 * LEAST_TURNS;
    if (!isCandidate || warps < LEAST_SHARERS || isWasteful(each)) return [];
    return [
      {
        ...leadAt(each),
        code: 'group-reloads',
        saved: found.cost * priceOf(probe, model) * (1 - 1 / warps) - LOCAL_CYCLES * found.requests,
        title: `The whole group loads the same part of ${access.memory}`,
        evidence: `${roughly(warps)} ${model.warp}s of a group each load the same ${probe.text} for themselves.`,
        nextStep:
          'Load a tile into local memory once for the group, or let each work-item compute several outputs from one load.',
      },
    ];
  });
};

export const findContendedAtomics: Finder = (counted) =>
  accessesOf(counted)
    .filter(
      ({ probe, found }) =>
        (counted.model.warp ?? probe.space === 'global') &&
        2 * found.collisions >= found.executions,
    )
    .map((each): Lead => {
      const { probe, found, access } = each;
      return {
        ...leadAt(each),
        code: 'contended-atomics',
        saved: cyclesOfCollisions(found, counted.model),
        title: `Contended atomics on ${access.memory}`,
        evidence: `${formatPercent(found.collisions / found.executions)} of these atomics go to the same address as a neighbour’s, and so run one after another.`,
        nextStep:
          probe.space === 'global'
            ? 'Combine within the group in local memory first, and let one work-item make the global atomic.'
            : 'Combine in a private variable first, or keep several copies of the counters and add them up at the end.',
      };
    });
