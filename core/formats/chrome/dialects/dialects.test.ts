import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { HOST_CALL_KINDS, listAt } from '../../../trace/model.ts';
import { fixture, read, rowsOf, warningCodes, written } from '../../testing/files.ts';

const tellsOfDamage = ({ code }) => /cut-off|damaged/.test(code);
const slice = (cat, name, pid, tid, ts, dur, args) => ({
  ph: 'X',
  cat,
  name,
  pid,
  tid,
  ts,
  dur,
  args,
});
const api = (name, correlation, ts, dur = 2, args = {}, pid = 900) =>
  slice('cuda_runtime', name, pid, pid, ts, dur, { correlation, ...args });
const launch = (name, stream, correlation, at, ts, dur, pid = 900) => [
  api('cudaLaunchKernel', correlation, at, 2, {}, pid),
  slice('kernel', name, 0, stream, ts, dur, { correlation }),
];
const record = (name, correlation, ts, stream, source = -1, sourceLink = -1) =>
  slice('cuda_sync', name, 0, stream, ts, 1, {
    correlation,
    stream,
    wait_on_stream: source,
    wait_on_cuda_event_record_corr_id: sourceLink,
  });

/** Each command and host call that waits, with the names of the commands that it waits for. */
function waitsOf({ commands, hostCalls, names }) {
  return [commands, hostCalls].flatMap((table) =>
    Array.from(table.name, (name, row) => [
      names[name],
      ...Array.from(listAt(table.waitsFor, row), (awaited) => names[commands.name[awaited]]),
    ]).filter((list) => list.length > 1),
  );
}

describe('PyTorch’s waits', () => {
  const work = [...launch('long', 7, 1, 0, 10, 900), ...launch('short', 8, 2, 5, 12, 300)];

  test.each([
    ['cudaDeviceSynchronize', 900, [], ['long', 'short']],
    ['hipDeviceSynchronize', 900, [], ['long', 'short']],
    ['cudaStreamSynchronize', 900, [record('Stream Sync', 3, 21, 8)], ['short']],
    ['cudaStreamSynchronize_ptsz', 300, [], ['short']],
    ['cudaEventSynchronize', 900, [], ['long']],
    ['cudaFree', 900, [], ['long']],
    ['urQueueFinish', 900, [], ['long']],
    // It returned while the long kernel ran, which must then be on another device.
    ['cudaDeviceSynchronize', 300, [], ['short']],
  ])('%s for %d µs', async (name, dur, records, awaited) => {
    const trace = await read([...work, api(name, 3, 20, dur), ...records]);
    expect(waitsOf(trace)).toEqual([[name, ...awaited]]);
    expect(HOST_CALL_KINDS[trace.hostCalls.kind.at(-1)]).toBe('wait');
  });

  test('an event stands for what its stream held when it was recorded', async () => {
    const trace = await read([
      ...work,
      api('cudaEventRecord', 3, 20),
      ...launch('later', 7, 4, 25, 911, 500),
      // Stream 9 runs nothing, and only passes the wait on.
      ...[api('cudaStreamWaitEvent', 5, 30), record('Stream Wait Event', 5, 31, 9, 7, 3)],
      api('cudaEventRecord', 6, 35),
      ...[api('cudaStreamWaitEvent', 7, 40), record('Stream Wait Event', 7, 41, 8, 9, 6)],
      ...launch('consumer', 8, 8, 45, 915, 10),
      ...launch('follower', 8, 9, 50, 926, 10),
      ...[api('cudaEventSynchronize', 10, 60, 1400), record('Event Sync', 10, 61, -1, 7, 3)],
      ...[api('cudaEventQuery', 11, 1500), record('Event Sync', 11, 1501, -1, 7, 3)],
    ]);
    expect(waitsOf(trace)).toEqual([
      ['consumer', 'long'],
      ['cudaEventSynchronize', 'long'],
    ]);
    expect(warningCodes(trace)).toEqual(['import-limits']);
  });

  test('a wait whose streams are not recorded is not guessed', async () => {
    const trace = await read([
      ...work,
      api('cudaStreamWaitEvent', 3, 20),
      ...launch('c', 8, 4, 30, 915, 5),
    ]);
    expect(waitsOf(trace)).toEqual([]);
    expect(warningCodes(trace)).toContain('stream-waits-unknown');
  });

  test('a kernel launched before the recording keeps its place in its stream', async () => {
    const trace = await read([
      slice('kernel', 'early', 0, 7, 50, 100, { correlation: 77 }),
      ...launch('second', 7, 1, 10, 151, 5),
      ...launch('other', 8, 2, 20, 25, 5),
    ]);
    expect(rowsOf(trace).map(({ name }) => name)).toEqual(['early', 'second', 'other']);
    expect(trace.queues.map(({ process }) => process)).toEqual([0, 0]);
  });

  test('merged processes with the same ids keep their own queues, launches and waits', async () => {
    const trace = await read([
      ...launch('a', 7, 1, 0, 10, 100, 900),
      api('cudaDeviceSynchronize', 2, 20, 500, {}, 900),
      ...launch('b', 7, 1, 4, 111, 100, 901),
    ]);
    expect(trace.processes.map(({ pid }) => pid)).toEqual([900, 901]);
    expect(trace.devices).toHaveLength(1);
    expect(rowsOf(trace).map(({ queue, queued }) => [trace.queues[queue].process, queued])).toEqual(
      [
        [0, 0],
        [1, 4000],
      ],
    );
    expect(trace.threads.map(({ process }) => process)).toEqual([0, 1]);
    expect(waitsOf(trace)).toEqual([['cudaDeviceSynchronize', 'a']]);
  });

  test('a file’s rank and host are its process’s', async () => {
    const trace = await read({ distributedInfo: { rank: 3 }, host_name: 'n1', traceEvents: work });
    expect(trace.processes).toEqual([
      { id: 0, name: 'process 900', pid: 900, rank: 3, host: 'n1' },
    ]);
  });
});

