// npx tsx bench/ranks.bench.ts [RANKS] [COMMANDS EACH] [ROUNDS]
// Opens a job's files in the real window, beside one trace with as many commands, and pans them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { formatCount } from '#core/base/units.ts';
import { syntheticRank } from '#core/ranks/testing/make-rank.ts';
import { syntheticTrace } from '#core/trace/testing/make-trace.ts';
import { installation } from '#system/installation/index.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { App } from '../e2e/support/app.ts';
import startDisplay from '../e2e/support/display.ts';
import { TimelineProbe } from '../e2e/support/timeline.ts';
import { benchFolder, interleave, report } from './harness.ts';
import { rateOf, sweep } from './support/frames.ts';

const [ranks = 64, each = 100_000, rounds = 3] = process.argv.slice(2).map(Number);
const folder = benchFolder();
const [single, small, merged] = ['single', 'small', 'merged'].map((name) =>
  join(folder, `${name}.json`),
);
const files = Array.from({ length: ranks }, (_, rank) => join(folder, `run.${rank}.json`));
for (const [rank, file] of files.entries())
  await writeTraceFile(file, syntheticRank(rank, ranks, each));
await writeTraceFile(single, syntheticTrace(ranks * each));
await writeTraceFile(small, syntheticTrace(1000));
execFileSync(process.execPath, [installation.cli, 'merge', ...files, '-o', merged]);

let launches = 0;

async function openAndPan(paths: string[], count: number) {
  const app = await App.launch(join(folder, `data-${launches++}`), { switches: ['--disable-gpu'] });
  try {
    await app.idle();
    const began = performance.now();
    await app.open(...paths);
    await app.idle();
    const seconds = (performance.now() - began) / 1000;
    // Not every rank's track is in sight, so the row's count tells that all were read.
    const row = await app.runs.first().innerText();
    const { commandCount } = await new TimelineProbe(app.page).drawn();
    if (commandCount === 0 || !row.includes(`${formatCount(count)} commands`))
      throw new Error(`${commandCount} commands were drawn, of: ${row}`);
    await sweep(app);
    return { seconds, rate: rateOf((await sweep(app)).flat()) };
  } finally {
    await app.close();
  }
}

const stopDisplay = await startDisplay();
try {
  const runs = await interleave(rounds, {
    files: () => openAndPan(files, ranks * each),
    merged: () => openAndPan([merged], ranks * each),
    single: () => openAndPan([single], ranks * each),
    small: () => openAndPan([small], 1000),
  });
  const job = `${ranks} ranks of ${formatCount(each)} commands`;
  for (const [how, ours] of [
    ['from their files', runs.files],
    ['merged beforehand', runs.merged],
  ] as const) {
    report({
      what: `Opening and analysing ${job}, ${how}, against one trace of that size`,
      unit: 's',
      ours: ours.map(({ seconds }) => seconds),
      baseline: runs.single.map(({ seconds }) => seconds),
      atMost: 1.5,
    });
  }
  report({
    what: `Frame rate over ${job} against 1,000 commands`,
    unit: 'frames/s',
    ours: runs.files.map(({ rate }) => rate),
    baseline: runs.small.map(({ rate }) => rate),
    atLeast: 0.9,
  });
} finally {
  stopDisplay();
}
