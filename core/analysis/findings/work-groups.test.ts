import { randomLcg, range } from 'd3';
import { expect, test } from 'vitest';
import { RunCombiner } from '../../studies/work-groups/combine-runs.ts';
import { describeWorkGroups } from '../../studies/work-groups/describe.ts';
import { workGroupFindings } from './work-groups.ts';
import { syntheticGroups } from '../work-groups/testing/synthetic-groups.ts';

function traceOf(micros: number[], computeUnits = 4, clock = 'cycle-counter') {
  return syntheticGroups([micros.length, 1, 1], ([x]) => micros[x] * 1000, { computeUnits, clock });
}

const even = range(40).map(() => 10);
const codesOf = (trace) => workGroupFindings(trace).map(({ code }) => code);

test('even groups that fill the device give no finding', () => {
  expect(codesOf(traceOf(even))).toEqual([]);
});

test('a slow group that starts first is an imbalance, and one that starts last also a tail', () => {
  expect(codesOf(traceOf([100, ...even]))).toEqual(['work-group-imbalance']);
  const [imbalance, tail] = workGroupFindings(traceOf([...even, 100]));
  expect(imbalance).toMatchObject({
    rows: [0],
    evidence: 'Group 40 took 100 µs, 8.2 times the mean of 12.2 µs.',
  });
  expect(tail.evidence).toContain('last 100 µs (50% of the launch)');
});

/** Four runs, in each of which a third of the groups lose the processor for 40 µs. */
function underLoad(micros: number[], seed: number) {
  const random = randomLcg(seed);
  const trace = traceOf(micros);
  const { start, unit, duration } = trace.workGroups[0];
  const combiner = new RunCombiner(micros.length);
  for (let run = 0; run < 4; run++)
    combiner.add({
      start,
      unit,
      duration: duration.map((ns) => ns + (random() < 1 / 3 ? 40e3 : 0)),
    });
  Object.assign(trace.workGroups[0], combiner.result(1));
  return trace;
}

test.each([0.1, 0.2, 0.3])('a group that was unlucky in every run is not blamed (%d)', (seed) => {
  const equal = range(400).map(() => 10);
  const unlucky = underLoad(equal, seed);
  expect(Math.max(...unlucky.workGroups[0].duration)).toBe(50e3);
  expect(codesOf(unlucky)).toEqual([]);
  expect(describeWorkGroups(unlucky).join()).toMatch(/did not repeat/);
  expect(codesOf(underLoad(equal.with(7, 1000), seed))).toContain('work-group-imbalance');
});

test('an Intel GPU’s execution units are not taken for places that each need a group', () => {
  const trace = traceOf(
    range(12).map(() => 10),
    96,
  );
  Object.assign(trace.devices[0], { name: 'Intel(R) Iris(R) Xe Graphics', type: 'gpu' });
  expect(codesOf(trace)).toEqual([]);
});

test('a tail that pre-emption made is no finding', () => {
  const trace = traceOf([...even, 10]);
  trace.workGroups[0].observed = trace.workGroups[0].duration.with(40, 5e6);
  expect(codesOf(trace)).toEqual([]);
});

test('fewer groups than compute units are named as that, and not as a tail', () => {
  const findings = workGroupFindings(traceOf([10, 10, 10], 12));
  expect(findings.map(({ code }) => code)).toEqual(['too-few-work-groups']);
  expect(findings[0].evidence).toContain('75%');
});

test('an order without times is described as only that', () => {
  const trace = traceOf(even, 4, 'order');
  expect(codesOf(trace)).toEqual([]);
  expect(describeWorkGroups(trace).join('\n')).toMatch(/only the order/);
});