test.each([
  ['Memcpy M2D (MEMORY(Unknown) -> DEVICE)', 'write', undefined],
  ['Memcpy D2H (DEVICE -> HOST)', 'read', 'pinned'],
  ['Memcpy D2D (DEVICE -> DEVICE)', 'copy', undefined],
  ['Memcpy HtoA (Pageable -> Array)', 'write', 'pageable'],
  ['Memcpy PtoP (Device -> Device)', 'copy', undefined],
  ['CopyDeviceToHost', 'read', undefined],
])('PyTorch’s %s is a %s', async (name, type, hostMemory) => {
  const [row] = rowsOf(
    await read([
      slice('xpu_driver', 'zeCommandListAppendMemoryCopy', 9, 9, 3, 1, { correlation: 1 }),
      slice('xpu_runtime', 'urEnqueueUSMMemcpy', 9, 9, 1, 5, { correlation: 1 }),
      slice('gpu_memcpy', name, 0, 64, 8, 5, { correlation: 1 }),
    ]),
  );
  expect([row.type, row.hostMemory, row.start - row.queued]).toEqual([type, hostMemory, 7000]);
});

test.each([
  ['hipLaunchKernel', 512 * 256],
  ['hipModuleLaunchKernel', 512 * 256],
  ['hipExtModuleLaunchKernel', 512],
])('a grid of 512 under %s is %d work-items', async (name, items) => {
  const sizes = { grid: [512, 1, 1], block: [256, 1, 1] };
  for (const onKernel of [sizes, {}]) {
    const kernel = slice('kernel', 'k', 0, 0, 9, 1, { correlation: 1, ...onKernel });
    const [{ range }] = rowsOf(await read([api(name, 1, 0, 2, sizes), kernel]));
    expect(range).toEqual({ global: [items, 1, 1], local: [256, 1, 1] });
  }
});

test('on AMD, the call tells a copy’s size and a module’s work-items', async () => {
  const block = [256, 1, 1];
  const trace = await read([
    api('hipMemcpyWithStream', 1, 0, 2, { size: 2560 }),
    slice('gpu_memcpy', 'Memcpy HtoD (Host -> Device)', 0, 0, 1, 1, { correlation: 1 }),
    api('hipExtModuleLaunchKernel', 2, 5, 2, { grid: [512, 1, 1], block }),
    slice('kernel', 'k', 0, 0, 9, 1, { correlation: 2, grid: [2, 1, 1], block }),
  ]);
  expect(rowsOf(trace)).toMatchObject([{ bytes: 2560 }, { range: { global: [512, 1, 1] } }]);
});

