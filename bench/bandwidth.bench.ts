// npx tsx bench/bandwidth.bench.ts [DEVICE] [ROUNDS]
// Large transfers from pageable memory, measured in turns by clscope's sweep and by clpeak.
import { chooseDevice } from '#core/workload/device/choose.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import { thisMachine } from '#engine/machine/machine.ts';
import { interleave, report } from './harness.ts';
import { clpeak, clpeakChoice } from './support/clpeak.ts';

const [choice, rounds = '5'] = process.argv.slice(2);
/** The size that clpeak moves. */
const BYTES = 512 * 1024 ** 2;
const CLPEAK_LINES = { 'to-device': 'enqueueWriteBuffer', 'to-host': 'enqueueReadBuffer' };
type Direction = keyof typeof CLPEAK_LINES;
const DIRECTIONS = Object.keys(CLPEAK_LINES) as Direction[];

async function run<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
): Promise<JobResult<Name>> {
  const outcome = await thisMachine.start(name, request, () => undefined).outcome;
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  return outcome.result;
}

const { devices } = await run('devices', {});
const device = chooseDevice(devices, choice);
const options = [...clpeakChoice(device, devices), '--transfer-bandwidth', '--use-event-timer'];

const { ours, baseline } = await interleave(Number(rounds), {
  async ours() {
    const { points } = await run('bandwidth', { device: String(device.index), sizes: [BYTES] });
    return DIRECTIONS.map((wanted) => {
      const point = points.find(
        ({ direction, memory }) => direction === wanted && memory === 'pageable',
      );
      return (point?.bytesPerSecond ?? NaN) / 1e9;
    });
  },
  baseline() {
    const output = clpeak(...options);
    return DIRECTIONS.map((direction) =>
      Number(new RegExp(`${CLPEAK_LINES[direction]} non-blocking\\s*: (\\S+)`).exec(output)?.[1]),
    );
  },
});
DIRECTIONS.forEach((direction, index) =>
  report({
    what: `512 MiB ${direction} on ${device.name}, against clpeak`,
    unit: 'GB/s',
    ours: ours.map((rates) => rates[index]),
    baseline: baseline.map((rates) => rates[index]),
    atLeast: 0.9,
    atMost: 1.1,
  }),
);
