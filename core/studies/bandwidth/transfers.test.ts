import { expect, test } from 'vitest';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { throughputOver } from './throughput.ts';
import { formatTransferRate, transferRate } from '../../analysis/transfer.ts';
import { indexTransfers } from './transfers.ts';

const LARGE = 256 * 2 ** 20;

test.each([
  ['a map on a CPU device', 'map', LARGE, 50e6, { type: 'cpu' }, 'Zero-copy'],
  [
    'an unmap on a device that shares memory',
    'unmap',
    4096,
    3000,
    { type: 'gpu', unifiedMemory: true },
    'Zero-copy',
  ],
  ['a map at 9,000 GB/s on an unknown device', 'map', LARGE, 30_000, {}, 'Zero-copy'],
  ['a write of no duration', 'write', LARGE, 0, {}, 'Zero-copy'],
  ['a map on a discrete GPU', 'map', 1e9, 20e6, { type: 'gpu' }, '50.0 GB/s'],
  ['a copy within fast device memory', 'copy', 2e9, 1e6, { type: 'gpu' }, '2.00 TB/s'],
  ['a write on a CPU device', 'write', 1e9, 1e8, { type: 'cpu' }, '10.0 GB/s'],
  ['a write without times', 'write', 1e9, NaN, {}, '–'],
  ['a kernel', 'kernel', 1e9, 1e8, {}, '–'],
])('%s', (_, type, bytes, ns, device, text) => {
  const trace = makeTrace({
    devices: [{ id: 0, name: 'd', timing: 'device', ...device }],
    commands: [{ type, bytes, start: 0 * ns, end: ns }],
  });
  expect(formatTransferRate(transferRate(trace, 0))).toBe(text);
});

const wholeOf = (buffer: number) => [{ buffer, offset: 0, bytes: 1 }];
const index = indexTransfers(
  makeTrace({
    buffers: [{ id: 5, name: 'image' }],
    commands: [
      { type: 'write', bytes: 2000, start: 0, end: 2000, reads: [], writes: wholeOf(5) },
      {
        type: 'write',
        bytes: 6000,
        start: 1000,
        end: 4000,
        queue: 1,
        reads: [],
        writes: wholeOf(5),
      },
      { type: 'read', name: 'sums', bytes: 500, start: 5000, end: 6000 },
      { type: 'map', name: 'sums', bytes: LARGE, start: 6000, end: 6001 },
    ],
  }),
);

test('overlapping transfers add up, idle time is zero, and zero-copy is in neither', () => {
  const [up, down] = index.flows.map(({ curve }) =>
    throughputOver(curve, { start: 0, end: 7000 }, 7).map(({ mean }) => mean),
  );
  expect(up).toEqual([1e9, 3e9, 2e9, 2e9, 0, 0, 0]);
  expect(down).toEqual([0, 0, 0, 0, 0, 5e8, 0]);
  expect(index.dots.map(({ row }) => row)).toEqual([0, 1, 2]);
});

test('a transfer shorter than a step keeps its own rate beside the mean', () => {
  const [up, down] = index.flows.map(({ curve }) =>
    throughputOver(curve, { start: 0, end: 2e6 }, 2),
  );
  const idle = { running: 0, mean: 0 };
  expect(up).toEqual([{ running: 2e9, mean: 8e6 }, idle]);
  expect(down).toEqual([{ running: 5e8, mean: 5e5 }, idle]);
});

test('totals go by buffer, or by name where the trace has no buffers', () => {
  expect(index.totals).toMatchObject([
    { buffer: 'sums', zeroCopy: true, count: 1 },
    { buffer: 'image', direction: 'to-device', count: 2, bytes: 8000, ns: 5000, row: 1 },
    { buffer: 'sums', direction: 'to-host', zeroCopy: false, bytes: 500 },
  ]);
});

test('many alike transfers share a dot, none is lost, and an outlier keeps its own', () => {
  const commands = Array.from({ length: 20_000 }, (_, i) => ({
    type: 'write',
    bytes: 4096,
    start: i * 1e6,
    end: i * 1e6 + (i === 15_000 ? 900_000 : 1000 + (i % 50)),
  }));
  const { dots } = indexTransfers(makeTrace({ commands }));
  expect(dots.length).toBeLessThan(2100);
  expect(dots.reduce((count, dot) => count + dot.count, 0)).toBe(20_000);
  expect(dots.find(({ row }) => row === 15_000)?.count).toBe(1);
});
