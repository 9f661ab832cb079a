import { expect, test } from 'vitest';
import { describeEachDriver } from '../../testing/drivers.ts';
import { buffer, build, launch, run, value, valuesIn } from '../../testing/plans.ts';

const SIZES =
  'kernel void sizes(global int* a) { if (get_local_id(0) == 0) a[get_group_id(0)] = get_local_size(0); }';

describeEachDriver('NDRanges', ({ device, open }) => {
  test('runs three dimensions from a global offset', async () => {
    const session = await open();
    await build(
      session,
      `kernel void ids(global int* a) {
      size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      a[(z - 5) * 2 + x - 1] = 100 * z + 10 * y + x;
    }`,
    );
    await buffer(session, 'a', 'int', 4);
    const range = { global: [2, 1, 2], local: [1, 1, 2], offset: [1, 3, 5] };
    const { trace } = await run(session, [launch('ids', range, 'a')]);
    expect(valuesIn(session, 'a', 'int')).toEqual([531, 532, 631, 632]);
    expect(trace.traits[trace.commands.traits[0]].range).toEqual(range);
  });

  test('shares local memory within a group, and refuses more than there is', async () => {
    const session = await open();
    await build(
      session,
      `kernel void reverse(global int* a, local int* tile) {
      tile[get_local_id(0)] = a[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      a[get_global_id(0)] = tile[3 - get_local_id(0)];
    }`,
    );
    await buffer(session, 'a', 'int', 8, { kind: 'iota' });
    const reverse = (bytes: number) =>
      run(session, [launch('reverse', { global: [8], local: [4] }, 'a', { kind: 'local', bytes })]);
    await reverse(16);
    expect(valuesIn(session, 'a', 'int')).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
    await expect(reverse(device.localMemoryBytes + 4)).rejects.toThrow('of local memory');
  });

  test('states the largest group that runs, and no local memory where there is none', async () => {
    const session = await open();
    const [{ limits }] = (await build(session, SIZES)).kernels;
    expect(limits).toMatchObject({
      maxWorkGroupSize: device.maxWorkGroupSize,
      localMemoryBytes: 0,
    });
    await buffer(session, 'a', 'int', 1);
    const size = Math.min(limits.maxWorkGroupSize, device.maxWorkItemSizes[0]);
    await run(session, [launch('sizes', { global: [size], local: [size] }, 'a')]);
    expect(valuesIn(session, 'a', 'int')).toEqual([size]);
  });

  test('runs a kernel whose own variable fills NVIDIA’s local memory exactly', async ({ skip }) => {
    skip(!device.registersPerGroup, 'NVIDIA’s driver');
    const session = await open();
    await build(
      session,
      `kernel void full(global int* a) {
        local int all[${device.localMemoryBytes / 4}];
        all[a[0]] = 7; barrier(CLK_LOCAL_MEM_FENCE); a[0] = all[a[1]];
      }`,
    );
    await buffer(session, 'a', 'int', 2);
    await run(session, [launch('full', 1, 'a')]);
    expect(valuesIn(session, 'a', 'int')).toEqual([7, 0]);
  });

  for (const values of [70, 90, 120, 180]) {
    test(`states the largest group that ${values} values in registers allow`, async ({ skip }) => {
      skip(!device.registersPerGroup, 'a stated number of registers');
      const session = await open();
      const each = `_Pragma("unroll") for (int i = 0; i < ${values}; i++)`;
      const { kernels } = await build(
        session,
        `kernel void heavy(global float* a, int rounds) {
          float v[${values}];
          ${each} v[i] = a[i];
          while (rounds--) { ${each} v[i] = v[i] * v[(i + 1) % ${values}] + 1; }
          ${each} a[i] = v[i];
        }`,
      );
      await buffer(session, 'a', 'float', values);
      const runAt = (size: number) =>
        run(session, [launch('heavy', { global: [size], local: [size] }, 'a', value('int', 1))]);
      const { maxWorkGroupSize: largest } = kernels[0].limits;
      await runAt(largest);
      await expect(runAt(largest + 32)).rejects.toThrow(`this kernel allows ${largest}`);
    });
  }

  test('never pads a range, and uses the size that a kernel requires', async () => {
    const session = await open();
    await build(
      session,
      `${SIZES}\n${SIZES.replace('void sizes', '__attribute__((reqd_work_group_size(16, 1, 1))) void fixed')}`,
    );
    await buffer(session, 'a', 'int', 2);
    await expect(
      run(session, [launch('sizes', { global: [1000], local: [16] }, 'a')]),
    ).rejects.toThrow('1000 is not a multiple of the local size 16');
    await expect(
      run(session, [launch('fixed', { global: [32], local: [8] }, 'a')]),
    ).rejects.toThrow('reqd_work_group_size(16,1,1)');
    await run(session, [launch('fixed', 32, 'a')]);
    expect(valuesIn(session, 'a', 'int')).toEqual([16, 16]);
  });

  test('runs non-uniform work-groups', async ({ skip }) => {
    skip(!device.nonUniformWorkGroups, 'non-uniform work-groups');
    const session = await open();
    await build(session, SIZES, '-cl-std=CL2.0');
    await buffer(session, 'a', 'int', 16);
    await run(session, [launch('sizes', { global: [1000], local: [64] }, 'a')]);
    expect(valuesIn(session, 'a', 'int')).toEqual([...new Array(15).fill(64), 40]);
  });

  test('times the kernels that a kernel enqueues, or says that it cannot run them', async () => {
    const session = await open();
    const building = build(
      session,
      `kernel void parent(global uint* a, queue_t queue, int n) {
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{
        volatile uint count = 0;
        for (int i = 0; i < n; i++) count++;
        a[get_global_id(0)] = count;
      });
    }`,
      '-cl-std=CL2.0',
    );
    if (!device.onDeviceQueue) return expect(building).rejects.toThrow('has no on-device queue');
    await building;
    await buffer(session, 'a', 'uint', 2);
    const { trace } = await run(session, [
      launch('parent', 1, 'a', { kind: 'queue' }, value('int', 1e6)),
    ]);
    expect(valuesIn(session, 'a', 'uint')).toEqual([1e6, 1e6]);
    expect(trace.commands.complete[0]).toBeGreaterThan(trace.commands.end[0]);
  });
});
