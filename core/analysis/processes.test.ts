import { describe, expect, test } from 'vitest';
import { drawn, MS } from './testing/drawing.ts';

const DRAWING = 'q0 |aaaaaaaa\nq1 |b        c';
const DETAILS = { c: { queued: 9 } };
const hostCalls = [
  { kind: 'enqueue', thread: 0, command: 'a', start: 0, end: 0.1 },
  { kind: 'enqueue', thread: 1, command: 'b', start: 0, end: 0.1 },
  { kind: 'finish', thread: 0, queue: 0, start: 0.2, end: 8 },
  { kind: 'finish', thread: 1, queue: 1, start: 0.2, end: 1 },
  { kind: 'enqueue', thread: 1, command: 'c', start: 9, end: 9.1 },
];

/** Queue and thread 0 belong to the first owner, and 1 to the second. */
const ownedBy = (...owners: number[]) => ({
  processes: [...new Set(owners)].map((id) => ({ id, name: 'app', pid: 70 + id })),
  queues: owners.map((process) => ({ process })),
  threads: owners.map((process, id) => ({ id, name: 'main', process })),
});
const pathOf = ({ spell, analysis }) => spell(analysis.criticalPath.rows);

describe.each([
  ['that the trace names', ownedBy(0, 1), 'app 71'],
  ['known only by their threads', {}, 'thread 1'],
])('two processes %s', (_, header, label) => {
  const run = drawn(DRAWING, DETAILS, { hostCalls, ...header });

  test('share no critical path', () => {
    expect(pathOf(run)).toBe('bc');
    expect(run.analysis.criticalPath).toMatchObject({
      process: label,
      parts: [{ ns: 2 * MS }, { label: 'Waiting for the host', ns: 8 * MS }],
    });
  });

  test('do not fill each other’s gaps', () => {
    expect(run.analysis.findings).toMatchObject([
      {
        title: `The device waits for the host, in ${label}`,
        evidence: expect.stringContaining('8.00 ms (80% of its time)'),
      },
    ]);
  });
});

test('threads of one process wait for each other only if they share something', () => {
  const header = { hostCalls, ...ownedBy(0, 0) };
  const apart = drawn(DRAWING, DETAILS, header);
  expect(pathOf(apart)).toBe('bc');
  expect(apart.analysis).toMatchObject({ processes: [], findings: [] });
  const sharing = { a: { writes: 'x' }, c: { queued: 9, reads: 'x' } };
  expect(pathOf(drawn(DRAWING, sharing, header))).toBe('ac');
  expect(pathOf(drawn(DRAWING, sharing, { hostCalls }))).toBe('ac');
});

test('processes neither race nor hold each other’s queues up, even with like buffer ids', () => {
  const details = { a: { writes: 'x' }, b: { writes: 'x' } };
  expect(drawn('q0 |aa\nq1 |  bb', details, ownedBy(0, 1)).analysis).toMatchObject({
    hazardCount: 0,
    floorNs: 2 * MS,
  });
  expect(drawn('q0 |aa\nq1 |  bb', {}, ownedBy(0, 1)).analysis.findings).toEqual([]);
  expect(drawn('q0 |aa\nq1 |  bb', {}, ownedBy(0, 0)).finding('queues-serial')).toBeDefined();
});

test('a process that begins late did not wait for its host', () => {
  const { analysis } = drawn('q0 |aa\nq1 |     b', { b: { queued: 5 } }, ownedBy(0, 1));
  expect(analysis.criticalPath.parts.at(-1)).toEqual({
    label: 'Before this process’s first command',
    ns: 5 * MS,
  });
  expect(analysis.findings).toEqual([]);
});

test('a wait still orders its process where another’s later commands come first in the trace', () => {
  const { analysis } = drawn(
    'q0 |        a\nq1 |b\nq2 |   c',
    { a: { queued: 8 }, b: { writes: 'x' }, c: { queued: 3, reads: 'x' } },
    {
      ...ownedBy(0, 1, 1),
      hostCalls: [{ kind: 'finish', thread: 1, queue: 1, start: 0.5, end: 2 }],
    },
  );
  expect(analysis.hazards).toEqual([]);
});

test('what shows in every rank is one finding', () => {
  const late = { queued: 5 };
  const { analysis } = drawn(
    'q0 |a    d\nq1 |bb   e\nq2 |cc   f',
    { d: late, e: late, f: late },
    ownedBy(0, 1, 2),
  );
  expect(analysis.findings).toMatchObject([
    {
      title: expect.stringContaining('app 70'),
      evidence: expect.stringContaining('2 more processes'),
    },
  ]);
});
