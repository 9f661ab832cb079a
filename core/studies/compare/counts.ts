/** What `explain` counts differently in two versions. */
import { formatCount } from '../../base/units.ts';
import { COMPARABLE_COUNTS } from '../explain/hardware/wording.ts';
import type { Counts, Explanation, KernelExplanation } from '../explain/model.ts';
import type { Comparison, CountChange, CountChanges } from './model.ts';

/** Those marked come from a sample of the groups. */
const FIGURES: [key: keyof Counts, label: string, isSampled?: boolean][] = [
  ['loadTransactions', 'Load transactions', true],
  ['storeTransactions', 'Store transactions', true],
  ['constantTransactions', 'Constant transactions', true],
  ['localLoadPasses', 'Local load passes', true],
  ['localStorePasses', 'Local store passes', true],
  ['atomics', 'Atomics'],
  ['atomicCollisions', 'Atomics that collide', true],
  ['imageReads', 'Image reads'],
  ['imageWrites', 'Image writes'],
  ['flops', 'Floating-point operations'],
  ['doubleFlops', 'Of them in double'],
  ['costlyOps', 'Costly operations'],
  ['integerOps', 'Integer operations'],
  ['barriers', 'Barriers'],
  ['activeLanes', 'Active lanes', true],
];

/** How far counted passes and lanes were seen to lie from the hardware's. */
const MIXED_ERROR = 0.1;

/** One kernel against one, whatever their names. Those of workloads pair by step, or else by name. */
function pairsOf(
  before: Explanation,
  after: Explanation,
): [KernelExplanation, KernelExplanation][] {
  if (before.kernels.length === 1 && after.kernels.length === 1)
    return [[before.kernels[0], after.kernels[0]]];
  return after.kernels.flatMap((later): [KernelExplanation, KernelExplanation][] => {
    const earlier =
      before.kernels.find(({ step }) => step === later.step) ??
      before.kernels.find(({ name }) => name === later.name);
    return earlier ? [[earlier, later]] : [];
  });
}

function figuresOf(earlier: KernelExplanation, later: KernelExplanation): CountChange[] {
  const isMixed = earlier.isByHardware !== later.isByHardware;
  const error = (earlier.sampleError ?? 0) + (later.sampleError ?? 0) + (isMixed ? MIXED_ERROR : 0);
  return FIGURES.flatMap(([key, label, isSampled]) => {
    if (isMixed && !COMPARABLE_COUNTS.some(([, comparable]) => comparable === key)) return [];
    const [before, after] = [earlier, later].map(({ totals }) => totals?.[key] ?? null);
    if (before === null || after === null || (before === 0 && after === 0)) return [];
    const noise = Math.max(before, after) * (isSampled ? Math.max(error, 1e-6) : 0);
    return { key, label, before, after, hasChanged: Math.abs(after - before) > noise };
  });
}

function onlyIn(some: KernelExplanation, other: KernelExplanation): string[] {
  // The hardware tells lines and not accesses, so it cannot show all that counting finds.
  if (some.isByHardware !== other.isByHardware) return [];
  const own = some.findings.filter(
    ({ code }) => !other.findings.some((each) => each.code === code),
  );
  return own.map(({ title, line }) => `${title} (line ${line})`);
}

/** `explanations` has one for each result, or the reason why it has none. */
export function withCounts(
  comparison: Comparison,
  explanations: (Explanation | string)[],
  names: string[],
): Comparison {
  const { baseline, notes, cautions = [] } = comparison;
  const lacks = explanations.flatMap((each) =>
    typeof each === 'string' ? each : each.kernels.flatMap(({ whyNoCounts }) => whyNoCounts ?? []),
  );
  const problems = explanations.flatMap((each, at) => {
    const problem = typeof each !== 'string' && each.kernels.flatMap((k) => k.problems).at(0);
    return problem ? `${names[at]} has a problem on line ${problem.line}: ${problem.message}` : [];
  });
  const base = explanations[baseline ?? 0];
  const counts = explanations.flatMap((each, result): CountChanges[] => {
    if (result === (baseline ?? 0) || typeof each === 'string' || typeof base === 'string')
      return [];
    return pairsOf(base, each)
      .filter((pair) => pair.every(({ totals }) => totals))
      .map(([earlier, later]) => ({
        result,
        kernel: later.name,
        model: later.model,
        figures: figuresOf(earlier, later),
        findingsGone: onlyIn(earlier, later),
        findingsNew: onlyIn(later, earlier),
      }));
  });
  return {
    ...comparison,
    ...(counts.length > 0 && { counts }),
    cautions: [...cautions, ...problems],
    notes: [...notes, ...[...new Set(lacks)].map((why) => `No counts. ${why}`)],
  };
}

export function formatFigure({ key }: CountChange, value: number): string {
  return key === 'activeLanes' ? value.toFixed(1) : formatCount(Math.round(value));
}

export function formatCountChange({ before, after, hasChanged }: CountChange): string {
  if (!hasChanged) return 'same';
  if (before === 0 || after === 0) return before === 0 ? 'new' : 'gone';
  const ratio = after / before;
  if (ratio >= 2 || ratio <= 0.5)
    return `${ratio > 1 ? '×' : '÷'}${Number(Math.max(ratio, 1 / ratio).toPrecision(3))}`;
  return `${ratio > 1 ? '+' : '−'}${Number((Math.abs(ratio - 1) * 100).toPrecision(2))}%`;
}

export function describeFindings({ findingsGone, findingsNew }: CountChanges): string[] {
  return [
    ...findingsGone.map((title) => `No longer found: ${title}.`),
    ...findingsNew.map((title) => `Newly found: ${title}.`),
  ];
}
