import { expect, test } from 'vitest';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { read, warningCodes, written } from './testing/files.ts';

const inlined = { function: 'f<"é">', file: '/a b/é.h', line: 7, source: '\tf();', inlined: true };
const stripped = { module: '/lib/libx.so', offset: 0x1a2f, wrapper: true };
const trace = makeTrace({
  processes: [{ id: 0, name: 'app', pid: 7, start: 0, end: 900, cpuNs: 400 }],
  threads: [
    { id: 4, name: 'main', process: 0, cpu: { at: [0, 800], ns: [0, 300] } },
    { id: 2, name: 'loader', process: 0 },
  ],
  buffers: [
    { id: 0, name: 'in', bytes: 64, created: 30, released: 700, stack: ['main a.c:2'], process: 0 },
  ],
  builds: [{ thread: 4, start: 10, digest: 'ab', from: 'source', failedWith: -11, log: 'a\nb' }],
  commands: [{ queued: 101, start: 110, end: 150 }, { status: 'unfinished' }],
  hostCalls: [
    { kind: 'build', start: 10, end: 20, stack: ['main a.c:1'] },
    { kind: 'allocate', start: 30, end: 31 },
    { kind: 'enqueue', start: 100, end: 105, command: 0, stack: ['main a.c:3', inlined, stripped] },
    { kind: 'blocking-enqueue', start: 200, command: 1, stack: ['main a.c:4'] },
  ],
  ranges: [
    { name: 'load', thread: 1, start: 50, end: 60, domain: 'io' },
    { name: 'frame', start: 90, end: 190 },
    { name: 'blur', start: 90, end: 160 },
    { name: 'hung', start: 195 },
  ],
  meta: { recordedFromNs: 5, recordedUntilNs: 850 },
});

function hostSide({ ranges, names, commands, hostCalls, ...rest }) {
  const { frames, stacks, processes, threads, buffers, builds, meta } = rest;
  const named = (column) => Array.from(column, (name) => names[name]);
  return {
    ...{ frames, stacks, processes, threads, buffers, builds, meta },
    calls: [commands.stack, hostCalls.stack, hostCalls.kind],
    ranges: { ...ranges, name: named(ranges.name), domain: named(ranges.domain) },
  };
}

test.each(['json', 'chrome'])('the host’s side comes back from %s exactly', async (format) => {
  const back = await read(written(trace, format));
  expect(hostSide(back)).toEqual(hostSide(trace));
  expect(back.warnings).toEqual([]);
  expect(written(back)).toBe(written(trace));
});

test('a Chrome viewer shows the ranges, and each call’s site', () => {
  const events = JSON.parse(written(trace, 'chrome')).traceEvents;
  const named = (name) => events.find((event) => event.name === name);
  expect(named('frame')).toMatchObject({ ph: 'X', ts: 0.09, dur: 0.1 });
  expect(named('blur').tid).not.toBe(named('frame').tid);
  expect(named('enqueue').args.site).toBe('f<"é"> é.h:7');
});

test.each([
  ['a circle', { frame: [0, 0], prefix: [0, 1] }],
  ['a missing frame', { frame: [0, 99], prefix: [0, 0] }],
  ['uneven columns', { frame: [0, 0], prefix: [0] }],
])('stacks with %s are left out, and the commands stay', async (_, stacks) => {
  const back = await read({ ...JSON.parse(written(trace)), stacks });
  expect(warningCodes(back)).toEqual(['stacks-damaged']);
  expect([...back.commands.stack, back.buffers[0].stack]).toEqual([0, 0, undefined]);
});
