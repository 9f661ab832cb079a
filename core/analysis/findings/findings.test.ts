import { expect, test } from 'vitest';
import fc from 'fast-check';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';
import { formatGain } from '../replay/gains.ts';
import { describeUnchecked, summaryPhrases } from '../summary.ts';
import { drawn, MS } from '../testing/drawing.ts';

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
    evidence: 'Transfers ran for 8.00 ms (80% of the run), and kernels for 2.00 ms.',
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
  expect(found(undefined, 'enqueue', 4)).toBeUndefined();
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
        '100 kernels typically ran for 2.00 µs, and took 8.00 µs to launch. That left the device idle for 792 µs (80% of the run).',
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

test('a host that is slow to come back from its wait is not sent to look at its own code', () => {
  const hostCalls = [{ kind: 'finish', queue: 0, start: 0.5, end: 4 }];
  const run = drawn('q0 |a    b', { b: { queued: 5 } }, { hostCalls });
  expect(run.finding('host-bound')).toMatchObject({
    evidence: expect.stringContaining('For 3.00 ms of it the host had not yet come back'),
    nextStep: expect.stringContaining('Enqueue the next commands before waiting'),
  });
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

test('a first launch is blamed only beside later ones that fared better', () => {
  const k = { name: 'k' };
  const found = (drawing, details, header) =>
    drawn(drawing, details, header).finding('first-launch-compilation');
  const stall = ' '.repeat(12);
  expect(found(`q0 |${stall}a`, { a: k })).toBeUndefined();
  expect(found(`q0 |${stall}a${stall}b`, { a: k, b: { ...k, queued: 13 } })).toBeUndefined();
  const [large, small] = [1 << 20, 64].map((size) => ({ ...k, global: [size] }));
  expect(found('q0 |aaaaaaaaaaaaabc', { a: large, b: small, c: small })).toBeUndefined();
  const crowded = 'q0 |aaaaaaaaaaaaabc\nq1 |dddddddddddd';
  expect(found(crowded, { a: k, b: k, c: k })).toBeUndefined();
  const imported = { meta: { dependenciesUnknown: true } };
  expect(found(`q0 |${stall}ab`, { a: k, b: k }, imported)).toBeUndefined();
});

test('two findings never claim the same time', () => {
  const k = { name: 'k' };
  const hostCalls = [
    { kind: 'enqueue', command: 'b', start: 1, end: 15 },
    { kind: 'enqueue', command: 'c', start: 15, end: 15 },
  ];
  const details = { b: { ...k, queued: 15 }, c: { ...k, queued: 15 } };
  const compiled = drawn(`q0 |a${' '.repeat(14)}bc`, details, { hostCalls });
  expect(compiled.analysis.findings).toMatchObject([{ code: 'first-launch-compilation' }]);

  const upload = { a: { type: 'write', hostMemory: 'pageable' } };
  const blocking = [{ kind: 'enqueue', command: 'a', start: 0, end: 8 }];
  expect(drawn('q0 |aaaaaaaab', upload, { hostCalls: blocking }).analysis.findings).toMatchObject([
    { code: 'pageable-blocks-host' },
  ]);
});

test('whatever the gaps between small launches, the findings share them out', () => {
  const gap = fc.oneof(fc.nat(60_000), fc.nat(400_000));
  let shared = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(gap, gap), { minLength: 60, maxLength: 60 }), (gaps) => {
      let end = 0;
      const commands = gaps.map(([hostNs, driverNs]) => {
        const queued = end + hostNs;
        return { queued, start: queued + driverNs, end: (end = queued + driverNs + 2000) };
      });
      const { findings, idleNs, activeNs } = analyse(makeTrace({ commands }));
      const shares = findings.map(({ evidence }) => Number(/(\d+)% of/.exec(evidence)[1]));
      expect(shares.reduce((a, b) => a + b, 0)).toBeLessThanOrEqual((100 * idleNs) / activeNs + 1);
      if (shares.length === 2) shared++;
    }),
    { seed: 3 },
  );
  expect(shared).toBeGreaterThan(20);
});

test('one odd command makes no finding about the rest', () => {
  const commands = Array.from({ length: 100 }, (_, i) => {
    const start = i * 10_100 + (i >= 50 ? MS : 0);
    return { queued: 0, start, end: start + 10_000 };
  });
  expect(analyse(makeTrace({ commands })).findings).toEqual([]);

  const upload = { type: 'write', bytes: 64 };
  const uploads = drawn('q0 |aaaaaaaaaaaabbccddeefg', { a: upload, f: upload, g: upload });
  expect(uploads.analysis.findings).toEqual([]);

  expect(drawn('q0 |a    b', { b: { queued: 5 } }).finding('host-bound').nextStep).toBe(
    'One gap makes most of it, so see what the program does before it enqueues b #1.',
  );
});

