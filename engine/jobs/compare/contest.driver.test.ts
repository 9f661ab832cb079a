import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startJob } from '#engine/client/start-job.ts';
import { installation } from '#engine/host/installation.ts';
import { TraceAssembler } from '#core/trace/assembler.ts';
import { describeEachDriver } from '../../testing/drivers.ts';

describeEachDriver('a comparison', ({ device, choice }) => {
  test('times, checks and traces each ordering that the device accepts', async () => {
    const orderings = ['in-order', 'out-of-order', 'queues:2+pinned'];
    const path = join(installation.samples, 'pipeline/pipeline.workload.json');
    const target = { path, parameters: { chunks: '2', n: '1024', rounds: '1' } };
    const assemblers = orderings.map(() => new TraceAssembler());
    const outcome = await startJob(
      'compare',
      { device: choice, target, orderings, rounds: 3 },
      (event) => {
        if (event.kind === 'capture') assemblers[event.trace].add(event.event);
      },
    ).outcome;

    const ran = { outputsMatch: true, samplesNs: Array(3).fill(expect.any(Number)) };
    const refused = { verdict: 'unsupported', outputsMatch: null, medianNs: null };
    expect(outcome).toMatchObject({
      ok: true,
      result: { comparison: { results: [ran, device.outOfOrder ? ran : refused, ran] } },
    });
    expect(assemblers.map(({ commandCount }) => commandCount)).toEqual([
      6,
      device.outOfOrder ? 6 : 0,
      6,
    ]);
    expect(assemblers[2].finish().meta.ordering).toBe('queues:2+pinned');
  });
});
