import { randomLcg, randomLogNormal, randomPareto } from 'd3';
import { describe, expect, test } from 'vitest';
import { fewestSamples, ratioInterval, signTestRank } from './interval.ts';
import { judge, slowerThanAllowed } from './judge.ts';

const steady = (name: string, ns: number, fault?: string) => ({
  name,
  samplesNs: Array.from({ length: 12 }, (_, round) => ns + (round % 3)),
  outputsMatch: !fault,
  fault,
});

test('the limits are those of the printed tables', () => {
  expect([0.05, 0.05 / 2, 0.05 / 11].map(fewestSamples)).toEqual([4, 5, 6]);
  expect([5, 6, 10, 20, 100, 2000].map((count) => signTestRank(count, 0.05))).toEqual([
    0, 1, 2, 6, 40, 956,
  ]);
  expect(ratioInterval([9, 1, 8, 2, 7, 3, 6, 4, 5, 10], Array(10).fill(1), 0.05)).toEqual([2, 9]);
});

test('verdicts, in the order given', () => {
  const { results, winner, tied } = judge([
    steady('base', 1000),
    steady('half', 500),
    steady('nearly half', 504),
    steady('within 2%', 985),
    steady('double', 2000),
    steady('quick and wrong', 10, 'It differs.'),
    { name: 'refused', samplesNs: [], outputsMatch: null, fault: 'No.' },
  ]);
  expect(results.map(({ verdict }) => verdict)).toEqual([
    'baseline',
    'faster',
    'faster',
    'unclear',
    'slower',
    'wrong',
    'unsupported',
  ]);
  expect(results[1]).toMatchObject({
    medianNs: 501,
    ratio: 501 / 1001,
    ratioLow: 0.5,
    ratioHigh: 502 / 1002,
  });
  expect(results[6]).toMatchObject({ medianNs: null, ratio: null, ratioLow: null });
  expect({ winner, tied }).toEqual({ winner: 1, tied: [2] });
});

test('the baseline is the first that gave a result, and wins only if all others are slower', () => {
  const refused = { name: 'refused', samplesNs: [], outputsMatch: null, fault: 'No.' };
  expect(judge([refused, steady('a', 1000), steady('b', 2000)])).toMatchObject({
    baseline: 1,
    winner: 1,
  });
  expect(judge([steady('a', 1000), steady('b', 2000), steady('a', 1000)]).winner).toBeNull();
  expect(judge([refused])).toMatchObject({ baseline: null, winner: null });
});

test('one sample gives a ratio and no interval', () => {
  const comparison = judge(
    [100, 110].map((ns) => ({ name: `${ns}`, samplesNs: [ns], outputsMatch: null })),
  );
  expect(comparison.results[1]).toMatchObject({
    ratio: 1.1,
    ratioLow: null,
    ratioHigh: null,
    verdict: 'unclear',
  });
  expect(slowerThanAllowed(comparison, 9)).toHaveLength(1);
  expect(slowerThanAllowed(comparison, 10)).toEqual([]);
});

test('four rounds give the extremes as an interval, and three give none', () => {
  const judged = (rounds: number, samplesNs = [30, 33, 36, 40]) =>
    judge([
      { name: 'base', samplesNs: [10, 12, 15, 11].slice(0, rounds), outputsMatch: true },
      { name: 'other', samplesNs: samplesNs.slice(0, rounds), outputsMatch: true },
    ]);
  expect(judged(4).results[1]).toMatchObject({ ratioLow: 2, ratioHigh: 4, verdict: 'slower' });
  expect(judged(4).notes).toEqual([]);
  expect(judged(3).results[1]).toMatchObject({ ratio: 2.75, ratioLow: null, verdict: 'unclear' });
  expect(judged(3).notes).toEqual(['An interval takes at least 4 samples of each.']);
  expect(slowerThanAllowed(judged(3), 5)).toHaveLength(1);
  expect(slowerThanAllowed(judged(3, [30, 14, 36]), 5)).toEqual([]);
});

test('noise alone does not count as slower than allowed', () => {
  const noisy = {
    name: 'noisy',
    samplesNs: [600, 1500, 700, 1400, 1300, 1200],
    outputsMatch: true,
  };
  expect(slowerThanAllowed(judge([steady('base', 1000), noisy]), 5)).toEqual([]);
});

describe('on seeded timings', () => {
  const TRIALS = 2000;
  const NOISES = {
    'a 10% spread': (source) => randomLogNormal.source(source)(0, 0.1),
    'long tails': (source) => randomPareto.source(source)(3),
    'two speeds': (source) => () => (source() < 0.5 ? 1 : 1.5) + source() * 0.02,
  };

  function shareOfTrials(noiseName: string, rounds: number, speeds: number[], happened): number {
    const noise = NOISES[noiseName](randomLcg(rounds / 100));
    let count = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      const contenders = speeds.map((speed) => ({
        name: 'same',
        outputsMatch: true,
        // The machine also slows by 2% a round, which interleaving must cancel.
        samplesNs: Array.from(
          { length: rounds },
          (_, round) => 1e6 * speed * 1.02 ** round * noise(),
        ),
      }));
      count += Number(happened(judge(contenders)));
    }
    return count / TRIALS;
  }

  const cases = Object.keys(NOISES).flatMap((noise) => [
    [noise, 6, 2],
    [noise, 17, 2],
    [noise, 20, 2],
    [noise, 20, 12],
    [noise, 2, 2],
    [noise, 3, 4],
    [noise, 4, 2],
    [noise, 5, 7],
    [noise, 6, 12],
  ]);
  test.each(cases)(
    'with %s, %i rounds of %i copies rarely tell them apart',
    (noise, rounds, copies) => {
      const toldApart = ({ results }) =>
        results.slice(1).some(({ verdict }) => verdict !== 'unclear');
      expect(shareOfTrials(noise, rounds, Array(copies).fill(1), toldApart)).toBeLessThan(1 / 20);
    },
  );

  test('a real gain of 20% is nearly always found', () => {
    expect(
      shareOfTrials('a 10% spread', 20, [1, 0.8], ({ winner }) => winner === 1),
    ).toBeGreaterThan(0.95);
  });

  test('the interval holds the true ratio', () => {
    const holds = ({ results: [, { ratioLow, ratioHigh }] }) => ratioLow <= 0.8 && 0.8 <= ratioHigh;
    expect(shareOfTrials('long tails', 20, [1, 0.8], holds)).toBeGreaterThan(0.95);
  });
});

test('a difference that unlike clocks could make is no verdict', () => {
  const contenders = [59_000, 56_700].map((ns) => ({
    name: `${ns}`,
    samplesNs: Array(10).fill(ns),
    outputsMatch: true,
  }));
  expect([0, 4000].map((slackNs) => judge(contenders, [], 0, slackNs).results[1].verdict)).toEqual([
    'faster',
    'unclear',
  ]);
});
