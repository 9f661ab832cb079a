// The app's memory over many runs of a sample, none of them closed.
import { join } from 'node:path';
import { installation } from '#system/installation/index.ts';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { benchFolder, medianOf, report } from './harness.ts';

const RUNS = Number(process.argv[2] ?? 200);

const stopDisplay = await startDisplay();
const files = [join(installation.samples, 'increment/increment.workload.json')];
const app = await App.launch(benchFolder(), { files });
try {
  const mebibytes: number[] = [];
  await app.idle();
  for (let run = 0; run < RUNS; run++) {
    await app.run();
    await app.idle();
    const processes = await app.electron.evaluate(({ app }) => app.getAppMetrics());
    mebibytes.push(processes.reduce((sum, { memory }) => sum + memory.workingSetSize / 1024, 0));
  }
  const quarter = Math.ceil(RUNS / 4);
  report({
    what: `Memory in the last quarter of ${await app.runs.count()} runs, against the second`,
    unit: 'MiB',
    ours: [medianOf(mebibytes.slice(-quarter))],
    baseline: [medianOf(mebibytes.slice(quarter, 2 * quarter))],
    atMost: 1.02,
  });
} finally {
  await app.close();
  stopDisplay();
}
