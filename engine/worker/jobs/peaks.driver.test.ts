import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeKernel } from '#core/studies/explain/testing/make-kernel.ts';
import { makeScratchFolder } from '#system/scratch.ts';
import { describeEachDriver } from '../../testing/drivers.ts';
import { peaksOf } from './peaks.ts';
import { placeKernel } from './place-kernel.ts';

describeEachDriver('peaks', (driver) => {
  test('are kept, measured again after a busy spell, and spare a fast kernel advice', async () => {
    const session = await driver.open();
    const { XDG_CACHE_HOME = '' } = process.env;
    const cache = (process.env.XDG_CACHE_HOME = makeScratchFolder('clscope-peaks-'));
    onTestFinished(() => {
      process.env.XDG_CACHE_HOME = XDG_CACHE_HOME;
      rmSync(cache, { recursive: true });
    });
    let measurements = 0;
    const flops = { half: 0, float: 1, double: 0 };
    const ask = () => peaksOf(session, { flops, emit: () => measurements++ });

    const first = (await ask())!;
    const { name, type, computeUnits, clockMHz } = driver.device;
    if (type === 'gpu') console.log(name, first);
    expect(first.bytesPerSecond).toBeGreaterThan(1e7);
    expect(first.flopsPerSecond.float).toBeGreaterThan(1e7);
    // No unit does over 512 operations a cycle, so the compiler has left none out.
    if (clockMHz > 500)
      expect(first.flopsPerSecond.float).toBeLessThan(512e6 * clockMHz * computeUnits);
    expect(await ask()).toEqual(first);
    expect(measurements).toBe(1);

    const folder = join(cache, 'clscope/peaks');
    const path = join(folder, readdirSync(folder)[0]);
    const low = { ...first, bytesPerSecond: 1, disturbed: true, measuredAt: '2020-01-01' };
    writeFileSync(path, JSON.stringify(low));
    const second = (await ask())!;
    expect(second.bytesPerSecond).toBeGreaterThan(1e7);
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(second);

    // 256 bytes at 1 GB/s take 256 ns.
    const quiet = { ...second, bytesPerSecond: 1e9, launchNs: 1, disturbed: false };
    writeFileSync(path, JSON.stringify(quiet));
    const launch = { launch: { args: [] }, limits: { localMemoryBytes: 0 }, emit: () => 0 };
    const adviceAt = async (durationNs: number, isOwnModel = true) => {
      const kernel = makeKernel({ durationNs, isOwnModel, findings: [{} as never] });
      return (await placeKernel(session, kernel, launch as never)).findings.length;
    };
    expect([await adviceAt(300), await adviceAt(3000), await adviceAt(300, false)]).toEqual([
      0, 1, 1,
    ]);
  });
});
