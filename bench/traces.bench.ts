/** Reading, analysing and exporting large traces. Each contender runs in a process of its own. */
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { formatBytes, formatCount } from '#core/base/units.ts';
import { installation } from '#system/installation/index.ts';
import { FOR_NODE } from '../scripts/setup/bundling.js';
import { benchFolder, interleave, medianOf, report } from './harness.ts';

const { values } = parseArgs({
  options: {
    commands: { type: 'string', default: '1e6' },
    rounds: { type: 'string', default: '5' },
    only: { type: 'string' },
  },
});
const count = Number(values.commands);
const rounds = Number(values.rounds);
const folder = benchFolder();

const tasks = join(folder, 'tasks.mjs');
buildSync({
  ...FOR_NODE,
  entryPoints: [join(import.meta.dirname, 'support/trace-tasks.ts')],
  outfile: tasks,
});
const peakFile = join(folder, 'peak');
const notePeak = join(folder, 'note-peak.cjs');
writeFileSync(
  notePeak,
  `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
);

function measure(...args: string[]) {
  const began = performance.now();
  const { status, stdout } = spawnSync(process.execPath, ['--require', notePeak, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${args.join(' ')} failed`);
  return {
    seconds: (performance.now() - began) / 1000,
    megabytes: Number(readFileSync(peakFile, 'utf8')) / 1000,
    stdout,
  };
}

function generate(commands: number, format: string, hostCalls: boolean): string {
  const path = join(folder, `${commands}-${format}-${hostCalls}.json`);
  measure(tasks, 'generate', path, String(commands), format, String(hostCalls));
  console.log(
    `${formatCount(commands)} commands ${hostCalls ? 'with' : 'without'} host calls as ${format}: ${formatBytes(statSync(path).size)}`,
  );
  return path;
}

async function reportAgainstParse() {
  for (const hostCalls of [true, false]) {
    const path = generate(count, 'json', hostCalls);
    const runs = await interleave(rounds, {
      ours: () => measure(installation.cli, 'report', path, '--json'),
      parse: () =>
        measure('-e', `JSON.parse(require('fs').readFileSync(${JSON.stringify(path)}, 'utf8'))`),
    });
    const sides = (figure: 'seconds' | 'megabytes') => ({
      ours: runs.ours.map((run) => run[figure]),
      baseline: runs.parse.map((run) => run[figure]),
    });
    report({
      what: 'report against JSON.parse, time',
      unit: 's',
      ...sides('seconds'),
      atMost: hostCalls ? 1 : 0.5,
    });
    report({
      what: 'report against JSON.parse, peak memory',
      unit: 'MB',
      ...sides('megabytes'),
      atMost: hostCalls ? 0.5 : 0.4,
    });
  }
}

async function openAgainstDevTools() {
  // With host calls the export would be longer than a V8 string, which DevTools needs it to fit.
  const path = generate(count, 'chrome', false);
  const runs = await interleave(Math.min(rounds, 3), {
    ours: () => measure(tasks, 'open', path).seconds,
    devTools: () =>
      measure(
        '--max-old-space-size=16000',
        join(import.meta.dirname, 'support/devtools-open.js'),
        path,
      ).seconds,
  });
  report({
    what: 'opening a Chrome export against DevTools’ trace engine',
    unit: 's',
    ours: runs.ours,
    baseline: runs.devTools,
    atMost: 0.333,
  });
}

async function tenfold() {
  const [small, large] = [count, count * 10].map((commands) => generate(commands, 'json', true));
  const stagesOf = (path: string) => () => {
    const run = measure('--expose-gc', tasks, 'stages', path);
    return { ...JSON.parse(run.stdout), peak: run.megabytes };
  };
  const runs = await interleave(Math.min(rounds, 3), {
    large: stagesOf(large),
    small: stagesOf(small),
  });
  const sides = (key: string) => ({
    ours: runs.large.map((run) => run[key]),
    baseline: runs.small.map((run) => run[key]),
  });
  for (const stage of ['open', 'analyse', 'compare', 'export'])
    report({ what: `ten times the commands, ${stage}`, unit: 's', ...sides(stage), atMost: 11 });
  report({ what: 'ten times the commands, peak memory', unit: 'MB', ...sides('peak'), atMost: 11 });
  const held = medianOf(sides('heldBytes').ours) / (count * 10);
  console.log(
    `held with its host call, index and analysis: ${held.toFixed(1)} bytes a command; target at most 150: ${held <= 150 ? 'met' : 'MISSED'}`,
  );
}

for (const [name, part] of Object.entries({
  report: reportAgainstParse,
  devtools: openAgainstDevTools,
  tenfold,
})) {
  if (!values.only || values.only === name) await part();
}
