/** Which groups log, and how many of their turns, so that the log stays small. */
import { range, sum } from 'd3';
import { REGION_WORDS, SETTING, settingsLayout } from '../copy/layout.ts';
import type { KernelCopy } from '../copy/model.ts';
import type { Grid } from './grid.ts';
import { WORD, type Tallies } from './tallies.ts';

export interface Sample {
  /** An even spread, from which the counts are estimated. */
  regular: number[];
  /** The edges, and the groups with rare code: for problems, and for what the others never run. */
  extra: number[];
  /** Two neighbours that also log all of their first accesses, where races show. */
  openers: number[];
  opening: number;
  /** For each probe: the events that these groups would log in full, and the share that they do. */
  expected: number[];
  rates: number[];
  /** In events. */
  capacity: number;
}

/** Where a region lies in the launch's memory. Arguments may share one. */
export interface Placement {
  bytes: number;
  /** Into one range of addresses for all of global memory, or of local. */
  start: number;
}

const EVENTS = { least: 2 ** 19, most: 2 ** 21, forEachProbe: 2 ** 12, opening: 2 ** 16 };
const GROUPS = { least: 48, most: 512, rare: 16 };
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** One group from each of equal stretches, at a place that falls in step with no grid. */
export function spread(groups: number, count: number): number[] {
  if (count >= groups) return range(groups);
  const chosen = range(count).map((at) =>
    Math.floor(((at + ((0.5 + at * GOLDEN) % 1)) * groups) / count),
  );
  return [...new Set(chosen)];
}

function corners({ groups, shape: [width] }: Grid): number[] {
  return [0, 1, width - 1, width, groups - width, groups - 1].filter(
    (at) => at >= 0 && at < groups,
  );
}

/** Every probe may log as many events as any other, and what one leaves goes to the rest. */
function ratesFor(expected: number[], budget: number): number[] {
  const sorted = expected.toSorted((a, b) => a - b);
  let [left, cap] = [budget, Infinity];
  for (const [at, events] of sorted.entries()) {
    const fair = left / (sorted.length - at);
    if (events > fair) {
      cap = fair;
      break;
    }
    left -= events;
  }
  return expected.map((events) => Math.min(1, cap / events));
}

function withRates(copy: KernelCopy, sample: Omit<Sample, 'rates' | 'capacity'>): Sample {
  const { expected } = sample;
  const isBarrier = (at: number): boolean => copy.probes[at].kind === 'barrier';
  const budget = Math.min(
    EVENTS.most,
    Math.max(EVENTS.least, EVENTS.forEachProbe * expected.length),
  );
  const rates = ratesFor(expected, budget).map((rate, at) => (isBarrier(at) ? 1 : rate));
  const events = sum(expected, (each, at) => each * rates[at]);
  return { ...sample, rates, capacity: Math.ceil(1.5 * events) + 2 * EVENTS.opening + 4096 };
}

export function chooseSample(
  copy: KernelCopy,
  grid: Grid,
  { executions, witnesses }: Tallies,
): Sample {
  const { groups, groupSize } = grid;
  const affordable = Math.floor((0.5 * EVENTS.least * groups) / Math.max(1, sum(executions)));
  const regular = spread(groups, Math.min(GROUPS.most, Math.max(GROUPS.least, affordable)));
  const middle = regular[regular.length >> 1];
  const openers = [middle, (middle + 1) % groups];
  const rare = range(executions.length)
    .filter((at) => executions[at] > 0)
    .sort((a, b) => executions[a] - executions[b])
    .map((at) => witnesses[at]);
  const wanted = [...corners(grid), ...openers, ...[...new Set(rare)].slice(0, GROUPS.rare)];
  const extra = [...new Set(wanted)].filter((group) => !regular.includes(group));
  const logging = regular.length + extra.length;
  const expected = copy.probes.map(({ kind }, at) =>
    kind === 'barrier' ? logging * groupSize : (executions[at] * logging) / groups,
  );
  const opening = Math.floor(EVENTS.opening / groupSize);
  return withRates(copy, { regular, extra, openers, opening, expected });
}

/** After a log has overflowed: `seen` is how many events each probe tried to write. */
export function thinned(copy: KernelCopy, sample: Sample, seen: number[]): Sample {
  const expected = sample.expected.map((events, at) =>
    Math.max(events, seen[at] / sample.rates[at]),
  );
  return withRates(copy, { ...sample, expected });
}

/** For the run without barriers, which logs nothing else. */
export function trialSample({ probes }: KernelCopy, grid: Grid): Sample {
  const regular = [...new Set([...corners(grid), ...spread(grid.groups, GROUPS.rare)])];
  const rates = probes.map(({ kind }) => Number(kind === 'barrier'));
  const capacity = regular.length * grid.groupSize * sum(rates);
  return { regular, extra: [], openers: [], opening: 0, expected: [], rates, capacity };
}

/** `marks` are where each region's marks begin. Without a sample, it is for the counting run. */
export function settingsFor(
  copy: KernelCopy,
  regions: { bytes: number; marks: number }[],
  logging?: { sample: Sample; groups: number; runBits: number; skips: boolean },
): number[] {
  const { thresholds, picks } = settingsLayout(copy);
  const words = new Uint32Array(picks + Math.ceil((logging?.groups ?? 0) / 32));
  regions.forEach(({ bytes, marks }, at) =>
    words.set([bytes % WORD, bytes / WORD, marks], SETTING.regions + REGION_WORDS * at),
  );
  if (!logging) return [...words];
  const { sample, runBits, skips } = logging;
  words[SETTING.capacity] = sample.capacity;
  words[SETTING.runBits] = runBits;
  words[SETTING.skips] = Number(skips);
  words[SETTING.opening] = sample.opening;
  words.set(sample.openers, SETTING.openers);
  // A run of turns is logged whole or not at all.
  words.set(
    sample.rates.map((rate) => rate && Math.floor(rate * (WORD - 1)) | 15),
    thresholds,
  );
  for (const group of [...sample.regular, ...sample.extra])
    words[picks + (group >>> 5)] |= 1 << (group % 32);
  return [...words];
}
