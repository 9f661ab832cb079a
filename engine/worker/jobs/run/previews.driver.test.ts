import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { previewLength, previewValues } from '#core/workload/file/preview.ts';
import { scratchFolder } from '../../../../cli/testing/run-cli.ts';
import { runInEngine } from '../../../machine/run-in-engine.ts';
import { describeEachDriver } from '../../../testing/drivers.ts';

describeEachDriver('a run', ({ choice }) => {
  test('every buffer is previewed, within a bound, though an expectation fails', async () => {
    const path = join(scratchFolder(), 'w.workload.json');
    const buffers = { input: { type: 'int', count: '1M', contents: 'iota', expect: 'ones' } };
    const chunk = {
      chunks: 40,
      as: 'c',
      buffers: { out: { type: 'int', count: '256K' } },
      steps: [{ fill: 'out', value: 'c' }],
    };
    writeFileSync(path, JSON.stringify({ buffers, steps: [chunk] }));
    let previews = [];
    const { outcome } = runInEngine('run', { device: choice, target: { path } }, (event) => {
      if (event.kind === 'previews') previews = event.previews;
    });
    expect(await outcome).toMatchObject({ failure: { kind: 'wrong-output' } });
    expect(previews).toHaveLength(41);
    expect(previews[39]).toMatchObject({ name: 'out.39', summary: { min: 39, max: 39 } });
    expect(previews[40]).toMatchObject({ name: 'input', isInput: true });
    expect(previewValues(previews[40], 50_000, 50_002)).toEqual(['50000', '50001']);
    const keptBytes = previews.reduce((total, preview) => total + 4 * previewLength(preview), 0);
    expect(keptBytes).toBeLessThanOrEqual(2 ** 24);
  });
});
