import { groups } from 'd3';
import { countOf, formatDuration, formatPercent, NO_VALUE } from '../../base/units.ts';
import type { Warning } from '../../trace/model.ts';
import { LEAST_DIFFERENCE } from './judge.ts';
import type { Comparison, Standing } from './model.ts';
import { reasonsForChange } from './reasons.ts';
import type { ExplainedTrace } from './traces.ts';

const MAX_NAMED = 3;

export function formatRatio(ratio: number | null): string {
  if (ratio === null) return NO_VALUE;
  if (ratio >= 1000) return '>999';
  return ratio < 0.001 ? '<0.001' : ratio.toFixed(ratio < 0.1 ? 3 : 2);
}

export function formatInterval({ ratioLow, ratioHigh }: Standing): string {
  return ratioLow === null ? NO_VALUE : `${formatRatio(ratioLow)} to ${formatRatio(ratioHigh)}`;
}

export function formatChange(ns: number): string {
  return (ns > 0 ? '+' : '') + formatDuration(Math.round(ns));
}

/** Names that tell apart an ordering that was given twice. */
export function distinctNames({ results }: Comparison): string[] {
  return results.map(({ name }, index) => {
    const earlier = results.slice(0, index).filter((other) => other.name === name).length;
    return earlier > 0 ? `${name} (${earlier + 1})` : name;
  });
}

function listed(names: string[]): string {
  const rest = names.length - (MAX_NAMED - 1);
  return new Intl.ListFormat('en-GB').format(
    rest > 1 ? [...names.slice(0, MAX_NAMED - 1), countOf(rest, 'other')] : names,
  );
}

export interface VerdictText {
  /** For its colour: something got faster, an after is slower, a result has a fault, or none of these. */
  outcome: 'gain' | 'loss' | 'fault' | 'unclear';
  headline: string;
  /** Why the winner wins, and what else a reader must know before acting on it. */
  details: string[];
}

/** The fastest of the others that can win: the one to set against the baseline. */
export function challengerOf({ results, baseline, winner }: Comparison): number | null {
  if (winner !== null && winner !== baseline) return winner;
  const others = [...results.keys()].filter(
    (i) => i !== baseline && results[i].fault === undefined,
  );
  return (
    others.sort((a, b) => (results[a].medianNs ?? 0) - (results[b].medianNs ?? 0)).at(0) ?? null
  );
}

export function isRegression({ beforeAndAfter, results }: Comparison): boolean {
  return !!beforeAndAfter && results.some(({ verdict }) => verdict === 'slower');
}

function outcomeOf(comparison: Comparison): VerdictText['outcome'] {
  if (comparison.results.some(({ verdict }) => verdict === 'wrong' || verdict === 'partial'))
    return 'fault';
  if (comparison.unchecked) return 'fault';
  if (isRegression(comparison)) return 'loss';
  return comparison.winner === null ? 'unclear' : 'gain';
}

function headlineOf(comparison: Comparison, names: string[]): string {
  const { results, baseline, winner } = comparison;
  const challenger = challengerOf(comparison);
  if (baseline === null) return 'No winner: none of them gave a usable result.';
  const wrong = results.findIndex(({ verdict }) => verdict === 'wrong');
  if (challenger === null && comparison.versionsOf && results.length === 2 && wrong >= 0)
    return `${names[wrong]} gives other output, so its time does not count: ${formatDuration(results[wrong].medianNs)} against the ${formatDuration(results[baseline].medianNs)} of ${names[baseline]}.`;
  if (challenger === null)
    return `${names[baseline]} took ${formatDuration(results[baseline].medianNs)}, and nothing else gave a result to set against it.`;

  const { ratio, ratioLow, ratioHigh, medianNs } = results[challenger];
  const [name, baseName] = [names[challenger], names[baseline]];
  const [time, baseTime] = [formatDuration(medianNs), formatDuration(results[baseline].medianNs)];
  const count = Math.min(...[challenger, baseline].map((index) => results[index].samplesNs.length));
  if (ratio === null || ratioLow === null || ratioHigh === null)
    return `${name} took ${time}, ${formatRatio(ratio)} times the ${baseTime} of ${baseName}. ${count === 1 ? 'One sample' : 'So few samples'} cannot tell a difference from noise.`;
  const within = (low: number, high: number) =>
    `95% interval ${formatRatio(low)} to ${formatRatio(high)}`;
  if (isRegression(comparison))
    return `${name} takes ${formatRatio(ratio)} times as long as ${baseName}: ${time} against ${baseTime} (${within(ratioLow, ratioHigh)}).`;
  if (winner === challenger)
    return `${name} is ${formatRatio(1 / ratio)} times as fast as ${baseName}: ${time} against ${baseTime} (${within(1 / ratioHigh, 1 / ratioLow)}).`;
  if (winner === baseline)
    return `${baseName} is ${formatRatio(ratio)} times as fast as ${name}: ${baseTime} against ${time} (${within(ratioLow, ratioHigh)}).`;
  return `Unclear: nothing beats ${baseName} by ${formatPercent(LEAST_DIFFERENCE)} beyond doubt. ${name} took ${formatRatio(ratio)} times as long (${within(ratioLow, ratioHigh)}).`;
}

/** `runs` holds a representative trace for each result that has one. */
export function describeVerdict(
  comparison: Comparison,
  runs: readonly (ExplainedTrace | undefined)[],
): VerdictText {
  const { baseline, winner, tied } = comparison;
  const names = distinctNames(comparison);
  const lost = isRegression(comparison);
  const ahead = lost ? baseline : winner;
  const behind = ahead === baseline ? challengerOf(comparison) : baseline;
  const [slower, faster] = [behind, ahead].map((index) =>
    index === null ? undefined : runs[index],
  );
  // Of one launch, a trace could only repeat the headline.
  const isOneLaunch = comparison.versionsOf === 'kernel';
  const reasons = slower && faster && !isOneLaunch ? reasonsForChange(slower, faster, lost) : [];
  const details = [
    reasons.length > 0 && `${lost ? 'It is slower' : 'It wins'} because ${reasons.join(', and ')}.`,
    tied.length > 0 &&
      `It is not clearly faster than ${listed(tied.map((index) => names[index]))}.`,
    ...describeFaults(comparison),
    ...(comparison.cautions ?? []),
  ];
  return {
    outcome: outcomeOf(comparison),
    headline: headlineOf(comparison, names),
    details: details.filter((detail) => detail !== false),
  };
}

/** Why results were refused, wrong or partial, with those that share a cause named together. */
export function describeFaults(comparison: Comparison): string[] {
  const names = distinctNames(comparison);
  const { results } = comparison;
  const faults = new Set(results.flatMap(({ fault }) => fault ?? []));
  return [...faults].map((fault) => {
    const sharing = names.filter((_, index) => results[index].fault === fault);
    const verdict = results.find((result) => result.fault === fault)?.verdict;
    return `${listed(sharing)} ${sharing.length > 1 ? 'are' : 'is'} ${verdict}: ${fault}`;
  });
}

/** The warnings of the traces compared, with those that share one named together. */
export function describeWarnings(comparison: Comparison): Warning[] {
  const names = distinctNames(comparison);
  const all = comparison.results.flatMap(({ warnings = [] }, index) =>
    warnings.map((warning) => ({ ...warning, name: names[index] })),
  );
  return groups(all, ({ message }) => message).map(([message, sharing]) => ({
    code: sharing[0].code,
    message: `${listed(sharing.map(({ name }) => name))}: ${message}`,
  }));
}
