import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { listAt } from './model.ts';
import { makeTrace } from './testing/make-trace.ts';
import { commandTracks, laneCount, packCallLanes, packLanes, packSpans } from './lanes.ts';
import { sortRows } from '../base/sorted-rows.ts';
import { stagedLayer, stagesOf } from '../timeline/stages.ts';
import { arbitraryTrace, timedRows } from './testing/arbitrary-trace.ts';
import { trackOf } from './tracks.ts';

describe('packLanes', () => {
  it('takes the first free lane', () => {
    // lane 0  aaaaaaaaaa|dddd
    // lane 1    bbb cccccccc
    const spans = [
      [0, 100],
      [20, 50],
      [60, 140],
      [100, 150],
      [100, 100],
    ];
    const trace = makeTrace({ commands: spans.map(([start, end]) => ({ start, end })) });
    const { lane, rows } = packLanes(trace);
    const starts = [...rows].map((row) => [trace.commands.id[row], lane[row]]);
    expect(starts).toEqual([
      [0, 0],
      [4, 0],
      [3, 0],
      [1, 1],
      [2, 1],
    ]);
  });

  it('puts every timed command in one lane of its own track, with no overlap', () => {
    fc.assert(
      fc.property(arbitraryTrace, (trace) => {
        const { start, end } = trace.commands;
        const lanes = packLanes(trace);
        expect([...lanes.rows].sort((a, b) => a - b)).toEqual(timedRows(trace));
        for (let number = 0; number + 1 < lanes.laneStarts.length; number++) {
          const rows = [...listAt({ starts: lanes.laneStarts, values: lanes.rows }, number)];
          const numbers = rows.map(
            (row) => lanes.trackStarts[trackOf(commandTracks(trace), row)] + lanes.lane[row],
          );
          expect(new Set(numbers)).toEqual(new Set([number]));
          expect(rows.every((row, at) => at === 0 || end[rows[at - 1]] <= start[row])).toBe(true);
        }
      }),
    );
  });

  it('uses no more lanes than there are commands at one instant', () => {
    fc.assert(
      fc.property(arbitraryTrace, (trace) => {
        const { start, end, queue } = trace.commands;
        const rows = timedRows(trace).filter((row) => queue[row] === 0);
        const blocks = (a: number, b: number) =>
          a === b ||
          (start[b] < end[a] &&
            (start[a] < start[b] || (start[a] === start[b] && end[b] > start[b])));
        const depths = rows.map((row) => rows.filter((other) => blocks(other, row)).length);
        if (rows.length > 0) expect(laneCount(packLanes(trace), 0)).toBe(Math.max(...depths));
      }),
    );
  });

  it('gives 100,000 commands that all overlap a lane each', () => {
    const start = Float64Array.from({ length: 100_000 }, (_, row) => 100_000 - row);
    const lanes = packSpans(
      { start, end: start.map(() => 1e6) },
      { of: new Int32Array(start.length), count: 1 },
    );
    expect(laneCount(lanes, 0)).toBe(100_000);
    expect([lanes.lane[0], lanes.lane[99_999]]).toEqual([99_999, 0]);
  });

  it('never reuses the lane of a call that did not return', () => {
    const trace = makeTrace({
      hostCalls: [{ start: 0 }, { start: 1e9, end: 2e9 }, { start: 5, end: 6, thread: 1 }],
    });
    const lanes = packCallLanes(trace);
    expect([laneCount(lanes, 0), laneCount(lanes, 1)]).toEqual([2, 1]);
  });
});

describe('stages', () => {
  const trace = makeTrace({
    commands: [
      { queued: 0, submit: 10, start: 30, end: 60, complete: 100 },
      { queued: 5, start: 100, end: 110 },
      { queued: 7, status: 'failed' },
    ],
  });

  it('lie between the stamps that there are', () => {
    const lengths = (row: number) =>
      stagesOf(trace.commands, row).map(({ name, start, end }) => `${name} ${end - start}`);
    expect(lengths(0)).toEqual(['queued 10', 'submitted 20', 'running 30', 'children 40']);
    expect(lengths(1)).toEqual(['queued 95', 'running 10']);
    expect(lengths(2)).toEqual([]);
  });

  it('get lanes in which waiting takes room too', () => {
    expect(laneCount(packLanes(trace), 0)).toBe(1);
    expect(laneCount(stagedLayer(trace).layer, 0)).toBe(2);
  });
});

it('sortRows is a stable sort', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40), { maxLength: 300, size: 'max' }), (keys) => {
      const rows = Uint32Array.from(keys.keys());
      sortRows(rows, Float64Array.from(keys));
      expect([...rows]).toEqual([...keys.keys()].sort((a, b) => keys[a] - keys[b]));
    }),
  );
});
