import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';
import { arbitraryTrace } from '../testing/arbitrary-trace.ts';
import { drawn } from '../testing/drawing.ts';

function hazardsOf(...args: Parameters<typeof drawn>): string[] {
  const { analysis, spell } = drawn(...args);
  return analysis.hazards.map(
    ({ rows, kind, possible }) => `${spell(rows)} ${kind}${possible ? '?' : ''}`,
  );
}

test('write, kernel and read on an out-of-order queue with no wait lists', () => {
  const run = drawn('o0 |aabbcc', {
    a: { type: 'write', writes: 'x' },
    b: { reads: 'x', writes: 'y' },
    c: { type: 'read', reads: 'y' },
  });
  expect(run.analysis.hazards).toEqual([
    { rows: [0, 1], buffer: 0, kind: 'read-after-write', possible: false },
    { rows: [1, 2], buffer: 1, kind: 'read-after-write', possible: false },
  ]);
  expect(run.analysis.findings[0]).toMatchObject({
    severity: 'problem',
    evidence: 'a #0 writes x and b #1 reads it, with nothing ordering them.',
    rows: [0, 1],
  });
});

test.each([
  [{ reads: 'x' }, { reads: 'x' }, []],
  [{ writes: 'x0-50' }, { writes: 'x50-100' }, []],
  [{ writes: 'x0-51' }, { writes: 'x50-100' }, ['ab write-after-write']],
  [{ reads: 'x' }, { writes: 'x10-20' }, ['ab write-after-read']],
  [{ writes: 'x y' }, { reads: 'x y', writes: 'x' }, ['ab read-after-write']],
  [{ reads: 'x?', writes: 'x?' }, { reads: 'x?' }, ['ab read-after-write?']],
  [{ writes: 'x' }, { reads: 'x?', writes: 'x?' }, ['ab read-after-write']],
  [{ writes: 'x0-50' }, { reads: 'x?' }, ['ab read-after-write?']],
  [{ writes: 'x? y' }, { reads: 'x y' }, ['ab read-after-write']],
  [{ writes: 'x', status: 'failed' }, { reads: 'x' }, []],
])('%j beside %j', (a, b, expected) => {
  expect(hazardsOf('o0 |aabb', { a, b })).toEqual(expected);
});

describe('what orders a write and a later read', () => {
  const a = { writes: 'x' };
  const d = { reads: 'x', queued: 5 };
  const RACE = ['ad read-after-write'];
  const TWO_QUEUES = 'q0 |aab\nq1 |     cd';
  const withCalls = (...hostCalls) => hazardsOf(TWO_QUEUES, { a, d }, { hostCalls });

  test('a wait list, through two in-order queues', () => {
    expect(hazardsOf(TWO_QUEUES, { a, c: { after: 'b' }, d })).toEqual([]);
  });

  test('a barrier, but a marker only if it is waited for', () => {
    const between = (b, after = '') => hazardsOf('o0 |aabd', { a, b, d: { reads: 'x', after } });
    expect(between({ type: 'barrier' })).toEqual([]);
    expect(between({ type: 'marker' })).toEqual(RACE);
    expect(between({ type: 'marker' }, 'b')).toEqual([]);
  });

  test('not a barrier whose wait list leaves the write out', () => {
    expect(
      hazardsOf('o0 |aabcd', { a, c: { type: 'barrier', after: 'b' }, d: { reads: 'x' } }),
    ).toEqual(RACE);
  });

  test('a wait of any host thread that returned before the enqueue', () => {
    expect(withCalls({ kind: 'finish', queue: 0, thread: 1, start: 1, end: 4 })).toEqual([]);
    expect(withCalls({ kind: 'wait', after: 'b', start: 1, end: 4 })).toEqual([]);
    expect(withCalls({ kind: 'blocking-enqueue', command: 'b', start: 0, end: 4 })).toEqual([]);
    expect(withCalls({ kind: 'finish', queue: 0, thread: 1, start: 1, end: 6 })).toEqual(RACE);
    expect(withCalls({ kind: 'flush', queue: 0, start: 1, end: 4 })).toEqual(RACE);
  });

  test('a user event that the host set after its wait', () => {
    const gated = (end) =>
      hazardsOf(
        'q0 |aa\nuser |cccc\nq1 |    d',
        { a, d: { reads: 'x', after: 'c' } },
        { hostCalls: [{ kind: 'wait', after: 'a', start: 1, end }] },
      );
    expect(gated(3)).toEqual([]);
    expect(gated(5)).toEqual(RACE);
  });

  test('the pause between repeats', () => {
    expect(withCalls({ kind: 'untimed', start: 3, end: 4 })).toEqual([]);
  });

  test('perhaps the host, where the trace has no host calls', () => {
    expect(withCalls()).toEqual(['ad read-after-write?']);
  });
});

