import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { max, range, sum } from 'd3';
import { expect, test } from 'vitest';
import type { MemorySpec, Operation } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { NDRange } from '#core/trace/model.ts';
import { isPocl } from '#core/workload/device/choose.ts';
import { correlation } from '#core/analysis/work-groups/correlation.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { scratchFolder } from '../../../../cli/testing/run-cli.ts';
import { describeEachDriver } from '../../../testing/drivers.ts';
import { launch, planOf, run } from '../../../testing/plans.ts';
import { measureWorkGroups } from './measure.ts';

const COMMON = `
#define ITEM (get_global_id(0) - get_global_offset(0) + get_global_size(0) * (get_global_id(1) - get_global_offset(1) + get_global_size(1) * get_global_id(2)))
#define GROUP (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))
float toil(float x, int load) {
  for (int i = 0; i < 400 * load; i++) x = x * 0.999f + 0.5f;
  return x;
}
`;
const SIGNATURE = 'void work(global float* out, global const int* loads)';
const PLAIN = `kernel ${SIGNATURE} { out[ITEM] = toil(out[ITEM], loads[GROUP]); }`;
const WITH_LOCALS = `{ \\
  local float tile[16]; \\
  size_t l = get_local_id(0); \\
  tile[l] = ITEM; \\
  barrier(CLK_LOCAL_MEM_FENCE); \\
  if (l == 15) return; \\
  out[ITEM] = toil(l, loads[GROUP]) + tile[15 - l]; \\
}`;

/** From 1 to 11, in an order that no transposing or mirroring of the groups keeps. */
const LOADS = range(4096).map((group) => 1 + ((group * group + 3 * group + (group >> 2)) % 11));
const LINE = { global: [1024], local: [16] };

