import { expect, test } from 'vitest';
import { analyse } from '../../analysis/analyse.ts';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { slowerThanAllowed } from './judge.ts';
import { compareTraces } from './traces.ts';
import { describeVerdict } from './wording.ts';

function run(ms: number, { name = 'work · in-order', global = [64], ...meta } = {}) {
  const starts = [0, 1, 2, 3, 4, 5].map((repeat) => repeat * 1e8);
  const trace = makeTrace({
    commands: starts.map((start) => ({ global, queued: start, start, end: start + ms * 1e6 })),
    hostCalls: starts.map((start) => ({ kind: 'untimed', start: start + 9e7, end: start + 9.5e7 })),
    meta,
  });
  return { name, trace, analysis: analyse(trace) };
}

test('an edit that is 25 times slower is a loss, and nothing wins', () => {
  const runs = [run(1), run(25)];
  const comparison = compareTraces(runs, () => ['work.cl']);
  expect(comparison.winner).toBeNull();
  expect(slowerThanAllowed(comparison, 5)).toHaveLength(1);
  expect(describeVerdict(comparison, runs)).toEqual({
    outcome: 'loss',
    headline:
      'After takes 25.00 times as long as Before: 25.0 ms against 1.00 ms (95% interval 25.00 to 25.00).',
    details: [
      'It is slower because kernels take 25.0 ms in place of 1.00 ms.',
      'What changed: work.cl.',
    ],
  });
});

test('the earlier run is the before, in whatever order they were chosen', () => {
  const runs = [
    run(1, { recordedAt: '2026-03-02T10:00:00Z', global: [32], options: '-DFAST' }),
    run(2, { recordedAt: '2026-03-01T10:00:00Z' }),
  ];
  const comparison = compareTraces(runs);
  expect(comparison).toMatchObject({
    baseline: 1,
    winner: 0,
    results: [{ name: 'After' }, { name: 'Before' }],
    cautions: ['What changed: options none → -DFAST; global size of kernel 64 → 32.'],
  });
  expect(describeVerdict(comparison, runs).outcome).toBe('gain');
});

test('files keep their names and their order, and two orderings are a contest', () => {
  const files = compareTraces([run(1, { name: 'a.json' }), run(2, { name: 'b.json' })]);
  expect(files).toMatchObject({
    winner: null,
    results: [{ name: 'a.json' }, { verdict: 'slower' }],
  });
  const orderings = ['in-order', 'queues:3'].map((name, at) =>
    run(at + 1, { name, ordering: name }),
  );
  expect(compareTraces(orderings).winner).toBe(0);
});

test('a stopped run is partial, not wrong', () => {
  const runs = [run(2), { ...run(1), stopped: true }];
  expect(describeVerdict(compareTraces(runs), runs)).toMatchObject({
    outcome: 'fault',
    details: ['After is partial: The run did not reach its end.'],
  });
});
