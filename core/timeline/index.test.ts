import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { COMMAND_TYPES, NONE, TypeCode } from '../trace/model.ts';
import { makeTrace, syntheticTrace } from '../trace/testing/make-trace.ts';
import { backlogReader } from './backlog.ts';
import { indexTrace } from './index.ts';
import { laneCount } from '../trace/lanes.ts';
import { neighbourOnTrack, placeOf, rowsListing } from './neighbours.ts';
import { OVERVIEW_BINS } from './overview.ts';
import { arbitraryRange, arbitraryTrace, timedRows } from '../trace/testing/arbitrary-trace.ts';
import { totalsByName, totalsByType } from './totals.ts';

function bytesOf(value: unknown, seen = new Set()): number {
  if (typeof value !== 'object' || value === null || seen.has(value)) return 0;
  seen.add(value);
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return Object.values(value).reduce((sum: number, part) => sum + bytesOf(part, seen), 0);
}

describe('indexTrace', () => {
  it('gives an empty trace an extent that can be drawn', () => {
    expect(indexTrace(makeTrace()).extent).toEqual({ start: 0, end: 1 });
  });

  it('leaves the axis unharmed by commands without times, and marks them where they were asked for', () => {
    const trace = makeTrace({
      commands: [
        { queued: 1000, start: 1100, end: 1200 },
        { status: 'failed' },
        { status: 'unfinished' },
        { queued: 1400, status: 'unfinished' },
      ],
      hostCalls: [{ kind: 'enqueue', start: 1300, end: 1310, command: 2 }],
    });
    const index = indexTrace(trace);
    expect(index.extent).toEqual({ start: 1000, end: 1400 });
    expect([1, 2, 3].map((row) => placeOf(trace, index, row).start)).toEqual([1000, 1300, 1400]);
  });

  it('holds under 26 bytes for a command and its call', () => {
    expect(bytesOf(indexTrace(syntheticTrace(200_000))) / 200_000).toBeLessThan(26);
  });

  it('keeps 1,000 queues apart', () => {
    const commands = Array.from({ length: 3000 }, (_, id) => ({
      queue: id % 1000,
      start: id,
      end: id + 1500,
    }));
    const { commands: layer } = indexTrace(makeTrace({ commands }));
    expect([0, 999, 1000].map((track) => laneCount(layer, track))).toEqual([2, 2, 0]);
  });

  it('spreads all the running time over the overview', () => {
    fc.assert(
      fc.property(arbitraryTrace, (trace) => {
        const { start, end, type } = trace.commands;
        const { overview, extent } = indexTrace(trace);
        const kernels = timedRows(trace).filter((row) => type[row] === TypeCode.kernel);
        const area =
          (overview[TypeCode.kernel].reduce((a, b) => a + b) * (extent.end - extent.start)) /
          OVERVIEW_BINS;
        expect(area).toBeCloseTo(kernels.reduce((sum, row) => sum + end[row] - start[row], 0));
      }),
    );
  });
});

it('the backlog counts the commands in each stage of waiting', () => {
  fc.assert(
    fc.property(arbitraryTrace, (trace) => {
      fc.pre(trace.queues.length > 0);
      const { queue, queued, submit, start } = trace.commands;
      const { backlog } = indexTrace(trace);
      const read = backlogReader(backlog, trace.commands, 0);
      const rows = timedRows(trace).filter((row) => queue[row] === 0);
      const waitingAt = (time: number) =>
        rows.filter((row) => queued[row] <= time && time < start[row]);
      for (let time = 0; time < 3100; time += 37) {
        const submitted = waitingAt(time).filter((row) => submit[row] <= time).length;
        expect(read(time)).toEqual({ queued: waitingAt(time).length - submitted, submitted });
      }
      expect(backlog.peak[0]).toBe(
        Math.max(0, ...rows.map((row) => waitingAt(queued[row]).length)),
      );
    }),
  );
});

it('a long track’s backlog is read ahead, and each reading is true nearby', () => {
  const trace = syntheticTrace(400_000, { withHostCalls: false });
  const { backlog } = indexTrace(trace);
  const { start, stepNs } = backlog.samples[1]!;
  const near = backlogReader(backlog, trace.commands, 1, stepNs);
  const exact = backlogReader(backlog, trace.commands, 1);
  for (let at = 0; at < 500; at++) {
    expect(near(start + (at + 0.1) * stepNs)).toEqual(exact(start + (at + 0.5) * stepNs));
  }
  expect(near(start - 1)).toEqual({ queued: 0, submitted: 0 });
});

describe('range totals', () => {
  const large = syntheticTrace(20_000);
  const largeRange = arbitraryRange.map(({ start, end }) => ({
    start: start * 30_000,
    end: end * 30_000,
  }));

  it.each([
    ['small, crowded traces', arbitraryTrace, arbitraryRange],
    ['a trace long enough for running sums', fc.constant(large), largeRange],
  ])('equal a plain sum, on %s', (_, traces, ranges) => {
    fc.assert(
      fc.property(traces, ranges, (trace, range) => {
        const { commands } = trace;
        const { start, end, type, bytes } = commands;
        const index = indexTrace(trace);
        const rows = timedRows(trace).filter(
          (row) => end[row] >= range.start && start[row] <= range.end,
        );
        const byType = totalsByType(commands, index.commands, index.runningTotals, range);
        const byName = totalsByName(commands, index.commands, range);
        COMMAND_TYPES.forEach((name, code) => {
          const own = rows.filter((row) => type[row] === code);
          const expected = [
            own.length,
            own.reduce(
              (sum, row) => sum + Math.min(end[row], range.end) - Math.max(start[row], range.start),
              0,
            ),
            own.reduce((sum, row) => sum + (bytes[row] || 0), 0),
          ];
          for (const totals of [byType, byName]) {
            const ofType = totals.filter((total) => total.type === name);
            expect(
              ['count', 'ns', 'bytes'].map((figure) =>
                ofType.reduce((sum, total) => sum + total[figure], 0),
              ),
            ).toEqual(expected);
          }
        });
      }),
      { numRuns: 40 },
    );
  });
});

describe('neighbours', () => {
  it('stepping visits every command of a track once, in order of start, both ways', () => {
    fc.assert(
      fc.property(arbitraryTrace, (trace) => {
        const { start, queue } = trace.commands;
        const { commands: lanes } = indexTrace(trace);
        const rows = timedRows(trace)
          .filter((row) => queue[row] === 0)
          .sort((a, b) => start[a] - start[b]);
        for (const step of [1, -1] as const) {
          const reached = rows.map((row) => neighbourOnTrack(lanes, trace.commands, 0, row, step));
          expect(reached).toEqual(rows.map((_, at) => rows[at + step] ?? NONE));
        }
      }),
    );
  });

  it('finds who waits for a command, among wait lists of 10,000', () => {
    const all = Array.from({ length: 10_000 }, (_, id) => id);
    const trace = makeTrace({
      commands: [...all.map(() => ({})), { waitsFor: all }, {}, { waitsFor: [7, 7] }],
    });
    expect(rowsListing(trace.commands.waitsFor, 7)).toEqual([10_000, 10_002]);
    expect(rowsListing(trace.commands.waitsFor, 10_000)).toEqual([]);
  });
});
