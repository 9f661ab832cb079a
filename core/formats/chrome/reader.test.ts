import { describe, expect, test } from 'vitest';
import { analyse } from '../../analysis/analyse.ts';
import { CallCode } from '../../trace/model.ts';
import { fixture, read, rowsOf, warningCodes } from '../testing/files.ts';

const intercepted = (name) => read(fixture(`intercept-layer/${name}.json`));

describe('the Intercept Layer', () => {
  test.each([
    ['py-device', 19, [false, false, true]],
    ['py-calls-flow-verbose', 19, [false, false, true]],
    ['py-stages', 19, [false, false, true]],
    ['clpeak-transfer', 164, [false]],
    ['killed-midway', 201, [false]],
  ])('%s has %d commands, and its queues', async (name, count, outOfOrder) => {
    const trace = await intercepted(name);
    expect(trace.commands.count).toBe(count);
    expect(trace.queues.map((queue) => queue.outOfOrder)).toEqual(outOfOrder);
    expect(trace.devices).toMatchObject([
      { name: expect.stringMatching(/^pthread-.*GHz$/), type: 'cpu' },
    ]);
    expect(trace.meta.dependenciesUnknown).toBe(true);
    expect(warningCodes(trace).includes('cut-off')).toBe(name === 'killed-midway');
  });

  test('kinds, sizes and the calls behind commands are recovered', async () => {
    const trace = await intercepted('py-calls-flow-verbose');
    const rows = rowsOf(trace);
    expect(rows.slice(0, 3)).toMatchObject([
      { type: 'write', bytes: 8388608, duration: 9_836_003 },
      {
        type: 'kernel',
        name: 'scale',
        range: { global: [2097152], local: [256] },
        duration: 7_798_109,
      },
      { type: 'read', bytes: 8388608 },
    ]);
    expect(new Set(rows.map(({ type }) => type))).toEqual(
      new Set(['write', 'kernel', 'read', 'fill', 'copy', 'unmap']),
    );
    const { command, kind } = trace.hostCalls;
    expect([...command].filter((row) => row >= 0)).toEqual([...rows.keys()]);
    expect(kind[command.indexOf(17)]).toBe(CallCode['blocking-enqueue']);
  });

  test('three stages are one command', async () => {
    expect(rowsOf(await intercepted('py-stages'))[0]).toMatchObject({
      queued: 0,
      submit: 1762,
      start: 87_604,
      duration: 10_541_401,
    });
  });

  test('durations of 1 ns are caught', async () => {
    const trace = await intercepted('rusticl-fake-times');
    expect([...trace.commands.start]).toEqual(Array(22).fill(NaN));
    expect(warningCodes(trace)).toContain('false-timestamps');
  });

  const slice = (tid, name = 'clEnqueueReadBuffer') =>
    `{"ph":"X","pid":1,"tid":${tid},"name":"${name}","ts":1.000,"dur":2.000}`;

  test('in stages, threads 5.1 and 5.10 are different queues', async () => {
    const trace = await read(
      `[${slice('5.1', 'clEnqueueReadBuffer (Execution)')},${slice('5.10', 'k (Execution)')}]`,
    );
    expect(trace.queues.map(({ name }) => name)).toEqual(['queue 1', 'queue 10']);
  });

  test('with a track a kernel, the queues are said to be unknown', async () => {
    const trace = await read(`[${slice('"a"')},${slice('"b"', 'b')},${slice(7, 'clFinish')}]`);
    expect([trace.commands.count, trace.hostCalls.count, trace.queues.length]).toEqual([2, 1, 1]);
    expect(warningCodes(trace)).toContain('queues-unknown');
  });

  test('a start that a child process overwrote loses only what was overwritten', async () => {
    const trace = await read(
      `[\n${slice(1.1)}\n]\n\0\0\0\0ur":3.0,"args":{"id":4}},\n${slice(1.1)},\n${slice(1.1, 'a"b')},\n${slice(1.1, 'C:\\k')}\n]`,
    );
    expect(rowsOf(trace).map(({ name }) => name)).toEqual([
      'clEnqueueReadBuffer',
      'clEnqueueReadBuffer',
      'C:\\k',
    ]);
    expect(trace.warnings.at(-1).message).toMatch(/damaged: 2 events could not/);
  });
});

