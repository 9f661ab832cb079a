// npx tsx bench/peaks.bench.ts [DEVICE] [ROUNDS]
// The roofline's peaks, measured in turns by clscope and by clpeak.
import { listDevices } from '#engine/backends/opencl/drivers/devices.ts';
import { openSession } from '#engine/backends/opencl/open-session.ts';
import { measurePeaks } from '#engine/worker/jobs/peaks.ts';
import { interleave, report } from './harness.ts';
import { clpeak, clpeakChoice } from './support/clpeak.ts';

const [choice, rounds = '3'] = process.argv.slice(2);
const { devices } = await listDevices();
const session = await openSession(choice);
const device = devices[session.devices[0].index];

/** The best of its vector widths. */
function clpeakRate(test: string): number {
  const output = clpeak(...clpeakChoice(device, devices), test, '--use-event-timer');
  return Math.max(...[...output.matchAll(/float\d*\s*: (\S+)/g)].map(([, rate]) => Number(rate)));
}

const { ours, baseline } = await interleave(Number(rounds), {
  async ours() {
    const { bytesPerSecond, flopsPerSecond } = await measurePeaks(session);
    return [bytesPerSecond / 1e9, flopsPerSecond.float / 1e9];
  },
  baseline: () => [clpeakRate('--global-bandwidth'), clpeakRate('--compute-sp')],
});
session.close();

const figures = (index: number) => ({
  ours: ours.map((rates) => rates[index]),
  baseline: baseline.map((rates) => rates[index]),
  atLeast: 0.9,
});
report({
  what: `Memory of ${device.name}, against clpeak`,
  unit: 'GB/s',
  ...figures(0),
  atMost: 1.1,
});
// Each of clpeak's steps waits for the one before. A GPU hides that behind other work-items, and a
// CPU does not, so there clpeak measures the wait and real kernels pass its figure.
report({
  what: `Arithmetic of ${device.name}, against clpeak`,
  unit: 'GFLOP/s',
  ...figures(1),
  atMost: device.type === 'cpu' ? undefined : 1.1,
});
