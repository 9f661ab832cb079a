import { expect, test } from 'vitest';
import { mergeTraces } from '../../ranks/merge.ts';
import { makeJob } from '../../ranks/testing/make-rank.ts';
import { analyse } from '../analyse.ts';

const USUAL = [10, 1];
const analysed = (ranks, options = {}) => analyse(mergeTraces(makeJob(ranks, options)));
const stragglerOf = (ranks, options = {}) =>
  analysed(ranks, options).findings.find(({ code }) => code === 'straggler');

test.each([
  [[20, 1], 'its device is slow'],
  [[10, 11], 'its host is slow'],
  [[15, 6], 'its device and its host are slow'],
])('a rank that takes %j ms: %s', (slow, words) => {
  expect(stragglerOf([USUAL, USUAL, slow, USUAL]).title).toBe(`Rank 2 is the straggler: ${words}`);
});

test('ranks that are about even have no straggler, nor has one quick rank made the others so', () => {
  expect(stragglerOf([USUAL, [10.5, 1], [10, 1.5], USUAL])).toBeUndefined();
  expect(stragglerOf([[1, 1], USUAL, USUAL, USUAL])).toBeUndefined();
});

test('each rank’s time adds up, and waiting for another is not its host’s fault', () => {
  const { ranks, findings } = analysed([USUAL, [10, 31]]);
  expect(ranks).toMatchObject([
    { rank: 0, deviceNs: 50e6, hostNs: 5e6, waitingNs: 150.1e6 },
    { rank: 1, deviceNs: 50e6, hostNs: 155e6, waitingNs: 0.1e6 },
  ]);
  const others = findings.filter(({ code }) => code !== 'straggler');
  expect(JSON.stringify(others)).not.toContain('rank 0');
});

test('where waits were not recorded, a slow device is still found, and no host is blamed', () => {
  const unseen = { seesWaits: false };
  expect(stragglerOf([USUAL, [20, 1]], unseen)).toMatchObject({
    title: 'Rank 1 is the straggler: its device is slow',
    evidence: expect.stringContaining('were not recorded'),
  });
  expect(stragglerOf([USUAL, [10, 11]], unseen)).toBeUndefined();
});

test('a wait for another rank’s first compilation hides no straggler', () => {
  const job = makeJob([USUAL, [10, 11]]);
  const { commands, hostCalls } = job[1].trace;
  commands.queued[0] = commands.start[0] -= 900e6;
  commands.end[0] -= 900e6;
  for (const times of [hostCalls.start, hostCalls.end])
    for (const call of times === hostCalls.start ? [0, 1, 2] : [0, 1]) times[call] -= 900e6;
  expect(analyse(mergeTraces(job)).findings.map(({ title }) => title)).toContain(
    'Rank 1 is the straggler: its host is slow',
  );
});