describeEachDriver('work-group times', ({ device, open }) => {
  const hasClock = device.groupClock !== null;
  const hasStandardClock = device.extensions.includes('cl_khr_kernel_clock');

  async function measure(text: string, ndRange: NDRange = LINE, setting = {}) {
    const {
      options = '',
      path = '/kernels/test.cl',
      edits,
      args = [],
      before = [],
      loads = LOADS,
      step,
      change = (opened) => opened,
    } = setting;
    const session = change(await open());
    const program = {
      name: 'main',
      options,
      edits,
      code: { kind: 'source', files: [{ path, text: COMMON + text }] },
    };
    await session.build(program);
    const buffer = (name, type, count, values): MemorySpec => ({
      kind: 'buffer',
      name,
      element: vectorLayout(type),
      bytes: 4 * count,
      contents: { kind: 'values', values },
    });
    const memories = [
      buffer('out', 'float', productOf(ndRange.global), [1]),
      buffer('loads', 'int', LOADS.length, loads),
      buffer('spare', 'int', LOADS.length, LOADS),
    ];
    for (const memory of memories) await session.allocate(memory);
    const [writes, reads] = memories.map(({ name, bytes }) => [{ memory: name, offset: 0, bytes }]);
    const kernel = { ...launch('work', ndRange, 'out', 'loads', ...args), reads, writes };
    const plan = planOf([...before, kernel]);
    const result = await measureWorkGroups({
      session,
      memories,
      plan,
      step,
      emit() {},
    });
    return { ...result, session, plan };
  }

  async function timesOf(...given: Parameters<typeof measure>) {
    const { workGroups, warnings } = await measure(...given);
    expect(warnings).toEqual([]);
    return workGroups[0];
  }

  function expectToFollowLoads({ duration }) {
    expect(correlation(duration, LOADS.slice(0, duration.length))).toBeGreaterThanOrEqual(0.95);
  }

  test.runIf(!hasClock)(
    'without a clock, gives the order of starting and no durations',
    async () => {
      const times = await timesOf(PLAIN, { global: [32], local: [4] }, { loads: [0] });
      expect(times.clock).toBe('order');
      expect([...times.start.slice().sort()]).toEqual(range(8));
      expect(times.duration.every(Number.isNaN)).toBe(true);
    },
  );

  const clocked = test.runIf(hasClock);

  clocked.each([
    { ...LINE, shape: [64, 1, 1] },
    { global: [48, 20], local: [4, 4], shape: [12, 5, 1] },
    { global: [20, 8, 6], local: [4, 2, 2], shape: [5, 4, 3] },
  ])('follow known work over $global', async ({ shape, ...ndRange }) => {
    const times = await timesOf(PLAIN, ndRange);
    expect(times).toMatchObject({ shape, method: 'in-body', local: ndRange.local, command: 0 });
    expect(times.timedToPlain).toBeGreaterThan(0);
    expectToFollowLoads(times);
  });

  clocked('are nanoseconds: one long group takes as long as its launch', async () => {
    const { workGroups, session, plan } = await measure(
      PLAIN,
      { global: [1], local: [1] },
      { loads: [2000] },
    );
    const { commands } = (await run(session, plan, { repeats: 15 })).trace;
    const launchNs = Math.min(...commands.end.map((end, row) => end - commands.start[row]));
    expect(workGroups[0].duration[0] / launchNs).toBeGreaterThan(0.6);
    expect(workGroups[0].duration[0] / launchNs).toBeLessThan(1.6);
  });

  clocked('show the one group that does 1,000 times the work', async () => {
    const { duration } = await timesOf(PLAIN, LINE, {
      loads: range(64).map((group) => (group === 41 ? 1000 : 1)),
    });
    expect(duration.indexOf(max(duration)!)).toBe(41);
    expect(duration[41] / sum(duration)).toBeGreaterThan(0.8);
  });

  clocked('survive local variables, a barrier, an early return and a required size', async () => {
    const text = `__attribute__((reqd_work_group_size(16, 1, 1))) kernel ${SIGNATURE} ${WITH_LOCALS}`;
    const times = await timesOf(text, { global: [1024] });
    expect(times).toMatchObject({ method: 'in-body', local: [16] });
    expectToFollowLoads(times);
  });

  clocked('survive a local argument, a global offset, a prototype and -Werror', async () => {
    const header =
      'kernel void work(global float* out, global const int* loads, local float* tile)';
    const text = `${header};\n${header} ${WITH_LOCALS.replace('local float tile[16];', '')}`;
    const setting = { args: [{ kind: 'local', bytes: 64 }], options: '-Werror' };
    const times = await timesOf(text, { ...LINE, offset: [4096] }, setting);
    expect(times).toMatchObject({ method: 'in-body', shape: [64, 1, 1] });
    expectToFollowLoads(times);
  });

  clocked('take the local size that the driver chose', async () => {
    const { shape, local, duration } = await timesOf(PLAIN, { global: [96, 64] }, { loads: [1] });
    expect([shape[0] * local![0], shape[1] * local![1]]).toEqual([96, 64]);
    expect(duration.every((ns) => ns > 0)).toBe(true);
  });

  test.runIf(device.nonUniformWorkGroups)('count a non-uniform edge group', async () => {
    const { shape, start } = await timesOf(
      PLAIN,
      { global: [1000], local: [64] },
      { options: '-cl-std=CL2.0', loads: [0] },
    );
    expect(shape).toEqual([16, 1, 1]);
    expect(start[15]).toBeGreaterThanOrEqual(0);
  });

  clocked('come from a wrapper where a macro makes the kernel', async () => {
    const times = await timesOf(`#define MAKE ${PLAIN}\nMAKE`);
    expect(times.method).toBe('wrapper');
    expectToFollowLoads(times);
  });

  clocked('come from a wrapper that does not corrupt local variables', async () => {
    const times = await timesOf(`#define MAKE kernel ${SIGNATURE} ${WITH_LOCALS}\nMAKE`);
    expect(times.method).toBe(isPocl(device) ? 'serial-wrapper' : 'wrapper');
    expectToFollowLoads(times);
  });

  clocked('are taken in the body of a kernel that lives in a header', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'work.h'), PLAIN);
    const times = await timesOf('#include "work.h"', LINE, { path: join(folder, 'main.cl') });
    expect(times.method).toBe('in-body');
  });

  clocked('are those of a header’s unsaved text', async () => {
    const folder = scratchFolder();
    const edits = { [join(folder, 'work.h')]: PLAIN, [join(folder, 'other.h')]: '' };
    for (const path of Object.keys(edits)) writeFileSync(path, '#error saved');
    const text = '#include "other.h"\n#include "work.h"';
    const times = await timesOf(text, LINE, { path: join(folder, 'main.cl'), edits });
    expect(times.method).toBe('in-body');
  });

  clocked('use the inputs that earlier steps give the kernel', async () => {
    const [from, to] = ['spare', 'loads'].map((memory) => ({
      memory,
      offset: 0,
      bytes: 4 * LOADS.length,
    }));
    const before: Operation[] = [
      { type: 'marker', name: 'm' },
      { type: 'copy', name: 'c', from, to },
    ];
    const times = await timesOf(PLAIN, LINE, { before, loads: [1] });
    expect(times.command).toBe(2);
    expectToFollowLoads(times);
  });

  clocked('are withheld when the timed copy gives another output', async () => {
    const text = `kernel ${SIGNATURE} {\n#ifdef CLSCOPE_ENTER\n  out[ITEM] = 7;\n#endif\n}`;
    const { workGroups, warnings } = await measure(text);
    expect(workGroups).toEqual([]);
    expect(warnings[0].message).toMatch(/work were not measured.*out differs .* 1,024 elements/);
  });

  clocked('are those of the kernel, where a barrier would have its loop vectorised', async () => {
    const text = `kernel ${SIGNATURE} {
      float x = out[ITEM], y = get_local_id(0);
      for (int i = 0; i < 256; i++) { x = mad(y, 0.5f, x * 0.25f); y = mad(x, 0.5f, y * 0.25f); }
      out[ITEM] = y;
    }`;
    const { workGroups, session, plan } = await measure(text, { global: [256], local: [256] });
    const { commands } = (await run(session, plan, { repeats: 25 })).trace;
    const launchNs = Math.min(...commands.end.map((end, row) => end - commands.start[row]));
    // On a GPU so short a launch is mostly overhead.
    expect(workGroups[0].duration[0] / launchNs).toBeGreaterThan(device.type === 'cpu' ? 0.25 : 0);
    expect(workGroups[0].timedToPlain).toBeGreaterThan(0.5);
  });

  clocked.each([
    ['#ifdef', /took .*% of the kernel’s time/],
    ['#ifndef', /add up to a launch of at least/],
  ])('are withheld when the timed copy does other work (%s)', async (condition, reason) => {
    const text = `${condition} CLSCOPE_ENTER\n#define LOAD 1\n#else\n#define LOAD 100\n#endif
      kernel ${SIGNATURE} { out[ITEM] = toil(out[ITEM], LOAD) < 0; }`;
    const { workGroups, warnings } = await measure(text, { global: [8], local: [4] });
    expect(workGroups).toEqual([]);
    expect(warnings[0].message).toMatch(reason);
  });

  test.runIf(hasStandardClock).each([
    ['-cl-std=CL1.2', ''],
    ['', 'float t = 1; float* p = &t; private float* q = p;'],
    ['', '#if __OPENCL_C_VERSION__ >= 200\nout[ITEM] += 9;\n#endif'],
  ])('leave the kernel’s language version as it is (%#)', async (options, statement) => {
    const text = PLAIN.replace('{', `{\n${statement}\n`);
    expect((await timesOf(text, LINE, { options, loads: [1] })).clock).toBe(
      device.groupClock?.name,
    );
  });

  clocked.each([
    ['stands still', { ticksSpun: () => 0 }],
    ['wraps', { ticksSpun: () => null }],
    ['builds no copy', { async *timedCopies() {} }],
  ])('come from the next clock where the first %s', async (_, fault) => {
    const change = (session) => ({
      ...session,
      async *groupClocks(...given) {
        for await (const clock of session.groupClocks(...given))
          yield clock.name === device.groupClock?.name ? { ...clock, ...fault } : clock;
      },
    });
    const { clock } = await timesOf(PLAIN, LINE, { change, loads: [1] });
    expect(clock).toMatch(hasStandardClock ? /^kernel-clock/ : /^order$/);
  });

  test('refuse a step that does not exist', async () => {
    await expect(measure(PLAIN, LINE, { step: 'wrok' })).rejects.toThrow(
      'No kernel step is named "wrok"',
    );
  });
});
