import { expect, test } from 'vitest';
import { describeEachDriver } from '../../../testing/drivers.ts';
import { buffer, build, launch, run, value, valuesIn } from '../../../testing/plans.ts';
import { CALIBRATION_KERNEL, calibrationSource } from './instrument.ts';

describeEachDriver('calibration', ({ open }) => {
  test('tells a clock that is too narrow for its spin', async () => {
    const session = await open();
    // A clock of 8 bits, which ticks as it is read.
    const clock = { name: 'narrow', read: 'return ++clscope_out[2] & 255;', deviceWide: true };
    await build(session, calibrationSource({ clock, unit: null, outOfLine: false }));
    await buffer(session, 'out', 'ulong', 3);
    async function spin(ticks: number) {
      await run(session, [launch(CALIBRATION_KERNEL, 1, 'out', value('uint', ticks))]);
      return valuesIn(session, 'out', 'ulong')[0];
    }
    expect([await spin(200), await spin(300)]).toEqual([200, '18446744073709551615']);
  });
});
