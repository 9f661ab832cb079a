import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

describeEachDriver('clscope bandwidth', ({ device, choice }) => {
  test('measures every direction and memory, and gives zero-copy no rate', async () => {
    const file = join(scratchFolder(), 'sweep.json');
    const { status, json } = await runCli([
      'bandwidth',
      '--device',
      choice,
      '--sizes',
      '1M,4K,4M,1024G',
      '--json',
      '-o',
      file,
    ]);
    const sweep = json();
    expect(status).toBe(0);
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(sweep);
    expect([sweep.points.length, sweep.bothWays.length]).toEqual([7 * 3, 2 * 3]);
    expect(sweep.notes[0]).toContain('larger sizes were left out');
    expect(sweep.device.timing).toBe(device.trueTimestamps ? 'device' : 'host');

    for (const point of sweep.points) {
      if (point.memory === 'mapped' && device.unifiedMemory) {
        expect(point).toMatchObject({ zeroCopy: true, bytesPerSecond: null });
      } else if (point.bytes > 4096 && !point.zeroCopy) {
        expect(point.bytesPerSecond).toBeCloseTo((point.bytes / point.medianNs) * 1e9, -1);
        expect(point.lowBytesPerSecond).toBeLessThanOrEqual(point.bytesPerSecond);
      } else {
        expect(point.bytes === 4096 || point.memory === 'mapped').toBe(true);
      }
    }
  });
});

test.each(['4X', '0', '1024G'])('--sizes %s is a usage error', async (sizes) => {
  expect((await runCli(['bandwidth', '--sizes', sizes])).status).toBe(2);
});
