import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { thisMachine } from '../../../machine/machine.ts';
import { installation } from '#system/installation/index.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import { describeEachDriver } from '../../../testing/drivers.ts';

describeEachDriver('a comparison', ({ device, choice }) => {
  test('times, checks and traces each ordering that the device accepts', async () => {
    const orderings = ['in-order', 'out-of-order', 'queues:2+pinned'];
    const path = join(installation.samples, 'pipeline/pipeline.workload.json');
    const target = { path, parameters: { chunks: '2', n: '1024', rounds: '1' } };
    const collectors = orderings.map(() => new TraceCollector());
    const outcome = await thisMachine.start(
      'compare',
      { device: choice, target, orderings, rounds: 3 },
      (event) => {
        if (event.kind === 'capture') collectors[event.trace].add(event.event);
      },
    ).outcome;

    const ran = { outputsMatch: true, samplesNs: Array(3).fill(expect.any(Number)) };
    const refused = { verdict: 'unsupported', outputsMatch: null, medianNs: null };
    expect(outcome).toMatchObject({
      ok: true,
      result: { comparison: { results: [ran, device.outOfOrder ? ran : refused, ran] } },
    });
    expect(collectors.map(({ commandCount }) => commandCount)).toEqual([
      6,
      device.outOfOrder ? 6 : 0,
      6,
    ]);
    expect(collectors[2].finish().meta.ordering).toBe('queues:2+pinned');
  });

  // Only PoCL's cache shows when each thing was compiled.
  test.runIf(device.platform.startsWith('Portable'))(
    'with an empty compiler cache, all compiling is over before the first round',
    async () => {
      const cache = mkdtempSync(join(tmpdir(), 'clscope-test-'));
      onTestFinished(() => rmSync(cache, { recursive: true, force: true }));
      const compiledAt = () =>
        readdirSync(cache, { recursive: true, encoding: 'utf8' })
          .filter((name) => name.endsWith('.so'))
          .map((name) => statSync(join(cache, name)).mtimeMs);
      const path = join(installation.samples, 'vector-add/vector-add.workload.json');
      const orderings = ['in-order', 'in-order'];
      let firstRoundAt = NaN;
      const outcome = await thisMachine.start(
        'compare',
        { device: choice, target: { path, parameters: { n: '1024' } }, orderings, rounds: 1 },
        (event) => {
          if (event.kind === 'progress' && event.label.startsWith('Round'))
            firstRoundAt = Date.now();
        },
        { env: { POCL_CACHE_DIR: cache, POCL_KERNEL_CACHE: '1' } },
      ).outcome;
      expect(outcome.ok).toBe(true);
      expect(compiledAt()).toHaveLength(2);
      expect(Math.max(...compiledAt())).toBeLessThan(firstRoundAt + 1);
    },
  );
});
