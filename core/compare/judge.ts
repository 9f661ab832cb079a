import { median } from '../analysis/quantiles.ts';
import { medianRatioInterval, signTestRank } from './interval.ts';
import type { Comparison, Contender, Standing, Verdict } from './model.ts';

const RISK = 0.05;
/** Smaller differences come and go with memory layout and clock speed, however steady they look. */
export const LEAST_DIFFERENCE = 0.02;

const TOO_FEW =
  'With so few samples the intervals assume log-normal noise, and can be too narrow. Ten or more are safer.';

type Relation = Pick<Standing, 'ratio' | 'ratioLow' | 'ratioHigh'>;
const NO_RELATION: Relation = { ratio: null, ratioLow: null, ratioHigh: null };

/** Samples pair up round by round. Of two unequal lists, the longer is thinned evenly. */
function pairedRatios(samples: number[], base: number[]): number[] {
  const count = Math.min(samples.length, base.length);
  const pick = (list: number[], index: number) => list[Math.floor((index * list.length) / count)];
  return Array.from({ length: count }, (_, index) => pick(samples, index) / pick(base, index));
}

function relate({ samplesNs }: Contender, base: Contender, risk: number): Relation {
  const ratio = median(samplesNs) / median(base.samplesNs);
  if (!Number.isFinite(ratio)) return NO_RELATION;
  const ratios = pairedRatios(samplesNs, base.samplesNs);
  const interval = medianRatioInterval(
    ratios.filter((value) => value > 0 && value < Infinity),
    risk,
  );
  if (!interval) return { ...NO_RELATION, ratio };
  return { ratio, ratioLow: Math.min(interval[0], ratio), ratioHigh: Math.max(interval[1], ratio) };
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

export function judge(contenders: Contender[], notes: string[] = []): Comparison {
  const sound = [...contenders.keys()].filter((index) => contenders[index].fault === undefined);
  const baseline = sound.at(0) ?? null;
  // Bonferroni: the risk is shared out, so that all the intervals together hold at 95%.
  const risk = RISK / Math.max(1, sound.length - 1);

  const results = contenders.map((contender, index): Standing => {
    const ran = contender.samplesNs.length > 0;
    const medianNs = ran ? median(contender.samplesNs) : null;
    if (index === baseline)
      return { ...contender, medianNs, ...NO_RELATION, ratio: 1, verdict: 'baseline' };
    const relation =
      baseline === null ? NO_RELATION : relate(contender, contenders[baseline], risk);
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
          .filter((index) => verdictOf(relate(results[index], results[winner], risk)) !== 'slower');
  const fewest = Math.min(...sound.map((index) => contenders[index].samplesNs.length));
  const tooFew = sound.length > 1 && fewest > 1 && signTestRank(fewest, risk) === 0;
  return { results, baseline, winner, tied, notes: tooFew ? [...notes, TOO_FEW] : notes };
}

/** With an interval, noise is no reason to fail; with one sample, the ratio is all there is. */
export function slowerThanAllowed({ results }: Comparison, percent: number): Standing[] {
  return results.filter(
    ({ fault, ratio, ratioLow }) =>
      fault === undefined &&
      ratio !== null &&
      ratio - 1 > percent / 100 + Number.EPSILON &&
      (ratioLow === null || ratioLow > 1),
  );
}
