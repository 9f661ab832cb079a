import { expect, test } from 'vitest';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';
import { drawn } from '../testing/drawing.ts';

test('out-of-order accepted but serial, only where something could have overlapped', () => {
  const run = drawn('o0 |aabbbcc', { c: { after: 'b' } });
  expect(run.finding('out-of-order-serial')).toMatchObject({
    evidence: expect.stringContaining('1 command lay ready while another ran, for 2.00 ms'),
    rows: [1],
  });
  expect(drawn('o0 |aabbb', { b: { after: 'a' } }).analysis.findings).toEqual([]);
  expect(drawn('o0 |aa\no0 | bbb').analysis.findings).toEqual([]);
  expect(drawn('q0 |aabbb').analysis.findings).toEqual([]);
});

test('out-of-order refused', () => {
  const run = drawn('q0 |aabb', {}, { queues: [{ outOfOrderAsked: true }] });
  expect(run.analysis.findings).toMatchObject([{ code: 'out-of-order-refused', rows: [0] }]);
});

test('transfers dominate', () => {
  const details = { a: { type: 'write', bytes: 1024 }, c: { type: 'read', bytes: 1024 } };
  expect(drawn('q0 |aaabbccccc', details).finding('transfers-dominate')).toMatchObject({
    evidence: 'Transfers of 2 KiB ran for 8.00 ms (80% of the run), and kernels for 2.00 ms.',
    rows: [2, 0],
  });
  expect(drawn('q0 |aabbbbbcc', details).analysis.findings).toEqual([]);
});

test('transfers that are pinned and overlapped are not told to be', () => {
  const advice = (drawing) =>
    drawn(drawing, { a: { type: 'write', hostMemory: 'pinned' } }).finding('transfers-dominate')
      .nextStep;
  expect(advice('q0 |aaaaaabb')).toContain('Overlap transfers');
  expect(advice('q0 |aaaaaa\nq1 |  bb')).toContain('fewer bytes');
});

test('a non-blocking write from pageable memory blocks the host', () => {
  const found = (hostMemory, kind, end) =>
    drawn(
      'q0 |aaaabbbbbb',
      { a: { type: 'write', hostMemory } },
      { hostCalls: [{ kind, command: 'a', start: 0, end }] },
    ).finding('pageable-blocks-host');
  expect(found('pageable', 'enqueue', 4)).toMatchObject({
    evidence: expect.stringContaining('4.00 ms (40% of the run)'),
    rows: [0],
  });
  expect(found('pageable', 'enqueue', 0.01)).toBeUndefined();
  expect(found('pageable', 'blocking-enqueue', 4)).toBeUndefined();
  expect(found('pinned', 'enqueue', 4)).toBeUndefined();
});

test('launches too small', () => {
  const findingsOf = (ns: number) => {
    const commands = Array.from({ length: 100 }, (_, i) => ({
      queued: 0,
      start: i * (ns + 8000),
      end: i * (ns + 8000) + ns,
    }));
    return analyse(makeTrace({ commands })).findings;
  };
  expect(findingsOf(2000)).toMatchObject([
    {
      code: 'small-launches',
      evidence:
        '100 kernels ran for 2.00 µs on average, and the device idled for 8.00 µs before each (80% of the run).',
    },
  ]);
  expect(findingsOf(500_000)).toEqual([]);
});

test('host-bound gaps, and the builds in them', () => {
  const details = { b: { queued: 3 }, c: { queued: 9 } };
  const hostCalls = [{ kind: 'build', start: 5, end: 9 }];
  expect(drawn('q0 |aa bb    c', details, { hostCalls }).finding('host-bound')).toMatchObject({
    evidence:
      'Every queue was empty for 5.00 ms (50% of the run), in 2 gaps. The longest, 4.00 ms, came before c #2. Building programs took 4.00 ms of that time.',
    rows: [2, 1],
  });
  expect(drawn('q0 |aa bb    c').analysis.findings).toEqual([]);
});

test('first-launch compilation, before START or after it', () => {
  const same = { name: 'k' };
  const details = { a: same, b: same, c: same };
  const found = (drawing: string) => drawn(drawing, details).finding('first-launch-compilation');
  expect(found('q0 |            abc')).toMatchObject({
    evidence: expect.stringContaining('k #0, lost 12.0 ms'),
    rows: [0],
  });
  expect(found('q0 |aaaaaaaaaaaaabc')).toMatchObject({ rows: [0] });
  expect(found('q0 |abbbbbbbbbbbbbc')).toBeUndefined();
});

test('problems come before advice', () => {
  const { analysis } = drawn('o0 |aabb', { c: { status: 'failed' } });
  expect(analysis.findings.map(({ code }) => code)).toEqual([
    'failed-commands',
    'out-of-order-serial',
  ]);
});
