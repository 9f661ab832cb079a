import { expect, test } from 'vitest';
import { makeTrace, syntheticTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';
import { describeGap } from '../call-sites/idle-gaps.ts';
import { narrowTo } from '../phases/narrow.ts';
import { summaryPhrases } from '../summary.ts';
import { MS, played, times, US } from '../testing/program.ts';

const partsOf = (trace) =>
  Object.fromEntries(analyse(trace).wall.parts.map(({ name, ns }) => [name, ns / MS]));
const inMs = (rows) =>
  rows.map(({ start, end, ...rest }) => ({ ...rest, start: start * MS, end: end * MS }));

//         0    10        30   40   50   60        80        100
// main         build     |    finish    | sleeps  | works   |
// other             create    build
// device                 upload
//                           kernel
const TWO_THREADS = makeTrace({
  processes: [{ id: 0, name: 'app', start: 0, end: 100 * MS }],
  threads: [
    {
      id: 0,
      name: 'main',
      process: 0,
      cpu: { at: [60 * MS, 80 * MS, 100 * MS], ns: [0, 0, 20 * MS] },
    },
    { id: 1, name: 'other', process: 0 },
  ],
  commands: inMs([
    { type: 'write', queue: 0, start: 32, end: 40 },
    { type: 'kernel', queue: 1, start: 36, end: 50 },
  ]),
  hostCalls: inMs([
    { kind: 'build', name: 'clBuildProgram', start: 10, end: 30 },
    { kind: 'allocate', thread: 1, start: 20, end: 32 },
    { kind: 'build', thread: 1, start: 40, end: 52 },
    { kind: 'finish', queue: 1, start: 40, end: 60 },
  ]),
});

test('every moment goes to one part, whatever else goes on in it', () => {
  expect(partsOf(TWO_THREADS)).toEqual({
    startup: 10,
    building: 22,
    calls: 2,
    transfers: 4,
    kernels: 14,
    waiting: 8,
    asleep: 20,
    running: 20,
  });
  expect(summaryPhrases(TWO_THREADS, analyse(TWO_THREADS)).slice(0, 2)).toEqual([
    '100 ms wall time',
    'commands 18.0 ms elapsed',
  ]);
});

test('a range of time has exactly its own', () => {
  expect(partsOf(narrowTo(TWO_THREADS, '45ms..70ms').trace)).toEqual({
    kernels: 5,
    building: 2,
    waiting: 8,
    asleep: 10,
  });
});

test('a trace without the host puts its idle time down to nothing', () => {
  const trace = syntheticTrace(2000, { withHostCalls: false });
  const { wall, elapsedNs, idleNs, busyNs } = analyse(trace);
  expect(wall).toMatchObject({ ns: elapsedNs, isHeadline: false });
  expect(wall.parts).toMatchObject([
    { ns: busyNs.kernel },
    { name: 'transfers' },
    { name: 'unknown', ns: idleNs },
  ]);
  expect(analyse(makeTrace()).wall).toBeNull();
});

test('what was not recorded is not the host’s work', () => {
  const meta = { recordedFromNs: 50 * MS };
  const { trace } = played((cl) => (cl.work(50 * MS), cl.read(MS)), { meta });
  expect(partsOf(trace).unrecorded).toBe(50);
});

test('time goes to the lines that asked for it, to the gaps between them, and to the ranges around them', () => {
  const { trace, analysis } = played((cl) => {
    const first = cl.buffer(300, US);
    cl.buffer(200, US);
    cl.release(first, US);
    cl.buffer(100, US);
    times(4, () =>
      cl.range('frame', () => {
        cl.range('filter', () => cl.kernel('blur', 5 * MS, { at: 20 }));
        cl.read(MS, { at: 21 });
        cl.work(2 * MS);
      }),
    );
  });
  const sites = analysis.callSites.map((site) => ({
    ...site,
    line: trace.frames[site.frame].line,
  }));
  expect(sites.slice(0, 2)).toMatchObject([
    { line: 21, count: 4, deviceNs: 4 * MS, waitNs: 4 * (6 * MS + 13 * US) },
    { line: 20, count: 4, deviceNs: 20 * MS, waitNs: 0 },
  ]);
  expect(analysis.idleGaps[0]).toMatchObject({ count: 3, idleNs: 6 * MS });
  expect(describeGap(trace, analysis.idleGaps[0])).toBe(
    'between clEnqueueReadBuffer at app.c:21 and clEnqueueNDRangeKernel at app.c:20',
  );
  expect(analysis.ranges.byName).toMatchObject([
    { count: 4, depth: 0, deviceNs: 24 * MS },
    { count: 4, depth: 1, deviceNs: 20 * MS, hostNs: 8 * US },
  ]);
  expect(analysis.peakBytes).toBe(500);
});
