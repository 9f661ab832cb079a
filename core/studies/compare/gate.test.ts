import { expect, test } from 'vitest';
import { drawn } from '../../analysis/testing/drawing.ts';
import { gateFailure } from './gate.ts';
import { reasonsForChange } from './reasons.ts';
import { compareTraces } from './traces.ts';
import { describeVerdict, describeWarnings } from './wording.ts';

const whole = { name: 'whole', ...drawn('q0 |aaaabbbb') };
const short = (details = {}, header = {}) => ({
  name: 'short',
  ...drawn('q0 |a', details, header),
});
const warned = (code) => short({}, { warnings: [{ code, message: `It is ${code}.` }] });

test.each([
  ['is cut off', warned('cut-off')],
  ['failed its checksum', warned('damaged-gzip')],
  ['has damaged records', warned('damaged-records')],
  ['was stopped at a limit', warned('recording-stopped')],
  ['is of a program that was killed', warned('program-killed')],
  ['has an unfinished command', short({ b: { status: 'unfinished' } })],
  ['ends with a command without times', short({ b: {} })],
  ['is of a stopped run', { ...short(), stopped: true }],
])('a trace that %s neither wins, nor is the baseline, nor passes a gate', (_, partial) => {
  const second = compareTraces([whole, partial]);
  const first = compareTraces([partial, whole]);
  expect(second).toMatchObject({ baseline: 0, winner: null });
  expect(first).toMatchObject({ baseline: 1, winner: null });
  expect(second.results[1]).toMatchObject({ verdict: 'partial', ratio: null });
  for (const comparison of [first, second]) {
    expect(gateFailure(comparison)).toBeNull();
    expect(gateFailure(comparison, true).message).toMatch(/^short is partial: \w/);
  }
  expect(gateFailure(compareTraces([partial, partial]))).not.toBeNull();
});

test('a failed command is wrong with or without a gate', () => {
  const comparison = compareTraces([whole, short({ b: { status: 'failed' } })]);
  expect(gateFailure(comparison)).toEqual({
    kind: 'wrong-output',
    message: 'short is wrong: 1 command failed.',
  });
});

test('so is a saved run whose output was not as expected', () => {
  const comparison = compareTraces([whole, warned('wrong-output')]);
  expect([comparison.winner, gateFailure(comparison).kind]).toEqual([null, 'wrong-output']);
});

test('a harmless warning follows its trace, and passes', () => {
  const comparison = compareTraces([whole, warned('clock-drift')]);
  expect(gateFailure(comparison, true)).toBeNull();
  expect(describeWarnings(comparison)).toEqual([
    { code: 'clock-drift', message: 'short: It is clock-drift.' },
  ]);
});

test('the verdict says what else differs', () => {
  const other = short({}, { devices: [{ id: 0, name: 'llvmpipe', timing: 'host' }] });
  expect(describeVerdict(compareTraces([whole, other]), []).details).toEqual([
    'The devices differ: Test device for whole, llvmpipe for short.',
    'The number of kernel launches differs: 2 for whole, 1 for short.',
    'Timed by the host’s clock, and so rough: short.',
  ]);
  expect(compareTraces([whole, whole]).cautions).toEqual([]);
});

test('one odd repeat is not given as the reason for a gain', () => {
  const thrice = (drawing) =>
    drawn(
      drawing,
      { b: { queued: 20 }, c: { queued: 25 } },
      { hostCalls: [19, 24].map((start) => ({ kind: 'untimed', start, end: start + 0.5 })) },
    );
  const fast = thrice('q0 |a                   b    c');
  expect(reasonsForChange(thrice('q0 |aa                  bb   cc'), fast)).toHaveLength(1);
  expect(reasonsForChange(thrice('q0 |               aa   bb   cc'), fast)).toEqual([]);
});
