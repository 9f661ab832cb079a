import { median } from '../../base/quantiles.ts';
import { extremeRatios, fewestSamples, ratioInterval } from './interval.ts';
import type { Comparison, Contender, Standing, Verdict } from './model.ts';

const RISK = 0.05;
/** Smaller differences come and go with memory layout and clock speed, however steady they look. */
export const LEAST_DIFFERENCE = 0.02;

type Relation = Pick<Standing, 'ratio' | 'ratioLow' | 'ratioHigh'>;
const NO_RELATION: Relation = { ratio: null, ratioLow: null, ratioHigh: null };

function relate(
  { samplesNs }: Contender,
  base: Contender,
  risk: number,
  slackNs: number,
): Relation {
  const ratio = median(samplesNs) / median(base.samplesNs);
  if (!Number.isFinite(ratio)) return NO_RELATION;
  const interval = ratioInterval(samplesNs, base.samplesNs, risk);
  if (!interval) return { ...NO_RELATION, ratio };
  const slack = slackNs / median(base.samplesNs);
  return {
    ratio,
    ratioLow: Math.max(0, Math.min(interval[0], ratio) - slack),
    ratioHigh: Math.max(interval[1], ratio) + slack,
  };
}

function verdictOf({ ratioLow, ratioHigh }: Relation): Verdict {
  if (ratioHigh !== null && ratioHigh <= 1 - LEAST_DIFFERENCE) return 'faster';
  return ratioLow !== null && ratioLow >= 1 + LEAST_DIFFERENCE ? 'slower' : 'unclear';
}

/** Indices into the results: fastest first, and those that cannot win last. */
export function ranking(results: Standing[]): number[] {
  const timeOf = (index: number) => results[index].medianNs ?? Number.MAX_VALUE;
  const faulty = (index: number) => Number(results[index].fault !== undefined);
  return [...results.keys()].sort((a, b) => faulty(a) - faulty(b) || timeOf(a) - timeOf(b));
}

/**
 * The baseline is `first`, or if that has a fault, the first that has none. `slackNs` widens the
 * intervals, for contenders whose clocks do not take in the same.
 */
export function judge(
  contenders: Contender[],
  notes: string[] = [],
  first = 0,
  slackNs = 0,
): Comparison {
  const sound = [...contenders.keys()]
    .filter((index) => contenders[index].fault === undefined)
    .sort((a, b) => Number(b === first) - Number(a === first));
  const baseline = sound.at(0) ?? null;
  // Bonferroni: the risk is shared out, so that all the intervals together hold at 95%.
  const risk = RISK / Math.max(1, sound.length - 1);

  const results = contenders.map((contender, index): Standing => {
    const ran = contender.samplesNs.length > 0;
    const medianNs = ran ? median(contender.samplesNs) : null;
    if (index === baseline)
      return { ...contender, medianNs, ...NO_RELATION, ratio: 1, verdict: 'baseline' };
    if (contender.partial) return { ...contender, medianNs, ...NO_RELATION, verdict: 'partial' };
    const relation =
      baseline === null ? NO_RELATION : relate(contender, contenders[baseline], risk, slackNs);
    const verdict = sound.includes(index) ? verdictOf(relation) : ran ? 'wrong' : 'unsupported';
    return { ...contender, medianNs, ...relation, verdict };
  });

  const beatsAll = sound.length > 1 && sound.slice(1).every((i) => results[i].verdict === 'slower');
  const winner =
    ranking(results).find((index) => results[index].verdict === 'faster') ??
    (beatsAll ? baseline : null);
  const tied =
    winner === null
      ? []
      : sound
          .slice(1)
          .filter((index) => index !== winner && results[index].verdict !== 'slower')
          .filter(
            (index) =>
              verdictOf(relate(results[index], results[winner], risk, slackNs)) !== 'slower',
          );
  const fewest = Math.min(...sound.map((index) => contenders[index].samplesNs.length));
  const needed = fewestSamples(risk);
  const tooFew = sound.length > 1 && fewest > 1 && fewest < needed;
  const shortage = tooFew ? [`An interval takes at least ${needed} samples of each.`] : [];
  return { results, baseline, winner, tied, notes: [...notes, ...shortage] };
}

/** Marks it as a before and an after. A change that loses time is a regression, and nothing to crown. */
export function withoutCrownForBefore(comparison: Comparison, before: number): Comparison {
  const uncrowned = comparison.winner === before && { winner: null, tied: [] };
  return { ...comparison, beforeAndAfter: true, ...uncrowned };
}

/** Noise is no reason to fail, as far as the samples can show it. With one, the ratio is all there is. */
export function slowerThanAllowed({ results, baseline }: Comparison, percent: number): Standing[] {
  if (baseline === null) return [];
  const base = results[baseline].samplesNs;
  return results.filter(({ fault, ratio, ratioLow, samplesNs }) => {
    if (fault !== undefined || ratio === null || ratio - 1 <= percent / 100 + Number.EPSILON)
      return false;
    if (Math.min(samplesNs.length, base.length) === 1) return true;
    return (ratioLow ?? extremeRatios(samplesNs, base)[0]) > 1;
  });
}
