// npx tsx bench/frame-rate.bench.ts [COMMANDS] [ROUNDS]
// Pans and zooms the real window, without a GPU, over a large trace and over one of 1,000 commands.
import { join } from 'node:path';
import { formatCount } from '#core/base/units.ts';
import { syntheticTrace } from '#core/trace/testing/make-trace.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { TimelineProbe } from '../e2e/support/timeline.ts';
import { benchFolder, interleave, medianOf, report } from './harness.ts';
import { rateOf, sweep, ZOOMS } from './support/frames.ts';

const [commands = 10_000_000, rounds = 5] = process.argv.slice(2).map(Number);
const BASELINE_COMMANDS = 1000;

const folder = benchFolder();
const stopDisplay = await startDisplay();
const apps: App[] = [];

async function windowWith(count: number): Promise<App> {
  const file = join(folder, `${apps.length}.json`);
  await writeTraceFile(file, syntheticTrace(count));
  const app = await App.launch(join(folder, `data-${apps.length}`), {
    files: [file],
    switches: ['--disable-gpu'],
  });
  // Side by side, since a covered window is not drawn.
  await app.electron.evaluate(
    ({ BrowserWindow }, x) => BrowserWindow.getAllWindows()[0].setPosition(x, 0),
    apps.length * 1500,
  );
  apps.push(app);
  await app.idle();
  const { commandCount } = await new TimelineProbe(app.page).drawn();
  if (commandCount !== count) throw new Error(`${commandCount} of ${count} commands were drawn.`);
  await sweep(app);
  return app;
}

try {
  const large = await windowWith(commands);
  const small = await windowWith(BASELINE_COMMANDS);
  const { ours, baseline } = await interleave(rounds, {
    ours: () => sweep(large),
    baseline: () => sweep(small),
  });
  const what = `${formatCount(commands)} commands against ${formatCount(BASELINE_COMMANDS)}`;
  const compare = (label: string, framesOf: (round: number[][]) => number[]): void =>
    report({
      what: `Frame rate ${label}, ${what}`,
      unit: 'frames/s',
      ours: ours.map((round) => rateOf(framesOf(round))),
      baseline: baseline.map((round) => rateOf(framesOf(round))),
      atLeast: 0.9,
    });
  compare('over all zooms', (round) => round.flat());
  for (let zoom = 0; zoom < ZOOMS; zoom++) compare(`from zoom 1e${zoom}`, (round) => round[zoom]);
  for (const [count, sweeps] of [
    [commands, ours],
    [BASELINE_COMMANDS, baseline],
  ] as const) {
    report({
      what: `Longest frame against the median frame, ${formatCount(count)} commands`,
      unit: 'ms',
      ours: sweeps.map((round) => Math.max(...round.flat())),
      baseline: sweeps.map((round) => medianOf(round.flat())),
      atMost: count === commands ? 3 : undefined,
    });
  }
} finally {
  for (const app of apps) await app.close();
  stopDisplay();
}