describe('findings', () => {
  const both = (buffers, more) => ({ reads: buffers, writes: buffers, ...more });

  test('a buffer gets one, whatever the names of its commands', () => {
    const details = { a: both('x?'), b: both('x?'), c: both('x?'), d: both('y'), e: both('y') };
    expect(drawn('o0 |abcde', details).analysis.findings.slice(0, 2)).toMatchObject([
      { title: 'Hazard on y: read after write' },
      {
        title: 'Possible hazard on x: read after write',
        evidence: expect.stringMatching(/^a #0 may write x and b #1 may read it.* 2 more pairs/),
      },
    ]);
  });

  test('qualifiers that could not be read make one note, which does not advise const', () => {
    const [x, y] = ['x?', 'y?'].map((buffer) => both(buffer, { qualifiersUnknown: true }));
    const found = drawn('o0 |aa\no0 |bb\no0 |cc\no0 |dd', { a: x, b: x, c: y, d: y }).analysis
      .findings;
    expect(found).toMatchObject([
      { severity: 'note', title: 'Possible hazard on 2 buffers: qualifiers could not be read' },
    ]);
    expect(found[0].nextStep).not.toContain('const');
  });

  test('a thousand doubtful pairs do not hide a real race', () => {
    const access = (buffer, assumed) => ({ writes: [{ buffer, offset: 0, bytes: 4, assumed }] });
    const commands = [...Array(2500).fill(access(0, true)), access(1), access(1)];
    const { findings } = analyse(
      makeTrace({
        queues: [{ outOfOrder: true }],
        commands: commands.map((command) => ({ ...command, queued: 1, start: 2, end: 3 })),
      }),
    );
    expect(findings[0]).toMatchObject({ code: 'hazard', rows: [2500, 2501] });
  });

  test('a wait that may be missing leaves a doubt, unless the two ran at once', () => {
    const details = { a: { writes: 'x' }, b: { reads: 'x' } };
    const header = { warnings: [{ code: 'foreign-event', message: '' }] };
    expect(hazardsOf('o0 |aabb', details, header)).toEqual(['ab read-after-write?']);
    expect(hazardsOf('o0 |aa\no0 | bb', details, header)).toEqual(['ab read-after-write']);
  });

  test('host memory is named as that', () => {
    const details = {
      a: { type: 'read', name: 'y', writes: 'x' },
      b: { type: 'write', reads: 'x' },
    };
    const buffers = [
      { id: 0, name: 'host memory', host: true },
      { id: 1, name: 'y' },
    ];
    expect(drawn('q0 |a\nq1 |b', details, { buffers }).finding('hazard').evidence).toBe(
      'download #0 writes host memory and b #1 reads the same memory, with nothing ordering them.',
    );
  });
});

describe('between a map and its unmap', () => {
  const mapping = (mapAccess, range = 'x0-50') =>
    Object.fromEntries(
      Object.entries({ a: 'map', c: 'unmap' }).map(([letter, type]) => [
        letter,
        { type, mapAccess, reads: range },
      ]),
    );

  test.each([
    ['read', { writes: 'x' }, ['ab write-while-mapped']],
    ['read', { reads: 'x?', writes: 'x?' }, ['ab write-while-mapped?']],
    ['read', { reads: 'x' }, []],
    ['read', { writes: 'x50-100 y' }, []],
    ['read', { writes: 'x', status: 'failed' }, []],
    ['write', { reads: 'x' }, ['ab read-while-mapped']],
    ['write', { reads: 'x?' }, ['ab read-while-mapped?']],
    ['write', { type: 'map', mapAccess: 'read', reads: 'x' }, []],
  ])('mapped to %s, beside %j', (mapAccess, b, expected) => {
    expect(hazardsOf('q0 |abc', { ...mapping(mapAccess), b })).toEqual(expected);
  });

  test('not after the unmap, but for ever without one', () => {
    const { a, c } = mapping('read');
    const d = { writes: 'x' };
    expect(hazardsOf('q0 |abcd', { a, c, d })).toEqual([]);
    expect(drawn('q0 |ad', { a, d }).finding('hazard').evidence).toBe(
      'a #0 maps x and d #1 writes it before it is unmapped, which OpenCL leaves undefined.',
    );
  });

  test('a pair that is also unordered counts once', () => {
    const { a } = mapping('read');
    expect(drawn('q0 |aa\nq1 | bb', { a, b: { writes: 'x' } }).analysis.hazardCount).toBe(1);
  });

  test.each([
    [{ name: 'host memory', host: true }, 'write'],
    [{ name: 'SVM 0' }, undefined],
  ])('%j is free to use', (buffer, mapAccess) => {
    const details = { ...mapping(mapAccess), b: { writes: 'x' } };
    expect(hazardsOf('q0 |abc', details, { buffers: [{ id: 0, ...buffer }] })).toEqual([]);
  });
});

test('says what was not checked', () => {
  const warningsOf = (...args) =>
    drawn('o0 |ab', ...args).analysis.warnings.map(({ message }) => message);
  const both = { a: { writes: 'x' }, b: { reads: 'x' } };
  expect(warningsOf(both)).toEqual([]);
  expect(warningsOf()).toEqual([
    'Hazards were not checked: this trace does not tell what its commands read and write.',
  ]);
  expect(warningsOf({ a: both.a })).toEqual([
    'Hazards were not checked for 1 command with unknown reads and writes.',
  ]);
  const imported = { meta: { dependenciesUnknown: true } };
  expect(warningsOf(both, imported)[0]).toContain('does not tell wait lists');
  expect(hazardsOf('o0 |ab', both, imported)).toEqual([]);
});

/** For each command, all that OpenCL's rules put before it, found the slow and plain way. */
function predecessors({ commands, hostCalls, queues }): Set<number>[] {
  const before = commands.map(() => new Set<number>());
  const closeOver = (sets, id, earlier) =>
    [earlier, ...sets[earlier]].forEach((one) => sets[id].add(one));
  for (const { id, queue, type, waitsFor } of commands) {
    const waitsForAll = ['marker', 'barrier'].includes(type) && waitsFor.length === 0;
    for (const other of commands.slice(0, id)) {
      const inTurn =
        queue !== null &&
        other.queue === queue &&
        (!queues[queue].outOfOrder || waitsForAll || other.type === 'barrier');
      if (inTurn || waitsFor.includes(other.id)) closeOver(before, id, other.id);
    }
  }
  const awaitedBy = (call) =>
    ({
      'blocking-enqueue': () => [call.command],
      wait: () => call.waitsFor,
      finish: () =>
        commands
          .filter(({ queue, queued }) => queue === call.queue && queued <= call.start)
          .map(({ id }) => id),
    })[call.kind]?.() ?? [];
  return commands.map(({ id, queued }) => {
    const gates = [...before[id]]
      .map((other) => commands[other])
      .filter(({ type }) => type === 'user');
    const releasedAt = Math.max(queued, ...gates.map(({ end }) => end ?? 0));
    const seen = hostCalls.filter(({ end }) => end <= releasedAt).flatMap(awaitedBy);
    return new Set([...before[id], ...seen.flatMap((other) => [other, ...before[other]])]);
  });
}

function conflictingPairs({ commands }): [number, number][] {
  const meet = (a, b) =>
    a.buffer === b.buffer &&
    Math.max(a.offset, b.offset) < Math.min(a.offset + a.bytes, b.offset + b.bytes);
  const disturbs = ({ writes: changed = [] }, { reads = [], writes = [] }) =>
    changed.some((a) => [...reads, ...writes].some((b) => meet(a, b)));
  return commands.flatMap((later) =>
    commands
      .slice(0, later.id)
      .filter((earlier) => disturbs(earlier, later) || disturbs(later, earlier))
      .map(({ id }) => [id, later.id]),
  );
}

test('a race behind another is listed too, unless there are too many', () => {
  const [a, b, c] = [{ writes: 'x' }, { writes: 'x' }, { reads: 'x', after: 'b' }];
  expect(hazardsOf('o0 |aabbcc', { a, b, c })).toEqual([
    'ab write-after-write',
    'ac read-after-write',
  ]);
  const writes = [{ buffer: 0, offset: 0, bytes: 4 }];
  const countAmong = (length: number) =>
    analyse(
      makeTrace({
        queues: [{ id: 0, device: 0, outOfOrder: true }],
        commands: Array.from({ length }, () => ({ queued: 1, start: 2, end: 3, writes })),
      }),
    ).hazardCount;
  expect([45, 46, 3000].map(countAmong)).toEqual([990, 45, 2999]);
});

test('any trace has exactly the hazards that brute force finds', () => {
  let racy = 0;
  fc.assert(
    fc.property(arbitraryTrace, (file) => {
      const before = predecessors(file);
      const unordered = conflictingPairs(file).filter(
        ([earlier, later]) => !before[later].has(earlier),
      );
      const expected = [...new Set(unordered.map(String))].sort();
      const { hazards, hazardCount } = analyse(makeTrace(file));
      expect(hazards.map(({ rows }) => String(rows)).sort()).toEqual(expected);
      expect(hazardCount).toBe(expected.length);
      racy += Math.sign(hazardCount);
    }),
    { numRuns: 3000, seed: 2 },
  );
  expect(racy).toBeGreaterThan(500);
  expect(racy).toBeLessThan(2500);
});
