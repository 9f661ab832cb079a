import { expect, test } from 'vitest';
import { describeWorkGroups } from '../../studies/work-groups/describe.ts';
import { workGroupFindings } from '../findings/work-groups.ts';
import { doubtAbout } from './credibility.ts';
import { measuredLaunches } from './launch.ts';
import { summariseGroups } from './summary.ts';
import { syntheticGroups } from './testing/synthetic-groups.ts';

/** 100 equal groups on 4 units, of a kernel whose plain launch takes `plainNs`. */
function doubtOf(groupNs: number, plainNs: number, timedToPlain: number, covered = 4) {
  const times = { ...syntheticGroups([100, 1, 1], () => groupNs).workGroups[0], timedToPlain };
  return doubtAbout(times, summariseGroups(times), { plainNs, covered, computeUnits: 4 });
}

test('a copy that runs much as the kernel does is believed', () => {
  expect(doubtOf(1e6, 25e6, 1.05)).toBeNull();
  expect(doubtOf(0.7e6, 25e6, 0.69)).toBeNull();
});

test('a copy that the compiler made far faster or far slower is not', () => {
  expect(doubtOf(29e3, 25e6, 0.02)).toMatch(/took 2% of the kernel’s time/);
  expect(doubtOf(8e6, 25e6, 8)).toMatch(/at least 200 ms, and the kernel takes 25/);
});

test('a copy that is slow only outside its readings is believed', () => {
  expect(doubtOf(1e6, 25e6, 4)).toBeNull();
});

test('readings that miss the work are not, unless the launch is all overhead', () => {
  expect(doubtOf(100, 25e6, 1, 0.01)).toMatch(/only 1% of their launch/);
  expect(doubtOf(10, 20e3, 1, 0.05)).toBeNull();
});

test('groups that are shorter than their timing are shown as upper bounds', () => {
  expect(doubtOf(2000, 5000, 10)).toBeNull();
  const trace = syntheticGroups([100, 1, 1], () => 2000);
  trace.workGroups[0].timedToPlain = 10;
  expect(describeWorkGroups(trace).join()).toContain('upper bounds');
});

test('a stored map that its own figures discredit gives its reason, and no finding', () => {
  const trace = syntheticGroups([100, 1, 1], ([x]) => (x === 7 ? 1e6 : 29e3));
  expect(workGroupFindings(trace)).not.toEqual([]);
  trace.workGroups[0].timedToPlain = 0.02;
  expect([measuredLaunches(trace), workGroupFindings(trace)]).toEqual([[], []]);
  expect(describeWorkGroups(trace)).toEqual([expect.stringMatching(/k are not shown.*took 2%/)]);
});
