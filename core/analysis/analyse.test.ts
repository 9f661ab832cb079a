import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { analyse } from './analyse.ts';
import { explainStart, START_REASON_LABELS } from './explain-start.ts';
import { summaryPhrases } from './summary.ts';
import { arbitraryTrace } from './testing/arbitrary-trace.ts';
import { drawn, MS } from './testing/drawing.ts';

function partsOf({ analysis }) {
  return Object.fromEntries(analysis.criticalPath.parts.map(({ label, ns }) => [label, ns / MS]));
}

function why({ trace, analysis, rowOf }, letter: string) {
  return explainStart(trace, analysis, rowOf(letter));
}

const UNKNOWN = 'Waiting, cause unknown';
const TWO_DEVICES = {
  devices: [0, 1].map((id) => ({ id, name: 'd', timing: 'device' })),
  queues: [{ device: 0 }, { device: 1 }],
};
const DIAMOND = { b: { after: 'a' }, c: { after: 'a' }, d: { after: 'bc' } };

describe('overlap, idle time and busy shares', () => {
  test('a pipeline on three queues', () => {
    const { analysis } = drawn(
      `q0 | aadd
       q1 |   bbbeee
       q2 |      cc  ff`,
      { a: { type: 'write' }, d: { type: 'write' }, c: { type: 'read' }, f: { type: 'read' } },
    );
    expect(analysis).toMatchObject({
      elapsedNs: 12 * MS,
      overlapNs: 4 * MS,
      idleNs: 2 * MS,
      transferNs: 8 * MS,
      busyNs: { write: 4 * MS, kernel: 6 * MS, read: 4 * MS },
    });
  });

  test('three at once count once, and markers and user events not at all', () => {
    const { analysis } = drawn(
      `o0   |aaaaaa
       o0   | bbb  ddd
       o0   |  ccc
       user |eeeeeeeee`,
      { d: { type: 'marker' } },
    );
    expect(analysis).toMatchObject({ overlapNs: 4 * MS, idleNs: 3 * MS });
  });

  test('children extend a kernel, and the elapsed time begins at START where QUEUED is missing', () => {
    const { analysis } = drawn('q0 |  aa', { a: { queued: null, complete: 9 * MS } });
    expect(analysis).toMatchObject({ startNs: 2 * MS, elapsedNs: 7 * MS });
  });

  test('out of order is observed by overlap or by a changed order', () => {
    const { analysis } = drawn(
      `o0 |aabb
                                o1 |ddcc
                                o2 |eee
                                o2 | ff`,
      { c: { queued: -2 }, d: { queued: -1 } },
    );
    expect(analysis.queues.map((use) => use.outOfOrderObserved)).toEqual([false, true, true]);
  });
});

describe('the critical path', () => {
  test('takes the longer arm of a diamond', () => {
    const run = drawn(
      `o0 | aabb   dd
       o0 |   ccccc`,
      DIAMOND,
    );
    expect(run.spell(run.analysis.criticalPath.rows)).toBe('acd');
    expect(partsOf(run)).toEqual({ Kernels: 9, 'Driver latency': 1 });
  });

  test('books the time that a ready command spent behind others', () => {
    const run = drawn('o0 |aabbbccd', DIAMOND);
    expect(run.spell(run.analysis.criticalPath.rows)).toBe('acd');
    expect(partsOf(run)).toEqual({ Kernels: 5, 'Waiting behind other commands': 3 });
  });

  test('passes through the host to the command that it waited for', () => {
    const run = drawn(
      `q0 |aaa
       q1 |      bb`,
      { a: { type: 'read' }, b: { queued: 5 } },
      { hostCalls: [{ kind: 'finish', queue: 0, start: 1, end: 4 }] },
    );
    expect(run.spell(run.analysis.criticalPath.rows)).toBe('ab');
    expect(partsOf(run)).toEqual({
      Kernels: 2,
      Downloads: 3,
      'Driver latency': 1,
      'Waiting for the host': 2,
    });
  });

  test('passes through a barrier that has no times', () => {
    const run = drawn(
      `o0 |aaaadd
       o0 |bb`,
      { c: { type: 'barrier', queued: null } },
    );
    expect(run.spell(run.analysis.criticalPath.rows)).toBe('ad');
    expect(why(run, 'd').sentence).toBe(
      'It was held behind the barrier c #2, and started 0 ns after that opened.',
    );
  });

  test('books the time between repeats apart, and does not blame the host for it', () => {
    const run = drawn(
      'q0 |aab       ccd',
      { c: { queued: 10 }, d: { queued: 10 } },
      { hostCalls: [{ kind: 'untimed', start: 4, end: 9 }] },
    );
    expect(partsOf(run)).toEqual({ Kernels: 6, 'Between repeats (untimed)': 7 });
    expect(run.analysis).toMatchObject({
      activeNs: 6 * MS,
      idleNs: 0,
      repeatsNs: [3 * MS, 3 * MS],
      findings: [],
    });
  });
});