describe('PyTorch 2.11’s profiler, on an H100', () => {
  // The default stream uploads 1 MiB, clones it, adds the two and downloads the sum. Before that
  // download, a second stream uploads 4 MiB of pinned memory, doubles it and downloads it.
  const recorded = () => read(fixture('pytorch/two-streams.json'));

  test('streams become queues, and memcpys transfers', async () => {
    const trace = await recorded();
    expect(trace.devices).toMatchObject([{ name: 'NVIDIA H100 80GB HBM3', type: 'gpu' }]);
    expect(trace.queues.map(({ name }) => name)).toEqual(['stream 7', 'stream 13']);
    expect(rowsOf(trace)).toMatchObject([
      { queue: 0, type: 'write', bytes: 2 ** 20, hostMemory: 'pageable' },
      { queue: 0, type: 'copy', bytes: 2 ** 20 },
      { queue: 0, type: 'kernel', range: { global: [32_768, 1, 1], local: [128, 1, 1] } },
      { queue: 1, type: 'write', bytes: 2 ** 22, hostMemory: 'pinned', duration: 94_176 },
      { queue: 1, type: 'kernel', name: expect.stringContaining('MulFunctor') },
      { queue: 1, type: 'read', bytes: 2 ** 22, hostMemory: 'pinned' },
      { queue: 0, type: 'read', bytes: 2 ** 20, hostMemory: 'pageable' },
    ]);
    expect([...trace.hostCalls.command].filter((row) => row >= 0)).toEqual([0, 1, 2, 3, 4, 5, 6]);
    expect(warningCodes(trace)).toEqual(
      expect.arrayContaining(['import-limits', 'import-annotations']),
    );
  });

  test('the gaps are put down to the host, which launched each command late', async () => {
    const trace = await recorded();
    expect(trace.commands.start[3] - trace.commands.queued[3]).toBe(13_555);
    expect(analyse(trace).findings.map(({ code }) => code)).toContain('host-bound');
  });
});

describe('any Chrome trace', () => {
  const spans = (trace) =>
    rowsOf(trace).map(({ name, start, duration }) => [name, start, duration]);

  test.each([
    '[{"ph":"X","name":"a","ts":1,"dur":2}]',
    '[{"ph":"X","name":"a","ts":1,"dur":2},]',
    '[{"ph":"X","name":"a","ts":1,"dur":2},{"ph":"X","name":"b","ts":',
    '{"meta":5,"version":"x","traceEvents":[{"ph":"X","name":"a","ts":"1","dur":"2.0","pid":"p","tid":"t",}],"displayTimeUnit":"ms"}',
    '[{"ph":"X","name":"a","ts":1e0,"dur":0.2e1,"args":{"rate":NaN}}',
    '[{"ph":"E","ts":3},{"ph":"B","name":"a","ts":1}]',
    '[{"ph":"b","name":"a","id":"0x1","ts":1,"tid":1},{"ph":"e","id":"0x1","ts":3,"tid":2}]',
  ])('%s is one span', async (text) => {
    const trace = await read(text);
    expect(spans(trace)).toEqual([['a', 0, 2000]]);
    expect(trace.origin).toBe(1000n);
  });

  test('begins and ends pair up when nested, back to back and unsorted', async () => {
    const events = [
      ['E', 9],
      ['B', 0, 'outer'],
      ['B', 1, 'first'],
      ['E', 4],
      ['B', 4, 'second'],
      ['E', 6],
      ['B', 20, 'open'],
    ];
    const trace = await read(events.map(([ph, ts, name]) => ({ ph, ts, name })));
    expect(spans(trace)).toEqual([
      ['outer', 0, 9000],
      ['first', 1000, 3000],
      ['second', 4000, 2000],
      ['open', NaN, NaN],
    ]);
  });

  test('an id is the same however its number is written', async () => {
    const events = ['7', '7.0', '7e0', '"7"'].map((id) => `{"ph":"X","pid":${id},"ts":1,"dur":2}`);
    expect((await read(`[${events.join()}]`)).processes).toMatchObject([{ pid: 7 }]);
  });

  test('times since 1970 keep their nanoseconds', async () => {
    const trace = await read(
      '[{"ph":"X","name":"a","ts":1798176144678665.408,"dur":11.25},{"ph":"X","name":"b","ts":1798176144678665.409,"dur":1}]',
    );
    expect(trace.origin).toBe(1798176144678665408n);
    expect(spans(trace)).toEqual([
      ['a', 0, 11_250],
      ['b', 1, 1000],
    ]);
  });

  test('whatever is skipped is counted', async () => {
    const trace = await read([
      { ph: 'C', ts: 1 },
      { ph: 'C', ts: 2 },
      { ph: 'X', dur: 1 },
      { ph: 'X', ts: 1, dur: -1 },
      { ph: 'E', ts: 1 },
    ]);
    expect(trace.warnings.at(-1).message).toMatch(
      /counter events: 2; events without a time: 1; complete events without a usable duration: 1; ends without a beginning: 1/,
    );
    expect(analyse(trace).partial).toEqual([expect.stringContaining('end of 3 slices')]);
  });
});
