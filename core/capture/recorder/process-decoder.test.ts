import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../analysis/analyse.ts';
import { TraceCollector } from '../collector.ts';
import { CallCode, listAt, StatusCode, type Trace } from '../../trace/model.ts';
import { Batches } from './batches.ts';
import { launchWorkload } from '../../workload/recorded/launch-workload.ts';
import type { Launch } from './launch.ts';
import { ProcessDecoder } from './process-decoder.ts';
import {
  downloadShape,
  enqueued,
  finishCall,
  finished,
  opening,
  returned,
  savedLaunch,
} from './testing/write-records.ts';

const FUZZ = { seed: 5, numRuns: 1000 };
const EPOCH = 9230171918039386n;
const STAMPS = [EPOCH, EPOCH + 100n, EPOCH + 663_125n, EPOCH + 674_375n];

/** Each turn is some records of one of the processes. */
function decode(...turns: [process: number, records: number[][]][]): Trace {
  const batches = new Batches();
  const collector = new TraceCollector();
  const decoders: ProcessDecoder[] = [];
  for (const [process, records] of turns) {
    (decoders[process] ??= new ProcessDecoder(batches)).read(Uint8Array.from(records.flat()));
    for (const event of batches.take()) collector.add(event);
  }
  for (const decoder of decoders) decoder.end();
  for (const event of batches.take()) collector.add(event);
  return collector.finish();
}

function callsOf({ hostCalls, names }: Trace): string[] {
  return Array.from(hostCalls.name, (name) => names[name]);
}

test('stamps above 2^53 stay exact', () => {
  const { commands } = decode([0, [opening(1), enqueued(0, 900), finished(0, 700_000, STAMPS)]]);
  expect(commands.end[0] - commands.start[0]).toBe(11_250);
});

test('commands that share a record each keep their own stamps', () => {
  const later = STAMPS.map((stamp, which) => stamp + 50_000n + BigInt(which));
  const both = finished(0, 800_000, STAMPS, later);
  const { commands } = decode([0, [opening(1), enqueued(0, 900), enqueued(1000, 1900), both]]);
  expect([0, 1].map((row) => commands.end[row] - commands.start[row])).toEqual([11_250, 11_251]);
});

test('processes that take turns keep their own commands, queues and buffers', () => {
  const trace = decode(
    [0, [opening(1), enqueued(0, 1)]],
    [1, [opening(2), enqueued(2, 3), enqueued(4, 5, [0])]],
    [0, [enqueued(6, 7, [0]), finished(1, 700_000, STAMPS)]],
  );
  const { commands, traits } = trace;
  expect([...commands.queue]).toEqual([0, 1, 1, 0]);
  expect([2, 3].map((row) => [...listAt(commands.waitsFor, row)])).toEqual([[1], [0]]);
  expect([...commands.traits].map((index) => traits[index].reads![0].buffer)).toEqual([0, 2, 2, 0]);
  expect([...commands.traits].map((index) => traits[index].writes![0].buffer)).toEqual([
    1, 3, 3, 1,
  ]);
  expect(commands.status.indexOf(StatusCode.complete)).toBe(3);
});

test.each([
  ['NVIDIA CUDA', [''], 8],
  ['NVIDIA CUDA', ['32', '4'], 32],
  ['Other', ['32'], undefined],
])('on %s, with connections %j, %s queues run at once', (platform, settings, limit) => {
  const turns = settings.map((connections, pid): [number, number[][]] => [
    pid,
    [opening(pid, { platform, connections })],
  ]);
  expect(decode(...turns).meta.hardwareQueues).toBe(limit);
});

test('downloads to ever new addresses do not use up the trace’s shapes', () => {
  const batches = new Batches();
  const decoder = new ProcessDecoder(batches);
  decoder.read(Uint8Array.from(opening(1)));
  batches.counts.commandShapes = 1e6;
  for (let i = 0n; i < 100n; i++) decoder.read(Uint8Array.from(downloadShape(64n * i)));
  expect(batches.counts.commandShapes).toBe(1e6 + 1);
  expect(batches.take()).toMatchObject([{ warnings: [{ code: 'host-ranges-dropped' }] }]);
});

