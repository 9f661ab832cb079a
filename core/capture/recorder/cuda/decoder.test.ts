// The fixtures are the records of native/cuda/recorder/testing/streams.cu on an H200, with CUDA 13.0.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../../analysis/analyse.ts';
import { whyPartial } from '../../../analysis/blind-spots.ts';
import { COMMAND_TYPES, HOST_CALL_KINDS, listAt, type Trace } from '../../../trace/model.ts';
import { TraceCollector } from '../../collector.ts';
import { Batches } from '../batches.ts';
import { ProcessDecoder } from '../process-decoder.ts';
import { RecordKind } from '../records.ts';
import { KernelNames, readableKernelName } from './kernel-names.ts';

function recordsOf(name: string): Uint8Array[] {
  const all = readFileSync(new URL(`fixtures/${name}.records`, import.meta.url));
  const records = [];
  for (let at = 0; at < all.length; at += records.at(-1)!.length)
    records.push(all.subarray(at, at + 5 + all.readUInt32LE(at + 1)));
  return records;
}

function decode(records: Uint8Array[]): Trace {
  const [batches, collector] = [new Batches(), new TraceCollector()];
  const decoder = new ProcessDecoder(batches);
  const deliver = () => batches.take().forEach((event) => collector.add(event));
  for (const record of records) {
    decoder.read(record);
    deliver();
  }
  decoder.end();
  deliver();
  return collector.finish();
}

const commandsOf = ({ commands, names, queues }: Trace) =>
  Array.from(commands.type, (type, row) =>
    [
      COMMAND_TYPES[type],
      names[commands.name[row]],
      `on ${queues[commands.queue[row]].name}`,
      ...Array.from(listAt(commands.waitsFor, row), (other) => `after ${other}`),
    ].join(' '),
  );
const callsOf = ({ hostCalls, names }: Trace, kind: string) =>
  Array.from(hostCalls.kind.keys())
    .filter((call) => HOST_CALL_KINDS[hostCalls.kind[call]] === kind)
    .map((call) => [names[hostCalls.name[call]], ...listAt(hostCalls.waitsFor, call)].join(' '));

const STREAMS = recordsOf('streams');

test('kernels, copies and a graph’s nodes get their streams, and the waits between those', () => {
  expect(commandsOf(decode(STREAMS))).toEqual([
    'write host → device on default stream',
    'fill fill on default stream',
    'kernel add<int, 1> on stream 14 after 1',
    'kernel twice on stream 13 after 2',
    'read device → host on stream 13',
    'kernel add<int, 2> on stream 13',
    'kernel twice on stream 13',
    'kernel add<int, 2> on stream 13',
    'kernel twice on stream 13',
    'read device → host on default stream after 2',
  ]);
});

test('sizes, memories, times, the host’s waits and ranges arrive', () => {
  const trace = decode(STREAMS);
  const { commands, traits, ranges, names } = trace;
  const traitsOf = (row: number) => traits[commands.traits[row]];
  expect(traitsOf(3).range).toEqual({ global: [32, 2], local: [32, 1] });
  expect([0, 4, 9].map((row) => [commands.bytes[row], traitsOf(row).hostMemory])).toEqual([
    [2 ** 20, 'pageable'],
    [2 ** 20, 'pinned'],
    [2 ** 20, 'pageable'],
  ]);
  expect(
    commands.queued.filter(
      (queued, row) => queued <= commands.start[row] && commands.start[row] < commands.end[row],
    ),
  ).toHaveLength(10);
  expect(callsOf(trace, 'wait')).toEqual(['cuStreamSynchronize 4', 'cuCtxSynchronize 1 2 8']);
  expect(callsOf(trace, 'blocking-enqueue')).toEqual(['cuMemcpyDtoH']);
  expect(callsOf(trace, 'enqueue').filter((name) => name === 'cuGraphLaunch')).toHaveLength(2);
  expect(names[ranges.name[0]]).toBe('streams');
  expect([trace.warnings, trace.devices[0].timing]).toEqual([[], 'device']);
  expect(analyse(trace).warnings.map(({ code }) => code)).toEqual(['hazards-not-checked']);
});

test('work that comes before its call is placed all the same', () => {
  const isCalls = (record: Uint8Array) => record[0] === RecordKind.cudaCalls;
  const reordered = [...STREAMS.filter((record) => !isCalls(record)), ...STREAMS.filter(isCalls)];
  expect(commandsOf(decode(reordered))).toEqual(commandsOf(decode(STREAMS)));
});

test('a killed program keeps what CUPTI had delivered, and says what it lost', () => {
  const trace = decode(recordsOf('streams-killed'));
  expect(commandsOf(trace)).toEqual(commandsOf(decode(STREAMS)));
  expect(whyPartial(trace)).toEqual([expect.stringContaining('no record of 1 launch')]);
});

test('no damaged byte makes decoding or the analysis throw', () => {
  const places = STREAMS.flatMap((record, index) =>
    record[0] > RecordKind.cudaFunction ? Array.from(record.keys(), (at) => [index, at]) : [],
  );
  const damage = fc.property(fc.constantFrom(...places), fc.nat(255), ([index, at], byte) => {
    const damaged = STREAMS.with(index, Uint8Array.from(STREAMS[index]).with(at, byte));
    expect(analyse(decode(damaged))).toBeDefined();
  });
  fc.assert(damage, { seed: 5, numRuns: 1000 });
});

test.each([
  ['void at::native::fill<4ul, (anonymous namespace)::Op>(int, float*)', 'fill<4, Op>'],
  [
    'void each<ns::copy(ns::Iter&)::{lambda()#3}::operator()() const::{lambda(float)#1} >(int)',
    'each<copy>',
  ],
  ['void pick<(Mode)1>(void (*)(int))', 'pick<1>'],
  ['sm80_xmma_gemm', 'sm80_xmma_gemm'],
])('%s reads as %s', (demangled, name) => {
  expect(readableKernelName(demangled)).toBe(name);
});

test('overloads keep names of their own', () => {
  const names = new KernelNames();
  expect(['k(int*)', 'k(float*)', 'k(int*)'].map((each) => names.nameOf(each))).toEqual([
    'k',
    'k (2)',
    'k',
  ]);
});
