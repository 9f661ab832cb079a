import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { defaultOrdering } from '#core/workload/file/resolve.ts';
import { SAMPLES } from '#core/workload/file/samples.ts';
import { readTextFile } from '#system/files.ts';
import { installation } from '#system/installation/index.ts';
import { loadTarget } from '#engine/worker/jobs/target/load.ts';
import { describeEachDriver, type TestDriver } from '#engine/testing/drivers.ts';

const pathOf = (name: string) => join(installation.samples, name, `${name}.workload.json`);
const sum = (count: number, term: (index: number) => number) =>
  Array.from({ length: count }, (_, index) => term(index)).reduce((a, b) => a + b, 0);

function churn(state: number, rounds: number): number {
  for (let round = 0; round < rounds; round++) state = (state + (Math.imul(state, state) | 5)) | 0;
  return state >>> 0;
}

function expectEach(
  actual: ArrayLike<number>,
  wanted: (index: number) => number,
  tolerance = 0,
): void {
  expect(actual.length).toBeGreaterThan(0);
  const wrong = Array.from(actual).findIndex(
    (value, index) => !(Math.abs(value - wanted(index)) <= tolerance),
  );
  expect(wrong, wrong < 0 ? '' : `${actual[wrong]} is not ${wanted(wrong)}`).toBe(-1);
}

test('the list of samples agrees with their files', async () => {
  const files = readdirSync(installation.samples, { recursive: true, encoding: 'utf8' });
  expect(files.filter((file) => file.endsWith('.workload.json')).sort()).toEqual(
    SAMPLES.map(({ file }) => file).sort(),
  );
  for (const { name, ordering } of SAMPLES) {
    const { document } = parseWorkload(await readTextFile(pathOf(name)), pathOf(name));
    expect(defaultOrdering(document), name).toBe(ordering);
  }
});

/** Runs a sample once, at a size that the host can check. */
const runnerOn = ({ device, open }: TestDriver) =>
  async function run(name: string, sizes: Record<string, number> = {}, ordering?: string) {
    const parameters = Object.fromEntries(
      Object.entries(sizes).map(([key, size]) => [key, `${size}`]),
    );
    const context = { emit: () => undefined, openSession: open };
    const { session, workload } = await loadTarget({ path: pathOf(name), parameters }, context);
    const usable =
      !device.outOfOrder && workload.ordering === 'out-of-order' ? 'queues:2' : workload.ordering;
    const prepared = session.prepare(planFor(workload, ordering ?? usable));
    onTestFinished(() => prepared.release());
    const collector = new TraceCollector();
    await prepared.run({ onCapture: (event) => collector.add(event) });
    const bytes = (memory: string, side: 'host' | 'device' = 'host') =>
      new Uint8Array(Buffer.concat([...session.read(memory, side)]));
    return {
      trace: collector.finish(),
      bytes,
      floats: (memory: string) => new Float32Array(bytes(memory).buffer),
      uints: (memory: string, side?: 'device') => new Uint32Array(bytes(memory, side).buffer),
    };
  };