test('a blocking enqueue that is refused is a call, not a command', () => {
  const trace = decode(
    [0, [opening(1), enqueued(0, NaN)]],
    [0, [returned(0, -30, 5), enqueued(6, 7), enqueued(8, 9, [1])]],
  );
  expect(trace.commands.count).toBe(2);
  expect([...trace.commands.waitsFor.values]).toEqual([0]);
  expect(callsOf(trace)[0]).toBe('clEnqueueReadBuffer (error -30)');
});

test('a blocking enqueue keeps its place before a command that overtook its return', () => {
  const { hostCalls } = decode([
    0,
    [opening(1), enqueued(0, NaN), enqueued(2, 3), returned(0, 0, 8), finished(0, 9, STAMPS)],
  ]);
  expect([...hostCalls.kind]).toEqual([CallCode['blocking-enqueue'], CallCode.enqueue]);
  expect([...hostCalls.command]).toEqual([0, 1]);
  expect([...hostCalls.end]).toEqual([9, 3]);
});

test('a long call appears once; one that failed orders nothing; one that hung has no end', () => {
  const calls = [finishCall(0, NaN), finishCall(0, 4), finishCall(5, 6, -5), finishCall(7, NaN)];
  const { hostCalls } = decode([0, [opening(1), ...calls]]);
  expect([...hostCalls.end]).toEqual([4, 6, NaN]);
  expect([...hostCalls.kind]).toEqual([CallCode.finish, CallCode.other, CallCode.finish]);
});

test('damage ends one process, with a warning, and keeps what came before', () => {
  const trace = decode(
    [0, [opening(1), enqueued(0, 1), enqueued(2, 3, [5]), enqueued(4, 5)]],
    [1, [opening(2), enqueued(6, 7)]],
  );
  expect(trace.commands.count).toBe(2);
  expect(trace.warnings[0].message).toContain('The records of app (process 1) are damaged');
});

test('a saved launch is whole once its command has finished, and makes a workload', () => {
  const decoder = new ProcessDecoder(new Batches());
  decoder.read(Uint8Array.from([opening(1), savedLaunch(0), enqueued(0, 1)].flat()));
  const saved = decoder.captured.launches.get(0) as { launch: Launch; isWhole: boolean };
  expect(saved.isWhole).toBe(false);
  decoder.read(Uint8Array.from(finished(0, 9, STAMPS)));
  expect(saved.isWhole).toBe(true);
  expect(launchWorkload('k', 'k-2', saved.launch).document).toMatchObject({
    program: { source: 'k-2.captured.cl', options: '-DA={{1}}' },
    buffers: {
      parent0: { type: 'float', contents: { file: 'k-2.parent0.raw' } },
      x: { part: 'parent0[8:16]' },
    },
    steps: [{ kernel: 'k', global: [8], args: { n: 3, x: 'x' } }],
  });
});

test('no change to the bytes gives anything but a trace that can be analysed', () => {
  const whole = [
    opening(1),
    savedLaunch(0),
    enqueued(0, 900),
    enqueued(1000, NaN, [0]),
    finishCall(1100, NaN),
    returned(1, 0, 800_000),
    finished(0, 800_000, STAMPS),
    finished(1, 800_000, STAMPS),
    finishCall(1100, 900_000),
  ].flat();
  const place = fc.nat(whole.length - 1);
  const changes = fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 4 });
  fc.assert(
    fc.property(changes, fc.option(place), (edits, cut) => {
      const bytes = [...whole];
      for (const [at, value] of edits) bytes[at] = value;
      const trace = decode([0, [bytes.slice(0, cut ?? undefined)]]);
      expect(trace.commands.count).toBeLessThanOrEqual(2);
      expect(trace.commands.queue.every((queue) => queue < trace.queues.length)).toBe(true);
      analyse(trace);
    }),
    FUZZ,
  );
});

test('random bytes after a sound beginning never cost what came before', () => {
  fc.assert(
    fc.property(fc.nat(15), fc.uint8Array({ maxLength: 80 }), (kind, fields) => {
      const framed = [kind, fields.length, 0, 0, 0, ...fields];
      const trace = decode([0, [opening(1), enqueued(0, 1), framed]]);
      expect(trace.commands.count).toBe(1);
    }),
    FUZZ,
  );
});