describe('why a command started', () => {
  const run = drawn(
    `q0   |aaabb     gg
     o1   |     ccdee    hh
     q2   |         f
     user |uuuuuuuuuuuuuuuuuu
     q3   |                  v`,
    {
      c: { after: 'ab' },
      d: { type: 'barrier' },
      f: { after: 'c' },
      g: { queued: 10 },
      h: { queued: 10 },
      u: { queued: 10 },
      v: { queued: 10, after: 'u' },
    },
  );

  test.each([
    ['b', 'queue-order', 'It waited for a #0, ahead of it on queue 0, and started 0 ns later.'],
    [
      'c',
      'dependency',
      'It waited for b #1, the last of its wait list to end, and started 0 ns later.',
    ],
    ['e', 'barrier', 'It was held behind the barrier d #3, and started 0 ns after that opened.'],
    [
      'f',
      'other-commands',
      'It started 2.00 ms after c #2 had ended, and spent most of that waiting behind other commands on its device.',
    ],
    [
      'g',
      'late-host',
      'The host enqueued it 5.00 ms after b #1 had ended, and it started 0 ns later.',
    ],
    [
      'v',
      'user-event',
      'It waited for the host to complete the user event u #8, and started 0 ns later.',
    ],
  ])('%s: %s', (letter, reason, sentence) => {
    expect(why(run, letter)).toMatchObject({ reason, sentence });
  });

  test.each([
    ['q0 |aaa\nq1 |   bb', {}, 'other-commands', 'Waiting behind other commands'],
    ['q0 |a\nq1 |   bb', {}, 'driver', 'Driver latency'],
    ['q0 |a\nq1 |   bb', { meta: { dependenciesUnknown: true } }, 'unknown', UNKNOWN],
    ['q0 |aaa\nq1 |   bb', { meta: { dependenciesUnknown: true } }, 'unknown', UNKNOWN],
    ['q0 |aaa\nq1 |   bb', TWO_DEVICES, 'driver', 'Driver latency'],
  ])(
    'a wait has one name for the command and on the path: %j %j',
    (drawing, header, reason, label) => {
      const waited = drawn(drawing, {}, header);
      expect(why(waited, 'b').reason).toBe(reason);
      expect(START_REASON_LABELS[reason]).toBe(label);
      expect(partsOf(waited)[label]).toBeGreaterThanOrEqual(2);
    },
  );

  test.each([
    ['its enqueue has no time', 'q0 |a    c', { c: { queued: null } }],
    ['the command before it has none', 'q0 |a    c', { b: {} }],
    ['the command before it failed', 'q0 |a    c', { b: { status: 'failed' } }],
    ['the host may have waited for one that has none', 'q0 |a    c', { b: {}, c: { queued: 5 } }],
  ])('nobody is blamed where %s', (_, drawing, details) => {
    const waited = drawn(drawing, details);
    expect(partsOf(waited)).toEqual({ Kernels: 2, [UNKNOWN]: 4 });
    expect(waited.finding('host-bound')).toBeUndefined();
  });

  test('the enqueue call stands in for a missing QUEUED', () => {
    const hostCalls = [{ kind: 'enqueue', command: 'b', start: 5, end: 5.1 }];
    const late = drawn('q0 |a    b', { b: { queued: null } }, { hostCalls });
    expect(partsOf(late)).toEqual({ Kernels: 2, 'Waiting for the host': 4 });
    expect(why(late, 'b').sentence).toContain('The host enqueued it 4.00 ms after a #0');
  });

  test('a command did not wait for one that ran beside it, whatever its queue promises', () => {
    const beside = drawn('q0 |abbbbb\nq0 |  cccccc');
    expect(beside.spell(beside.analysis.criticalPath.rows)).toBe('ac');
    expect(beside.analysis.queues[0].outOfOrderObserved).toBe(true);
    const crossed = drawn('q0 |aabb', { b: { start: 2 * MS - 3000 } });
    expect(crossed.spell(crossed.analysis.criticalPath.rows)).toBe('ab');
    expect(crossed.analysis.queues[0].outOfOrderObserved).toBe(false);
    const commands = [0, 100].map((start) => ({ start, end: start + 700 }));
    const imported = analyse(makeTrace({ commands, meta: { dependenciesUnknown: true } }));
    expect(imported.queues[0].outOfOrderObserved).toBe(false);
  });

  test('the host’s clock shows no overlap, order, floor or rate of what it saw end with others', () => {
    const devices = [{ id: 0, name: 'd', timing: 'host' }];
    const details = { c: { type: 'write', bytes: 64, start: 3 * MS, end: 3 * MS + 1 } };
    const { analysis } = drawn('o0 |aaa\no0 |bbb', details, { devices });
    expect(analysis).toMatchObject({
      overlapNs: null,
      floorNs: null,
      queues: [{ outOfOrderObserved: undefined }],
    });
    expect(analysis.statistics.at(-1)).toMatchObject({ type: 'write', bytesPerSecond: null });
  });

  test('says where the host’s clock stands in', () => {
    const hostTimed = drawn('q0 |ab', {}, { devices: [{ id: 0, name: 'd', timing: 'host' }] });
    expect(why(hostTimed, 'b').sentence).toContain('Times are the host’s.');
    expect(summaryPhrases(hostTimed.trace, hostTimed.analysis)[0]).toBe(
      '2.00 ms elapsed (host-timed)',
    );
  });
});