test('the Intercept Layer on two like GPUs', async () => {
  const queue = (tid, place) => ({
    ph: 'M',
    name: 'thread_name',
    pid: 5,
    tid,
    args: { name: `IOQ 0xa${tid[0]}.${place} Arc(TM) B580 (CL_DEVICE_TYPE_GPU) (F:2 I:1)` },
  });
  const event = (name, tid, ts, dur, id) => slice(undefined, name, 5, tid, ts, dur, { id });
  const trace = await read([
    ...[queue('1.1', '0.0'), queue('2.1', '0.1'), queue('3.1', '0.1')],
    event('clEnqueueNDRangeKernel( blocking )', 5, 0, 2, 1),
    event('blocking GWS[ 128 ]', '1.1', 5, 100, 1),
    event('clFinish', 5, 3, 104),
    event('clEnqueueMemcpyINTEL( MtoD; blocking )', 5, 110, 20, 2),
    event('clEnqueueMemcpyINTEL( MtoD; 64 bytes )', '2.1', 112, 5, 2),
    event('clEnqueueMemcpyINTEL( DtoH )', '3.1', 140, 5, 3),
    event('clEnqueueMemcpyINTEL( StoD )', '4.1', 150, 5, 4),
  ]);
  expect(trace.devices.slice(0, 2)).toMatchObject(
    Array(2).fill({ name: 'Arc(TM) B580', type: 'gpu' }),
  );
  expect(trace.queues.map(({ device, orderUnknown }) => [device, !!orderUnknown])).toEqual([
    [0, false],
    [1, false],
    [1, false],
    [2, true],
  ]);
  expect(rowsOf(trace).map(({ type, hostMemory }) => [type, hostMemory])).toEqual([
    ['kernel', undefined],
    ['write', 'pageable'],
    ['read', 'pinned'],
    ['copy', undefined],
  ]);
  expect(Array.from(trace.hostCalls.kind, (kind) => HOST_CALL_KINDS[kind])).toEqual([
    'enqueue',
    'wait',
    'blocking-enqueue',
  ]);
  expect(waitsOf(trace)).toEqual([['clFinish', 'blocking']]);
  expect(trace.processes).toMatchObject([{ pid: 5 }]);
});

test('an unknown tool’s threads have a process and no known order', async () => {
  const trace = await read([slice('', 'a', 4, 1, 0, 1), slice('', 'b', 'GPU', 1, 0, 1)]);
  expect(trace.processes.map(({ pid }) => pid)).toEqual([4, undefined]);
  expect(trace.queues).toMatchObject([0, 1].map((process) => ({ process, orderUnknown: true })));
});

test.each([
  ['B0a B3b E3b E9a', { a: 9, b: 0 }],
  ['B0a B3b E3 E9', { a: 9, b: 0 }],
  ['B0a B3b B3c E3 E3 B3d E5 E9', { a: 9, b: 0, c: 0, d: 2 }],
  ['B0a B9b E9 E9', { a: 9, b: 0 }],
  ['B0a E3b B3b E9a', { a: 9, b: 0 }],
  ['B0a B3b E3a E9b', { a: 3, b: 6 }],
  ['B3b E9 B0a E3', { a: 3, b: 6 }],
  ['b0a b3b e3 e9', { a: 9, b: 0 }],
])('begins and ends at one instant: %s', async (text, durations) => {
  const trace = await read(text.split(' ').map(([ph, ts, name]) => ({ ph, ts, name })));
  const rows = rowsOf(trace).map(({ name, duration }) => [name, duration / 1000]);
  expect(Object.fromEntries(rows)).toEqual(durations);
});

describe.each(['version-1.json', 'pytorch/two-streams.json', 'intercept-layer/py-device.json'])(
  'damage to %s',
  (name) => {
    const whole = fixture(name);
    const badChecksum = gzipSync(whole);
    badChecksum[badChecksum.length - 6] ^= 1;
    const text = whole.toString();
    const at = text.lastIndexOf('"ph"');
    test.each([
      ['a cut', whole.subarray(0, Math.floor(whole.length * 0.8))],
      ['a bad checksum', badChecksum],
      ...(at > 0 ? [['a broken event', `${text.slice(0, at)}!${text.slice(at)}`]] : []),
    ])('%s is still told after each export', async (_, file) => {
      let trace = await read(file);
      const damage = trace.warnings.filter(tellsOfDamage);
      expect(damage).not.toEqual([]);
      for (const format of ['chrome', 'json']) {
        trace = await read(written(trace, format));
        expect(trace.warnings.filter(tellsOfDamage)).toEqual(damage);
      }
    });
  },
);
