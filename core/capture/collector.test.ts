import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { analyse } from '../analysis/analyse.ts';
import { summaryPhrases } from '../analysis/summary.ts';
import { TRACE_LIMITS } from '../trace/limits.ts';
import { TraceCollector } from './collector.ts';
import { COMMAND_STATUSES, NONE } from '../trace/model.ts';
import { assemble, captureOf } from './testing/make-capture.ts';

const MS = 1e6;
const EPOCH = 1798176144678665408n;

/** A command enqueued at host time `at`, on a device whose clock reads EPOCH at host time 0. */
function honest(at, duration, rest = {}) {
  const stamps = [at + 100, at + 200, at + 1000, at + 1000 + duration].map(
    (time) => EPOCH + BigInt(time),
  );
  return { at, stamps, seenAt: at + 2000 + duration, ...rest };
}

const codes = (trace) => trace.warnings.map(({ code }) => code);
const durations = ({ commands }) =>
  Array.from(commands.end, (end, row) => end - commands.start[row]);

describe('stamps that contradict each other', () => {
  test('a late SUBMIT is dropped, and the duration stays exact above 2^53', () => {
    const trace = assemble([
      {
        at: 0,
        seenAt: 2 * MS,
        stamps: [9230171918039386n, 9230171919039386n, 9230171918702511n, 9230171918713761n],
      },
    ]);
    expect(durations(trace)).toEqual([11_250]);
    expect(trace.commands.start[0] - trace.commands.queued[0]).toBe(663_125);
    expect(trace.commands.submit[0]).toBeNaN();
    expect(codes(trace)).toEqual(['submit-out-of-order']);
  });

  test('bad stamps become missing times, and leave their neighbours alone', () => {
    const reversed = honest(10_000, -500);
    const zeroQueued = honest(30_000, 700);
    zeroQueued.stamps[0] = 0n;
    const trace = assemble([
      honest(0, 5000),
      reversed,
      honest(20_000, 0, { stamps: [0n, 0n, 0n, 0n] }),
      zeroQueued,
      honest(40_000, 900),
    ]);
    expect(durations(trace)).toEqual([5000, NaN, NaN, 700, 900]);
    expect([...trace.commands.queued]).toEqual([0, NaN, NaN, NaN, 40_000]);
    expect(codes(trace).sort()).toEqual(['end-before-start', 'zero-queued', 'zero-stamps']);
    expect(trace.devices[0].timing).toBe('device');
  });

  test.each([-3600e9, 3600e9])('one command stamped %d ns away does not move the rest', (shift) => {
    const commands = Array.from({ length: 20 }, (_, i) => honest(i * 10_000, 5000));
    commands[7].stamps = commands[7].stamps.map((stamp) => stamp + BigInt(shift));
    const trace = assemble(commands);
    expect(trace.commands.start[7]).toBeNaN();
    expect(trace.commands.queued[19]).toBe(190_000);
    expect(codes(trace)).toEqual(['impossible-stamps']);
  });
});

describe('false clocks', () => {
  test('stamps of 0, 1, 2, 3 give way to the host’s clock', () => {
    const stamps = [0n, 1n, 2n, 3n];
    const trace = assemble([
      { at: 0, seenAt: 4 * MS, stamps },
      { at: MS, seenAt: 9 * MS, stamps },
    ]);
    expect(trace.devices[0].timing).toBe('host');
    expect(durations(trace)).toEqual([4 * MS, 5 * MS]);
    expect(codes(trace)).toEqual(['false-timestamps']);
  });

  test.each([
    [1, 'device', 200 * MS],
    [42, 'host', 200 * MS + 4000],
  ])('a 200 ms kernel reported %d times too short has %s timing', (factor, timing, duration) => {
    const kernel = honest(0, Math.round((200 * MS) / factor), { seenAt: 200 * MS + 5000 });
    const trace = assemble([kernel], { finishes: [[500, 200 * MS + 4000]] });
    expect(trace.devices[0].timing).toBe(timing);
    expect(durations(trace)).toEqual([duration]);
  });

  test('a clock that runs 42 times too slow is caught from the enqueues alone', () => {
    const trace = assemble(
      Array.from({ length: 10 }, (_, i) =>
        honest(i * MS, 5000, { at: i * 42 * MS, seenAt: i * 42 * MS + MS }),
      ),
    );
    expect(trace.devices[0].timing).toBe('host');
  });

  test('one late wake-up among many waits is not blamed on the device', () => {
    const commands = Array.from({ length: 5 }, (_, i) => honest(i * 400 * MS, 5000));
    const finishes = commands.map(({ at }, i) => [at + 500, at + (i === 2 ? 300 * MS : 8000)]);
    expect(assemble(commands, { finishes }).devices[0].timing).toBe('device');
  });
});