describe('the floor', () => {
  const TWO_CHAINS = {
    a: { type: 'write', writes: 'x' },
    b: { reads: 'x', global: [1 << 20] },
    c: { type: 'write', writes: 'y', after: 'b' },
    d: { reads: 'y', global: [1 << 20] },
  };
  const on = (device) => ({ devices: [{ id: 0, name: 'd', timing: 'device', ...device }] });

  test('is the longest chain of data, whatever the wait lists add', () => {
    expect(drawn('q0 |abbbccddd', TWO_CHAINS).analysis.floorNs).toBe(5 * MS);
  });

  test('is no less than the kernels that each fill the device', () => {
    const { analysis } = drawn('q0 |abbbccddd', TWO_CHAINS, on({ type: 'gpu', computeUnits: 8 }));
    expect(analysis).toMatchObject({
      floorNs: 6 * MS,
      floorCause: 'the kernels’ load on the device',
    });
  });

  test('is no less than the uploads to a GPU', () => {
    expect(drawn('q0 |aaaabccccd', TWO_CHAINS, on({ type: 'gpu' })).analysis.floorNs).toBe(8 * MS);
  });

  test('says when it rests on signatures', () => {
    const causeWith = (writes) =>
      drawn('q0 |aabb', { a: { writes }, b: { reads: 'x' } }).analysis.floorCause;
    expect(causeWith('x?')).toContain('if kernels write all that their signatures allow');
    expect(causeWith('x')).toBe('the longest chain of dependent commands');
  });

  test('spreads one-group kernels over the cores', () => {
    const one = { reads: '', global: [4], local: [4] };
    const details = { a: one, b: one, c: one, d: one };
    expect(
      drawn('q0 |aabbccdd', details, on({ type: 'cpu', computeUnits: 2 })).analysis.floorNs,
    ).toBe(4 * MS);
  });

  test('follows wait lists where accesses are unknown, and adds up over repeats', () => {
    expect(drawn('q0 |aabbbccd', DIAMOND).analysis.floorNs).toBe(6 * MS);
    const untimed = { hostCalls: [{ kind: 'untimed', start: 3, end: 4 }] };
    expect(drawn('q0 |aab  ccc', { c: { queued: 5 } }, untimed).analysis.floorNs).toBe(5 * MS);
  });
});

