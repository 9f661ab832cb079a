/** Opens a Chrome trace of many processes in the real window, beside one with a quarter as many. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { TimelineProbe } from '../e2e/support/timeline.ts';
import { benchFolder, interleave, report } from './harness.ts';

const [FEW, MANY] = [6000, 24_000];
const SLICES_EACH = 4;
const folder = benchFolder();

function writeTrace(processes: number): string {
  const traceEvents = Array.from({ length: processes }, (_, pid) => [
    { ph: 'M', name: 'process_name', pid, args: { name: `worker ${pid}` } },
    ...Array.from({ length: SLICES_EACH }, (_, step) => ({
      ...{ ph: 'X', name: `step ${step}`, pid, tid: 1 },
      ...{ ts: pid + 100 * step, dur: 80 },
    })),
  ]).flat();
  const path = join(folder, `${processes}.json`);
  writeFileSync(path, JSON.stringify({ traceEvents }));
  return path;
}

let launches = 0;

const opening = (path: string) => async (): Promise<number> => {
  const app = await App.launch(join(folder, `data-${launches++}`));
  try {
    await app.idle();
    const began = performance.now();
    await app.open(path);
    const { commandCount } = await new TimelineProbe(app.page).drawn();
    if (commandCount === 0) throw new Error('No command was drawn.');
    return (performance.now() - began) / 1000;
  } finally {
    await app.close();
  }
};

const stopDisplay = await startDisplay();
try {
  const contenders = { ours: opening(writeTrace(MANY)), baseline: opening(writeTrace(FEW)) };
  const what = `Opening ${MANY} processes, against ${FEW}`;
  report({ what, unit: 's', ...(await interleave(5, contenders)), atMost: 4.4 });
} finally {
  stopDisplay();
}
