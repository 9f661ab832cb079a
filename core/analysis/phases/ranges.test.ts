import { describe, expect, test } from 'vitest';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';
import { MS } from '../testing/drawing.ts';
import { findIterations } from './iterations.ts';
import { narrowTo } from './narrow.ts';
import { parseTimes, timesAsText } from './range-text.ts';
import { resolveRange, textOfRange } from './resolve-range.ts';

const WHOLE_BUFFER = [{ buffer: 0, offset: 0, bytes: 64 }];

/** Six frames of two kernels, the first frame slow. With `ahead`, the host enqueues them all at once. */
function frames({ ahead = false, queues = 1 } = {}) {
  const [commands, hostCalls, ranges] = [[], [], []];
  let [host, device] = [0, 0];
  for (let frame = 0; frame < 6; frame++) {
    const frameAt = host;
    ['blur', 'sum'].forEach((name, step) => {
      const [began, queue] = [host, step % queues];
      const start = Math.max(device, host);
      device = start + (frame === 0 ? 40 : 10) * MS;
      hostCalls.push({ kind: 'enqueue', command: commands.length, start: host, end: host + 1000 });
      commands.push({
        name,
        queue,
        queued: host,
        start,
        end: device,
        reads: [],
        writes: WHOLE_BUFFER,
      });
      host += 1000;
      if (!ahead) hostCalls.push({ kind: 'finish', queue, start: host, end: (host = device) });
      ranges.push({ name, start: began, end: host });
    });
    ranges.push({ name: 'frame', start: frameAt, end: host });
  }
  return makeTrace({ commands, hostCalls, ranges });
}

const rowsOf = (trace, text) => [...resolveRange(trace, text).rows];

describe.each([false, true])('with the host ahead: %s', (ahead) => {
  const trace = frames({ ahead });

  test('iterations have the pace of the device, and the slow first one is the warm-up', () => {
    expect(findIterations(trace)).toMatchObject({ count: 6, warmUpCount: 1, medianNs: 20 * MS });
  });

  test('a range has the commands that were enqueued in it', () => {
    expect(rowsOf(trace, 'iteration:2')).toEqual([2, 3]);
    expect(rowsOf(trace, 'steady')).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    expect(rowsOf(trace, 'frame:3')).toEqual([4, 5]);
    expect(rowsOf(trace, 'sum')).toEqual([1, 3, 5, 7, 9, 11]);
    expect(rowsOf(trace, '85ms..0.1s')).toEqual([2, 3]);
  });

  test('the time before a range is not blamed on anything in it', () => {
    const { trace: part, iterations } = narrowTo(trace, 'iteration:4');
    const analysis = analyse(part, { iterations });
    expect([...part.commands.id]).toEqual([6, 7]);
    expect(analysis.elapsedNs).toBe(20 * MS);
    expect(analysis.criticalPath.parts).toMatchObject([{ label: 'Kernels', ns: 20 * MS }]);
    expect(analysis.iterations).toMatchObject({ first: 4, count: 1 });
    expect(analysis.findings).toEqual([]);
  });
});

test('the time between the instances of a name is neither idle nor the host’s fault', () => {
  const analysis = analyse(narrowTo(frames(), 'sum').trace);
  expect(analysis).toMatchObject({ activeNs: 90 * MS, idleNs: 0, findings: [] });
});

test('leaving out the waits between two commands makes no hazard of them', () => {
  const kernel = (queue, at) => ({
    queue,
    queued: at,
    start: at,
    end: at + 5,
    reads: [],
    writes: WHOLE_BUFFER,
  });
  const trace = makeTrace({
    commands: [kernel(0, 0), kernel(1, 20)],
    hostCalls: [
      { kind: 'enqueue', command: 0, start: 0, end: 1 },
      { kind: 'finish', queue: 0, start: 10, end: 12 },
      { kind: 'enqueue', command: 1, start: 20, end: 21 },
    ],
    ranges: [0, 20].map((start) => ({ name: 'step', start, end: start + 2 })),
  });
  expect(analyse(narrowTo(trace, 'step').trace).hazardCount).toBe(0);
});

test('a range that shares its time with other commands says so', () => {
  const trace = makeTrace({
    commands: [0, 1].map((queue) => ({ queue, queued: queue * 10, start: 20, end: 100 })),
    hostCalls: [0, 1].map((command) => ({
      kind: 'enqueue',
      command,
      start: command * 10,
      end: command * 10 + 1,
    })),
    ranges: [{ name: 'first', start: 0, end: 5 }],
  });
  const part = narrowTo(trace, 'first').trace;
  expect(part.warnings).toMatchObject([{ code: 'range-shares-time' }]);
  expect(analyse(part).lacks).toContain('every-command');
});

test.each([
  ['iteration:7', 'There is no iteration 7.'],
  ['iteration:0', 'There is no iteration 0.'],
  ['frame:7', 'There is no frame:7.'],
  ['frames', 'no range named "frames"'],
  ['1..2', 'Cannot read the times'],
  ['2ms..1ms', 'does not end after it starts'],
  ['5s..6s', 'outside the trace'],
  ['', 'no range named'],
])('%s is refused', (text, message) => {
  expect(() => resolveRange(frames(), text)).toThrow(message);
});

test('a range’s text leads back to it', () => {
  const trace = frames();
  expect(textOfRange(trace, 5)).toBe('sum:2');
  for (const times of [
    [0, 7],
    [1_500_000_000, 2_000_000_001],
    [10, 100_000_000],
  ])
    expect(parseTimes(timesAsText(...times))).toEqual(times);
});