describe('statistics by name', () => {
  test('are kept apart by type, largest total first', () => {
    const kernels = [40, 10, 30, 20].map((ns) => ({
      name: 'k',
      start: 0,
      end: ns,
      work: { operations: 50, bytes: 25 },
    }));
    const { statistics } = analyse(
      makeTrace({
        commands: [
          { name: 'k', type: 'write', bytes: 80, start: 0, end: 8 },
          ...kernels,
          { name: 'k' },
        ],
      }),
    );
    expect(statistics).toMatchObject([
      {
        type: 'kernel',
        count: 4,
        totalNs: 100,
        minNs: 10,
        medianNs: 25,
        p95Ns: 38.5,
        maxNs: 40,
        longest: 1,
        operationsPerSecond: 2e9,
        bytesPerSecond: 1e9,
      },
      { type: 'write', count: 1, bytes: 80, operationsPerSecond: null, bytesPerSecond: 1e10 },
    ]);
  });

  test('call a transfer that took no time, or a map that moved nothing, zero-copy', () => {
    const commands = [
      { type: 'map', bytes: 256 << 20, start: 0, end: 30_000 },
      { type: 'write', bytes: 4096, start: 30_000, end: 30_000 },
    ];
    const rates = analyse(makeTrace({ commands })).statistics.map((entry) => entry.bytesPerSecond);
    expect(rates).toEqual(['zero-copy', 'zero-copy']);
  });
});

test.each([
  ['is empty', []],
  ['has only unfinished commands', [{ status: 'unfinished', queued: 5 }]],
])('figures are null where a trace %s', (_, commands) => {
  const analysis = analyse(makeTrace({ commands }));
  expect(analysis).toMatchObject({
    elapsedNs: null,
    overlapNs: null,
    idleNs: null,
    floorNs: null,
    findings: [],
  });
  expect(analysis.criticalPath.rows).toHaveLength(0);
});

test('any trace agrees with a count of every nanosecond, and its path adds up', () => {
  fc.assert(
    fc.property(arbitraryTrace, (file) => {
      const trace = makeTrace(file);
      const analysis = analyse(trace);
      const timed = file.commands.filter(({ start }) => start !== undefined);
      fc.pre(timed.length > 0);
      const elapsedNs = Math.max(...timed.map(({ end }) => end));
      const running = Array.from(
        { length: elapsedNs },
        (_, ns) => timed.filter(({ reads, start, end }) => reads && start <= ns && ns < end).length,
      );
      expect(analysis).toMatchObject({
        elapsedNs,
        overlapNs: running.filter((count) => count > 1).length,
        idleNs: running.filter((count) => count === 0).length,
      });
      const parts = analysis.criticalPath.parts.map(({ ns }) => ns);
      expect(parts.reduce((sum, ns) => sum + ns, 0)).toBe(elapsedNs);
      expect(Math.min(...parts)).toBeGreaterThan(0);
      expect(analysis.floorNs).toBeLessThanOrEqual(elapsedNs);
      for (let row = 0; row < trace.commands.count; row++)
        expect(explainStart(trace, analysis, row).sentence).not.toMatch(/NaN|undefined|–| {2}/);
    }),
    { numRuns: 1000, seed: 1 },
  );
});
