import { expect, test } from 'vitest';
import { runningNs } from './cpu-time.ts';
import { framesOf, placeOf, StackBuilder, withoutWrappers } from './stacks.ts';
import { makeTrace } from './testing/make-trace.ts';

const places = (trace, stack) => framesOf(trace, stack).map(placeOf);

test('a command has the stack of its call, wherever sorting puts it', () => {
  const wrapper = { module: '/lib/libwrap.so', offset: 0x1a2f, wrapper: true };
  const trace = makeTrace({
    commands: [
      { id: 9, queued: 20, start: 30, end: 40 },
      { id: 3, queued: 5, start: 10, end: 20 },
    ],
    hostCalls: [
      { start: 19, end: 21, command: 9, stack: ['main a.c:3', 'step a.c:9', wrapper] },
      { start: 4, end: 6, command: 3, stack: ['main a.c:3', 'step a.c:8'] },
    ],
  });
  const [first, second] = trace.commands.stack;
  expect(places(trace, first)).toEqual(['a.c:8', 'a.c:3']);
  expect(places(trace, second)).toEqual(['libwrap.so+0x1a2f', 'a.c:9', 'a.c:3']);
  expect(places(trace, withoutWrappers(trace, second))).toEqual(['a.c:9', 'a.c:3']);
  expect(trace.frames).toHaveLength(4);

  const merged = new StackBuilder();
  merged.add([{ function: 'other' }]);
  const indices = merged.addAll(trace);
  expect(places(merged.tables(), indices[first])).toEqual(['a.c:8', 'a.c:3']);
});

test('a range’s parent is the innermost of its thread that holds it', () => {
  const { ranges, names } = makeTrace({
    ranges: [
      { name: 'load', start: 0, end: 4 },
      { name: 'frame', start: 0, end: 10 },
      { name: 'across', start: 8, end: 12 },
      { name: 'open', start: 0 },
      { name: 'elsewhere', start: 1, end: 2, thread: 1 },
    ],
  });
  const nameOf = (row) => names[ranges.name[row]];
  expect(Array.from(ranges.parent, (parent, row) => [nameOf(row), nameOf(parent)])).toEqual([
    ['open', undefined],
    ['frame', 'open'],
    ['load', 'frame'],
    ['elsewhere', undefined],
    ['across', 'open'],
  ]);
});

test('a new origin moves every time', () => {
  const trace = makeTrace({
    anyOrigin: true,
    processes: [{ id: 0, name: 'p', start: 100, end: 900 }],
    buffers: [{ id: 0, name: 'a', created: 150 }],
    hostCalls: [{ start: 200, end: 300 }],
    ranges: [{ name: 'r', start: 190, end: 310 }],
  });
  expect([trace.origin, trace.hostCalls.start[0], trace.ranges.end[0]]).toEqual([100n, 100, 210]);
  expect([trace.processes[0].end, trace.buffers[0].created]).toEqual([800, 50]);
});

test('running time is known only between readings', () => {
  const readings = { at: [0, 100, 300], ns: [0, 100, 120] };
  expect(runningNs(readings, 50, 300)).toBe(70);
  expect(runningNs(readings, 100, 200)).toBe(10);
  expect(runningNs(readings, 100, 301)).toBeNull();
  expect(runningNs(undefined, 0, 1)).toBeNull();
});