test.each([100e-6, -100e-6])('a minute’s drift of %d keeps cause before effect', (drift) => {
  const commands = Array.from({ length: 6000 }, (_, i) => {
    const at = Math.floor(i / 2) * 20 * MS + (i % 2) * 1000;
    const start = at - (i % 2) * 1000 + 2000 + (i % 2) * MS;
    const times = [at + 100 + ((i * 7919) % 300), at + 450, start, start + MS];
    return {
      at,
      seenAt: start + MS + 3000,
      stamps: times.map((time) => EPOCH + BigInt(Math.round(time * (1 + drift)))),
    };
  });
  const trace = assemble(commands);
  const { start, end } = trace.commands;
  commands.forEach(({ at, seenAt }, row) => {
    expect(start[row]).toBeGreaterThanOrEqual(Math.max(at, end[row - 1] ?? 0));
    expect(end[row]).toBeLessThanOrEqual(seenAt);
  });
  expect(codes(trace)).toEqual(['clock-drift']);
});

test('a QUEUED stamped once a user event was set, as on NVIDIA, gives way to the call', () => {
  const trace = assemble([
    honest(0, 500),
    { type: 'user', queue: NONE, at: 5000, seenAt: 50 * MS },
    { ...honest(50 * MS, 700, { waitsFor: [1] }), at: 6000 },
  ]);
  expect(trace.commands.queued[2]).toBe(6000);
  expect(durations(trace)[2]).toBe(700);
  expect(codes(trace)).toEqual(['late-queued']);
});

test('one late QUEUED does not hide a drift', () => {
  const commands = Array.from({ length: 600 }, (_, i) => {
    const { stamps, ...command } = honest(i * 100 * MS, MS);
    return { ...command, stamps: stamps.map((stamp) => stamp + BigInt(i * 10_000)) };
  });
  commands[300].at -= 50 * MS;
  expect(codes(assemble(commands)).sort()).toEqual(['clock-drift', 'late-queued']);
});

test('whatever waits on a failed user event has failed, though the driver stamps it', () => {
  const trace = assemble([
    honest(0, 500),
    { type: 'user', queue: NONE, at: 5000, seenAt: 9000, status: -1 },
    honest(6000, 500, { waitsFor: [1] }),
    { at: 7000, waitsFor: [2] },
    { at: 8000 },
  ]);
  expect(Array.from(trace.commands.status, (code) => COMMAND_STATUSES[code])).toEqual([
    'complete',
    'failed',
    'failed',
    'failed',
    'unfinished',
  ]);
  expect(durations(trace)).toEqual([500, NaN, NaN, NaN, NaN]);
  expect(codes(trace)).toEqual(['failed', 'unfinished']);
});

test('a new capture replaces the one before it, and a snapshot changes nothing', () => {
  const collector = new TraceCollector();
  const commands = [honest(0, 300), honest(5000, 400)];
  for (const event of [...captureOf([honest(0, 9000)]), ...captureOf(commands)]) {
    collector.add(event);
    collector.snapshot();
  }
  expect(collector.finish()).toEqual(assemble(commands));
  expect(durations(collector.finish())).toEqual([300, 400]);
});

test('a capture that meets a limit keeps its beginning, says so, and takes no more', () => {
  const limit = vi.spyOn(TRACE_LIMITS, 'commands', 'get').mockReturnValue(3);
  onTestFinished(() => limit.mockRestore());
  const events = captureOf([honest(0, 500), honest(10_000, 500)]);
  const collector = new TraceCollector();
  for (const event of [...events, events[1], events[1]]) collector.add(event);
  const trace = collector.finish();
  expect(durations(trace)).toEqual([500, 500]);
  expect(codes(trace)).toEqual(['recording-stopped']);
});

test('a run that hangs is given the time that it ran, and one that ended is not', () => {
  const endedAfter7s = (commands) => {
    const collector = new TraceCollector();
    for (const event of captureOf(commands)) collector.add(event);
    collector.add({ kind: 'describe', hostEnd: 1000n + 7_000_000_000n });
    return collector.finish();
  };
  const hung = endedAfter7s([honest(0, 7 * MS), { at: 8 * MS }]);
  expect(hung.meta.cutShortAtNs).toBe(7e9);
  expect(summaryPhrases(hung, analyse(hung)).slice(0, 2)).toEqual([
    'cut short after 7.00 s',
    'what finished took 7.00 ms',
  ]);
  expect(endedAfter7s([honest(0, 7 * MS)]).meta.cutShortAtNs).toBeUndefined();
});
