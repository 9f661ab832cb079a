// npx tsx bench/heatmap.bench.ts [GROUPS] [ROUNDS]
// Pans and zooms the real Work-groups view, without a GPU, over many groups and over 1,000.
import { join } from 'node:path';
import { formatCount } from '#core/base/units.ts';
import { syntheticGroups } from '#core/analysis/work-groups/testing/synthetic-groups.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { benchFolder, interleave, medianOf, report } from './harness.ts';

const [groups = 1_000_000, rounds = 5] = process.argv.slice(2).map(Number);
const BASELINE_GROUPS = 1000;
const FRAMES = 120;

/** Runs in the page: one wheel step a frame, in and out again, about a point that circles the map. */
async function turnWheel(
  map: SVGElement,
  { frames, depth }: { frames: number; depth: number },
): Promise<number[]> {
  const { x, y, width, height } = map.getBoundingClientRect();
  const intervals = [];
  const zooms = new Set();
  await new Promise(requestAnimationFrame);
  for (let frame = 0, last = performance.now(); frame < frames; frame++) {
    map.dispatchEvent(
      new WheelEvent('wheel', {
        deltaY: ((frame < frames / 2 ? -500 : 500) * Math.log2(depth)) / (frames / 2),
        clientX: x + width * (0.5 + 0.2 * Math.cos(frame / 8)),
        clientY: y + height * (0.5 + 0.2 * Math.sin(frame / 8)),
        cancelable: true,
      }),
    );
    await new Promise(requestAnimationFrame);
    intervals.push(performance.now() - last);
    last += intervals[frame];
    zooms.add(map.dataset.zoom);
  }
  if (zooms.size < frames / 3) throw new Error('The map did not follow the wheel.');
  return intervals;
}

const folder = benchFolder();
const stopDisplay = await startDisplay();
const apps: App[] = [];

/** Opens a window on that many groups, and gives the way to sweep it from the whole map to 24 rows. */
async function windowWith(count: number): Promise<() => Promise<number[]>> {
  const rows = Math.round(Math.sqrt(count / 1.6));
  const shape: [number, number, number] = [Math.ceil(count / rows), rows, 1];
  const nsOf = ([x, y]: number[]) =>
    9000 + 8000 * Math.sin((x * y) / rows) + ((x * 7919 + y * 104_729) % 500);
  const file = join(folder, `${count}.json`);
  await writeTraceFile(file, syntheticGroups(shape, nsOf, { computeUnits: 132 }));
  const app = await App.launch(join(folder, `data-${count}`), {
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
  await app.page.getByRole('tab', { name: 'Work-groups' }).click();
  await app.idle();
  const map = app.page.getByRole('img', { name: /of each work-group/ });
  const sweep = () => map.evaluate(turnWheel, { frames: FRAMES, depth: Math.max(3, rows / 24) });
  await sweep();
  return sweep;
}

try {
  const { ours, baseline } = await interleave(rounds, {
    ours: await windowWith(groups),
    baseline: await windowWith(BASELINE_GROUPS),
  });
  const rateOf = (intervals: number[]) =>
    (1000 * intervals.length) / intervals.reduce((sum, ms) => sum + ms);
  report({
    what: `Heatmap frame rate, ${formatCount(groups)} groups against ${formatCount(BASELINE_GROUPS)}`,
    unit: 'frames/s',
    ours: ours.map(rateOf),
    baseline: baseline.map(rateOf),
    atLeast: 0.9,
  });
  report({
    what: `Longest frame against the median frame, ${formatCount(groups)} groups`,
    unit: 'ms',
    ours: ours.map((intervals) => Math.max(...intervals)),
    baseline: ours.map(medianOf),
  });
} finally {
  for (const app of apps) await app.close();
  stopDisplay();
}