const gpu = (more = {}) => ({
  devices: [{ id: 0, name: 'd', timing: 'device', type: 'gpu', computeUnits: 40, ...more }],
});

test('kernels on several queues that could have overlapped, and did not', () => {
  const found = (kernel, drawing = 'q0 |aa  cc\nq1 |  bb') =>
    drawn(drawing, { a: kernel, b: kernel, c: kernel }, gpu()).finding('queues-serial');
  expect(found({ global: [64], reads: 'x' })).toMatchObject({
    evidence: expect.stringContaining('2 commands lay ready while another ran, for 4.00 ms'),
  });
  expect(found({ global: [1 << 24] })).toBeUndefined();
  expect(found({ global: [64], writes: 'x' })).toBeUndefined();
  expect(found({ type: 'write' })).toBeUndefined();
  expect(found({ global: [64] }, 'q0 |aa  cc\nq1 | bbb')).toBeUndefined();
});

test('more queues than the driver has connections', () => {
  const found = (atOnce, { hardwareQueues = 8, platform = 'NVIDIA CUDA', items = 16 } = {}) => {
    const commands = Array.from({ length: 32 }, (_, queue) => {
      const start = 9000 * queue + MS * Math.floor(queue / atOnce);
      return { queue, global: [items], queued: queue, start, end: start + 0.95 * MS };
    });
    const trace = makeTrace({ commands, meta: { hardwareQueues }, ...gpu({ platform }) });
    return analyse(trace).findings.find(({ code }) => code === 'hardware-queue-limit');
  };
  expect(found(8)).toMatchObject({
    title: 'The driver runs only 8 queues at a time',
    nextStep: expect.stringContaining('CUDA_DEVICE_MAX_CONNECTIONS=32'),
  });
  expect(found(32)).toBeUndefined();
  expect(found(4)).toBeUndefined();
  expect(found(8, { hardwareQueues: 32 })).toBeUndefined();
  expect(found(8, { platform: 'Portable Computing Language' })).toBeUndefined();
  expect(found(8, { items: 12_800 })).toBeUndefined();
});

test.each([
  ['every wait between commands', {}, { meta: { dependenciesUnknown: true } }],
  ['every wait between commands', {}, { warnings: [{ code: 'foreign-event', message: '' }] }],
  ['whether queues run in order', {}, { queues: [{ outOfOrder: true, orderUnknown: true }] }],
  ['the device’s own times', {}, gpu({ timing: 'host' })],
  ['when commands were enqueued', { a: { queued: null }, b: { queued: null } }, {}],
  ['when every command ran', { c: {} }, {}],
])('a trace that does not tell %s says so in place of a finding', (fact, details, header) => {
  const { analysis } = drawn('o0 |aabb', details, header);
  expect(analysis.findings).toEqual([]);
  expect(describeUnchecked(analysis)).toContainEqual(
    expect.stringMatching(`does not tell ${fact}, .*serial out-of-order queues`),
  );
});

test('a part of a run is not passed off as the whole', () => {
  const header = { warnings: [{ code: 'cut-off', message: 'It is cut off.' }] };
  const details = { a: { type: 'write' }, b: { queued: 9 } };
  const { trace, analysis } = drawn('q0 |aaaaaa   b', details, header);
  expect(summaryPhrases(trace, analysis)[0]).toBe('10.0 ms elapsed (partial)');
  expect(analysis.findings).toMatchObject([
    { code: 'host-bound', evidence: expect.stringContaining('30% of the recorded part') },
  ]);
});

test('a program’s shares say whether they are of its commands or of its wall time', () => {
  const details = { a: { type: 'write', bytes: 1024 }, c: { type: 'read', bytes: 1024 } };
  const { analysis } = drawn('q0 |aaabbccccc', details, { meta: { programEndNs: 100 * MS } });
  expect(analysis.findings[0].evidence).toContain('8.00 ms (80% of the commands’ elapsed time)');
  expect(formatGain(analysis, 2 * MS)).toBe('2.00 ms (2% of the wall time)');
});

test('problems come before advice', () => {
  const { analysis } = drawn('o0 |aabb', { c: { status: 'failed' } });
  expect(analysis.findings.map(({ code }) => code)).toEqual([
    'failed-commands',
    'out-of-order-serial',
  ]);
});
