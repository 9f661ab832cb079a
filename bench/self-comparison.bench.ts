// How often a real driver's noise makes an ordering look faster or slower than itself.
// Arguments: the number of comparisons, and the device.
import { join } from 'node:path';
import { planFor } from '#core/workload/ordering/index.ts';
import { installation } from '#system/installation/index.ts';
import { compareOrderings } from '#engine/worker/jobs/compare/orderings.ts';
import { loadTarget } from '#engine/worker/jobs/target/load.ts';
import { openSession } from '#engine/backends/opencl/open-session.ts';

const [comparisons = '100', device] = process.argv.slice(2);
const emit = (): void => undefined;
const { session, workload } = await loadTarget(
  {
    path: join(installation.samples, 'many-queues/many-queues.workload.json'),
    parameters: { tasks: '8', rounds: '5000' },
  },
  { emit, openSession: (count) => openSession(device, count) },
);

const plans = [0, 1].map(() => planFor(workload, 'out-of-order'));
let winners = 0;
for (let trial = 0; trial < Number(comparisons); trial++) {
  const { winner } = await compareOrderings({ session, workload, plans, emit });
  if (winner !== null) winners++;
}
console.log(
  `An ordering against itself on ${session.devices[0].name}: a winner in ${winners} of ${comparisons} comparisons; target under 1 in 20: ${winners * 20 < Number(comparisons) ? 'met' : 'MISSED'}`,
);
session.close();
