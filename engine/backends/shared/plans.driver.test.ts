import { expect, test } from 'vitest';
import type { Operation, PlanCommand } from '#core/workload/plan/model.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import {
  CallCode,
  COMMAND_STATUSES,
  COMMAND_TYPES,
  listAt,
  NONE,
  type Trace,
} from '#core/trace/model.ts';
import { BOTH_APIS, describeEachDriver } from '../../testing/drivers.ts';
import {
  buffer,
  build,
  launch,
  planOf,
  read,
  run,
  value,
  valuesIn,
  write,
} from '../../testing/plans.ts';

const ADD = 'kernel void add(global int* a, int n) { a[get_global_id(0)] += n; }';
const add = (amount: number, items = 4) => launch('add', items, 'a', value('int', amount));
const on = (queue: number, operation: Operation, ...waitsFor: number[]): PlanCommand => ({
  operation,
  queue,
  waitsFor,
});
const gate = (delayNs: number, status = 0): Operation => ({
  type: 'user',
  name: 'gate',
  delayNs,
  status,
});
const inOrder = { device: 0, outOfOrder: false };
const statusesOf = (trace: Trace) =>
  [...trace.commands.status].map((code) => COMMAND_STATUSES[code]);

describeEachDriver(
  'plans',
  ({ device, open }) => {
    const isCuda = device.api === 'cuda';

    async function prepare(deviceCount = 1) {
      const session = await open(deviceCount);
      await build(session, ADD);
      return { session, a: await buffer(session, 'a', 'int', 4, { kind: 'iota' }) };
    }

    for (const hostMemory of ['pageable', 'pinned'] as const) {
      test(`uploads, computes and downloads through ${hostMemory} memory`, async () => {
        const { session, a } = await prepare();
        const { trace } = await run(
          session,
          planOf([write(a), add(10), add(100), read(a)], { hostMemory }),
        );
        expect(valuesIn(session, 'a', 'int', 'host')).toEqual([110, 111, 112, 113]);
        const { type, start, end, bytes, traits } = trace.commands;
        expect([...type].map((code) => COMMAND_TYPES[code])).toEqual([
          'write',
          'kernel',
          'kernel',
          'read',
        ]);
        expect([...bytes]).toEqual([16, NaN, NaN, 16]);
        expect(trace.traits[traits[0]].hostMemory).toBe(hostMemory);
        expect(trace.devices[0].timing).toBe(device.trueTimestamps ? 'device' : 'host');
        for (const row of [1, 2, 3]) expect(start[row]).toBeGreaterThanOrEqual(end[row - 1]);
      });
    }

    test('restores both sides before each repeat, and captures no warm-up', async () => {
      const { session, a } = await prepare();
      const { trace, elapsedNs } = await run(session, [add(1), on(0, read(a), 0)], {
        warmUps: 2,
        repeats: 3,
      });
      expect(valuesIn(session, 'a', 'int', 'host')).toEqual([1, 2, 3, 4]);
      expect(trace.commands.count).toBe(6);
      expect([...listAt(trace.commands.waitsFor, 5)]).toEqual([4]);
      expect(trace.meta.repeatsNs).toEqual(elapsedNs);
      expect(trace.hostCalls.kind.filter((kind) => kind === CallCode.untimed)).toHaveLength(2);

      await run(session, [write(a), add(1)], { repeats: 2 });
      expect(valuesIn(session, 'a', 'int')).toEqual([1, 2, 3, 4]);
      await run(session, [add(1)], { repeats: 3, restore: false });
      expect(valuesIn(session, 'a', 'int')).toEqual([4, 5, 6, 7]);
    });

    test('does not restore from pinned memory that a download has changed', async () => {
      const { session, a } = await prepare();
      for (const hostMemory of ['pinned', 'pageable', 'pinned', 'pinned', 'pageable'] as const) {
        await run(session, planOf([add(1), read(a)], { hostMemory }));
        expect(valuesIn(session, 'a', 'int', 'host')).toEqual([1, 2, 3, 4]);
      }
    });

    test('tells whether a memory still holds what was read from it', async () => {
      const { session } = await prepare();
      const before = [...session.read('a', 'device')];
      expect(session.stillHolds('a', 'device', before)).toBe(true);
      await run(session, [add(1)]);
      expect(session.stillHolds('a', 'device', before)).toBe(false);
      expect(session.stillHolds('a', 'host', before)).toBe(true);
    });

    test('copies, fills, maps and synchronises', async () => {
      const { session, a } = await prepare();
      const b = await buffer(session, 'b', 'int', 8);
      const maps: Operation[] = [
        { type: 'map', name: 'b', range: b, access: 'read-write' },
        { type: 'unmap', name: 'b', range: b, access: 'read-write' },
        { type: 'map', name: 'never unmapped', range: a, access: 'read' },
      ];
      const { trace } = await run(
        session,
        [
          { type: 'fill', name: 'b', range: b, layout: builtinLayout('int')!, value: 7 },
          { type: 'barrier', name: 'barrier' },
          {
            type: 'copy',
            name: 'a to b',
            from: { ...a, offset: 4, bytes: 8 },
            to: { ...b, offset: 16, bytes: 8 },
          },
          { type: 'marker', name: 'marker' },
          ...(isCuda ? [] : maps),
        ],
        { repeats: 2 },
      );
      expect(valuesIn(session, 'b', 'int')).toEqual([7, 7, 7, 7, 1, 2, 7, 7]);
      expect(new Set(statusesOf(trace))).toEqual(new Set(['complete']));
    });

    test('gives each kernel its own time, by whichever clock', async () => {
      const session = await open();
      await build(
        session,
        'kernel void spin(global volatile int* a, int n) { for (int i = 0; i < n; i++) a[get_global_id(0)]++; }',
      );
      const items = device.platform === 'Oclgrind' ? 1 : 1024;
      await buffer(session, 'a', 'int', items);
      const spin = (turns: number) => launch('spin', items, 'a', value('int', turns));
      const { commands } = (
        await run(session, [spin(1), spin(20_000), spin(1)], { warmUps: 1, repeats: 5 })
      ).trace;
      const typical = (step: number) =>
        [0, 3, 6, 9, 12]
          .map((first) => commands.end[first + step] - commands.start[first + step])
          .sort((a, b) => a - b)[2];
      expect(typical(1)).toBeGreaterThan(Math.max(typical(0), typical(2)));
    });

    test('keeps wait lists across queues', async () => {
      const { session, a } = await prepare();
      const chain = Array.from({ length: 60 }, (_, row) => ({
        ...on(row % 3, add(1), ...(row ? [row - 1] : [])),
        then: 'flush' as const,
      }));
      await run(
        session,
        planOf([...chain, on(0, read(a), 59)], { queues: [inOrder, inOrder, inOrder] }),
      );
      expect(valuesIn(session, 'a', 'int', 'host')).toEqual([60, 61, 62, 63]);
    });

    test.runIf(isCuda)('launches a graph, and times each of its nodes', async () => {
      const { session, a } = await prepare();
      const b = await buffer(session, 'b', 'int', 4);
      const other = launch('add', 4, 'b', value('int', 5));
      const steps = [write(a), on(0, add(1), 0), other, on(0, read(a), 1), on(0, read(b), 2)];
      const plan = planOf(steps, { asGraph: true, queues: [{ device: 0, outOfOrder: true }] });
      const { start, end } = (await run(session, plan, { warmUps: 1, repeats: 2 })).trace.commands;
      expect(['a', 'b'].map((name) => valuesIn(session, name, 'int', 'host'))).toEqual([
        [1, 2, 3, 4],
        [5, 5, 5, 5],
      ]);
      expect(start.filter((time, row) => time < end[row])).toHaveLength(10);
      for (const [row, before] of [
        [1, 0],
        [3, 1],
        [4, 2],
        [8, 6],
      ])
        expect(start[row]).toBeGreaterThanOrEqual(end[before]);
    });

    test('tells an out-of-order queue that was granted from one that was refused', async () => {
      const { session, a } = await prepare();
      const plan = planOf([add(1), on(0, add(2), 0), on(0, read(a), 1)], {
        queues: [{ device: 0, outOfOrder: true }],
      });
      if (device.outOfOrder) {
        expect((await run(session, plan)).trace.queues[0]).toMatchObject({
          outOfOrder: true,
          outOfOrderAsked: true,
        });
        expect(valuesIn(session, 'a', 'int', 'host')).toEqual([3, 4, 5, 6]);
      } else {
        await expect(run(session, plan)).rejects.toMatchObject({
          failure: { kind: 'unsupported' },
        });
      }
    });

    test('holds a kernel back until its user event is set, and streams in the meantime', async () => {
      const { session } = await prepare();
      await run(session, [add(1)]);
      const collector = new TraceCollector();
      const seen: string[] = [];
      const steps = [
        { ...on(0, add(1)), then: 'finish' as const },
        on(NONE, gate(500e6)),
        on(0, add(1), 1),
      ];
      const { trace } = await run(
        session,
        steps,
        {
          onCapture(event) {
            collector.add(event);
            if (event.kind === 'finished')
              seen.push(statusesOf(collector.snapshot())[2] ?? 'unfinished');
          },
        },
        collector,
      );
      // CUPTI gives its records by the buffer, once all of them are complete.
      if (!isCuda) expect(seen[0]).toBe('unfinished');
      expect(trace.commands.start[2] - trace.commands.end[0]).toBeGreaterThan(450e6);
      expect(valuesIn(session, 'a', 'int')).toEqual([2, 3, 4, 5]);
    });

    for (const [when, delayNs] of [
      ['before', 0],
      ['after', 100e6],
    ] as const) {
      test(`fails what waits for a user event that fails ${when} it is enqueued`, async ({
        skip,
      }) => {
        skip(isCuda, 'events that can fail');
        const { session, a } = await prepare();
        const collector = new TraceCollector();
        const pause = [on(NONE, gate(30e6)), { ...on(1, write(a), 1), then: 'finish' as const }];
        const plan = planOf(
          [on(NONE, gate(delayNs, -1)), ...pause, on(0, add(1), 0), on(0, read(a), 3)],
          { queues: [inOrder, inOrder] },
        );
        await expect(run(session, plan, { warmUps: 1, repeats: 2 }, collector)).rejects.toThrow(
          '"gate" was set to -1',
        );
        const trace = collector.finish();
        expect(statusesOf(trace)).toEqual(['failed', 'complete', 'complete', 'failed', 'failed']);
        expect(trace.commands.start[3]).toBeNaN();
      });
    }

    test('runs on two devices of one context', async ({ skip }) => {
      const prepared = await prepare(2).catch((error) =>
        error.failure?.kind === 'unsupported' ? null : Promise.reject(error),
      );
      if (!prepared) return skip('a second device');
      const { session, a } = prepared;
      const steps = [
        { ...on(0, add(1)), then: 'flush' as const },
        on(1, add(10), 0),
        on(1, read(a)),
      ];
      const { trace } = await run(
        session,
        planOf(steps, { queues: [inOrder, { ...inOrder, device: 1 }] }),
      );
      expect(valuesIn(session, 'a', 'int', 'host')).toEqual([11, 12, 13, 14]);
      expect(trace.queues.map((queue) => queue.device)).toEqual([0, 1]);
    });

    test('names the call, the status and the step that a driver refuses, and then runs on', async ({
      skip,
    }) => {
      skip(isCuda, 'OpenCL’s checks');
      const { session, a } = await prepare();
      const overlap: Operation = {
        type: 'copy',
        name: 'shift',
        from: { ...a, bytes: 12 },
        to: { ...a, offset: 4, bytes: 12 },
      };
      await expect(run(session, [add(1), overlap])).rejects.toThrow(
        'clEnqueueCopyBuffer failed for copy "shift": CL_MEM_COPY_OVERLAP (-8)',
      );
      await expect(run(session, [launch('add', 4, 'a', value('long', 1))])).rejects.toThrow(
        /clSetKernelArg failed for argument "n" of kernel "add": CL_INVALID_ARG_SIZE/,
      );
      await expect(
        run(session, [launch('add', 4, value('long', 1), value('int', 1))]),
      ).rejects.toThrow('Argument "a" of kernel "add"');
      await expect(run(session, [read({ ...a, offset: 8 })])).rejects.toThrow(
        'Bytes 8 to 24 are not a part of "a"',
      );
      await run(session, [add(1)]);
      expect(valuesIn(session, 'a', 'int')).toEqual([1, 2, 3, 4]);
    });

    test('says how many queues run at once, where the driver has such a limit', async () => {
      const session = await open();
      const { trace } = await run(session, [write(await buffer(session, 'a', 'int', 4))]);
      const isNvidia = device.vendor.includes('NVIDIA');
      expect(trace.meta.hardwareQueues).toBe(isNvidia ? 32 : undefined);
    });
  },
  BOTH_APIS,
);