describeEachDriver('samples', (driver) => {
  const { device, testDespite } = driver;
  const given = (ability: 'outOfOrder' | 'images' | 'onDeviceQueue') =>
    test.skipIf(!device[ability]);

  const run = runnerOn(driver);

  test.each(['queues:3+pinned', 'blocking', 'by-stage+breadth'])(
    'pipeline under %s',
    async (ordering) => {
      const { floats } = await run('pipeline', { n: 512, rounds: 32 }, ordering);
      for (let chunk = 0; chunk < 8; chunk++) {
        const input = floats(`input.${chunk}`);
        expectEach(floats(`output.${chunk}`), (i) => Math.sqrt(1 + input[i]), 1e-5);
      }
    },
  );

  test('vector-add', async () => {
    const { floats } = await run('vector-add', { n: 4096 });
    const [a, b] = ['a', 'b'].map(floats);
    expect(a).not.toEqual(b);
    for (const name of ['sum', 'sum4']) expectEach(floats(name), (i) => Math.fround(a[i] + b[i]));
  });

  test('mandelbrot', async () => {
    const [width, height, iterations] = [64, 48, 20];
    const escape = (await run('mandelbrot', { width, iterations })).uints('escape');
    const differing = escape.filter((steps, i) => {
      const [cx, cy] = [
        -2.2 + (3.2 * ((i % width) + 0.5)) / width,
        -1.2 + (2.4 * (Math.floor(i / width) + 0.5)) / height,
      ];
      let [x, y, count] = [0, 0, 0];
      for (; count < iterations && x * x + y * y <= 4; count++)
        [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
      return count !== steps;
    });
    // At the set's edge, single and double precision may part ways.
    expect(differing.length).toBeLessThan(5);
  });

  test('matmul, at a size that is no multiple of the tile', async () => {
    const n = 71;
    const { floats } = await run('matmul', { n });
    const [a, b] = ['a', 'b'].map(floats);
    const product = (i: number) => sum(n, (k) => a[i - (i % n) + k] * b[k * n + (i % n)]);
    for (const name of ['naiveProduct', 'tiledProduct']) expectEach(floats(name), product, 1e-4);
  });

  test('transpose, at a size that is no multiple of the tile', async () => {
    const n = 45;
    const { floats } = await run('transpose', { n });
    const matrix = floats('in');
    for (const name of ['byNaive', 'byTiled', 'byPadded'])
      expectEach(floats(name), (i) => matrix[(i % n) * n + Math.floor(i / n)]);
  });

  test.each([
    { tileM: 16, tileN: 16, tileK: 16, workM: 1, workN: 1, width: 1 },
    { tileM: 32, tileN: 64, tileK: 8, workM: 2, workN: 8, width: 4 },
  ])('tiled-product with %j', async (sizes) => {
    const n = 128;
    const { floats } = await run('tiled-product', { n, ...sizes });
    const [a, b] = ['a', 'b'].map(floats);
    const product = (i: number) => sum(n, (k) => a[i - (i % n) + k] * b[k * n + (i % n)]);
    expectEach(floats('c'), product, 1e-4);
  });

  test('diamond', async () => {
    const { uints } = await run('diamond', { rounds: 40 });
    const branch = (i: number, salt: number) => churn(churn(i + 1, 10) + salt, 40);
    expectEach(uints('result'), (i) => (branch(i, 2) ^ branch(i, 3)) >>> 0);
  });

  test('many-queues', async () => {
    const { uints, trace } = await run('many-queues', { rounds: 10 }, 'queues:32');
    expect(trace.queues).toHaveLength(32);
    for (let task = 0; task < 32; task++) {
      expectEach(uints(`result.${task}`, 'device'), (i) => churn(1 + task * 16 + i, 10));
    }
  });

  test('increment', async () => {
    expect([...(await run('increment', { launches: 50 })).uints('counter')]).toEqual([50]);
  });

  test('normalize', async () => {
    const { floats } = await run('normalize', { n: 4096, groups: 8 });
    const vector = floats('vector');
    const length = Math.hypot(...vector);
    for (const name of ['byOneGroup', 'byTwoKernels'])
      expectEach(floats(name), (i) => vector[i] / length, 1e-6);
  });

  given('images')('blur (needs images)', async () => {
    const [width, height] = [32, 16];
    const { bytes } = await run('blur', { width, height, radius: 1 });
    const source = bytes('source');
    const clamp = (value: number, size: number) => Math.min(Math.max(value, 0), size - 1);
    const mean = (i: number) =>
      sum(9, (tap) => {
        const x = clamp(((i >> 2) % width) + (tap % 3) - 1, width);
        const y = clamp(Math.floor(i / 4 / width) + Math.floor(tap / 3) - 1, height);
        return source[(y * width + x) * 4 + (i % 4)];
      }) / 9;
    expectEach(bytes('blurred'), mean, 1);
  });

  test('kirchhoff', async () => {
    const [side, depth, samples] = [8, 10, 20];
    const { floats } = await run('kirchhoff', { side, depth });
    const traces = floats('traces');
    const migrated = (i: number) =>
      sum(side * side, (receiver) => {
        const z = Math.floor(i / side ** 2);
        const [dx, dy] = [
          (receiver % side) - (i % side),
          Math.floor(receiver / side) - (Math.floor(i / side) % side),
        ];
        if (Math.max(Math.abs(dx), Math.abs(dy)) > Math.floor(z / 4)) return 0;
        const range = Math.hypot(dx, dy, z + 1);
        const [before, after] = traces.subarray(receiver * samples + Math.floor(range));
        return ((before + (after - before) * (range % 1)) * (z + 1)) / range ** 2;
      });
    expectEach(floats('volume'), migrated, 1e-4);
  });

  const wrongSwitch = { driver: /Oclgrind/, reason: 'its optimised switch takes the wrong case' };
  testDespite([wrongSwitch], 'task-parallel', async () => {
    const { uints } = await run('task-parallel', { groups: 8, rounds: 3 });
    const bitsSet = (i: number) =>
      sum(
        6,
        (round) =>
          churn(i, round + 1)
            .toString(2)
            .replaceAll('0', '').length,
      );
    expectEach(
      uints('result'),
      (i) => [i * i, churn(i, 3), bitsSet(i), churn(i, 24)][(i >> 5) % 4],
    );
  });

  given('outOfOrder')('gated (needs an out-of-order queue)', async () => {
    const { uints, trace } = await run('gated', { n: 256, rounds: 5 });
    expectEach(uints('result'), (i) => churn(churn(i + 1, 5) + 1, 5));
    const behind = trace.commands.name.indexOf(trace.names.indexOf('behind'));
    expect(trace.commands.start[behind]).toBeGreaterThan(40e6);
    expect(analyse(trace).hazards).toEqual([]);
  });

  test('race has one hazard as written, and none in order', async () => {
    const sizes = { n: 256, rounds: 5 };
    expect(analyse((await run('race', sizes)).trace).hazards).toHaveLength(1);
    const { uints, trace } = await run('race', sizes, 'by-stage');
    expect(analyse(trace).hazards).toEqual([]);
    expectEach(uints('target'), (i) => churn(i + 1, 5));
  });

  given('onDeviceQueue')('device-enqueue (needs an on-device queue)', async () => {
    const { uints } = await run('device-enqueue', { share: 64, rounds: 5 });
    expectEach(uints('result'), (i) => churn(i + 1, 5));
  });

  test('two-devices (needs two devices, or one that can be split)', async ({ skip }) => {
    const { uints, trace } = await run('two-devices', { n: 256, rounds: 5 }).catch((error) => {
      if (!/needs 2 devices/.test(error.message)) throw error;
      return skip('a second device');
    });
    const seeds = uints('secondSeeds');
    expectEach(uints('result'), (i) => (churn(i + 1, 5) ^ churn(seeds[i] + 1, 5)) >>> 0);
    expect(trace.queues).toMatchObject([{ device: 0 }, { device: 1 }]);
  });
});

describeEachDriver(
  'samples',
  (driver) => {
    const run = runnerOn(driver);

    test('cuda-matmul, at a size that is no multiple of the tile', async () => {
      const n = 71;
      const { floats } = await run('cuda-matmul', { n });
      const [a, b] = ['a', 'b'].map(floats);
      const product = (i: number) => sum(n, (k) => a[i - (i % n) + k] * b[k * n + (i % n)]);
      for (const name of ['naiveProduct', 'tiledProduct']) expectEach(floats(name), product, 1e-4);
    });

    test.each(['queues:3+pinned', 'blocking', 'graph', 'graph+pinned'])(
      'cuda-pipeline under %s',
      async (ordering) => {
        const { floats } = await run('cuda-pipeline', { n: 512, rounds: 32 }, ordering);
        for (let chunk = 0; chunk < 8; chunk++) {
          const input = floats(`input.${chunk}`);
          expectEach(floats(`output.${chunk}`), (i) => Math.sqrt(1 + input[i]), 1e-5);
        }
      },
    );

    test('hyper-q', async () => {
      const { uints, trace } = await run('hyper-q', { rounds: 10 });
      expect(trace.queues).toHaveLength(32);
      for (let task = 0; task < 32; task++)
        expectEach(uints(`result.${task}`, 'device'), (i) => churn(1 + task * 16 + i, 10));
    });

    test('dynamic-parallelism, with the children’s time after the parent’s', async () => {
      const rounds = 100_000;
      const { uints, trace } = await run('dynamic-parallelism', { children: 2, share: 64, rounds });
      expectEach(uints('result'), (i) => churn(i + 1, rounds));
      const { start, end, complete } = trace.commands;
      // No GPU does a round in a nanosecond.
      expect(complete[0] - start[0]).toBeGreaterThan(rounds);
      expect(complete[0]).toBeGreaterThan(end[0]);
    });
  },
  ['cuda'],
);
