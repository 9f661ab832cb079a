/**
 * What recording adds to a tiny launch on one core, beside what Intel's cliloader adds.
 * Usage: recorder.bench.ts [CLILOADER] [--launches-only] [--long] [--cpu-time]; $CLILOADER also names it, and $TEST_PLATFORM
 * chooses the platform. --long adds a recording of 10 million commands. --cpu-time counts the
 * program's processor time in place of elapsed time, for a machine that is busy with other work.
 */
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { thisMachine } from '#engine/machine/machine.ts';
import { installation } from '#system/installation/index.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { benchFolder, interleave, medianOf, report } from './harness.ts';

const ROUNDS = 9;
const LAUNCHES = ['100000', '1000'];
const { values, positionals } = parseArgs({
  options: {
    'launches-only': { type: 'boolean' },
    long: { type: 'boolean' },
    'cpu-time': { type: 'boolean' },
  },
  allowPositionals: true,
});
const cliloader = positionals[0] ?? process.env.CLILOADER;
const folder = benchFolder();
const launches = compile('launches', folder);
const env = {
  ...process.env,
  POCL_MAX_PTHREAD_COUNT: '1',
  ...(values['cpu-time'] && { TEST_CPU_TIME: '1' }),
  CLI_DumpDir: join(folder, 'cliloader'),
};

/** The program's own figure. Whatever records it shares its one core. */
function microseconds(wrapper: string[], args: string[]): number {
  const output = execFileSync('taskset', ['-c', '1', ...wrapper, launches, ...args], {
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return Number(/^([\d.]+) \d+$/m.exec(output)?.[1]);
}

function recording(...options: string[]): string[] {
  return [process.execPath, installation.cli, 'record', '-o', '/dev/null', ...options, '--'];
}

async function costOfALaunch(): Promise<void> {
  const figures = await interleave<string, number>(ROUNDS, {
    bare: () => microseconds([], LAUNCHES),
    'reading its own events': () => microseconds(['env', 'TEST_OWN_EVENTS=1'], LAUNCHES),
    clscope: () => microseconds(recording(), LAUNCHES),
    'clscope --route loader': () => microseconds(recording('--route', 'loader'), LAUNCHES),
    'clscope --no-stacks': () => microseconds(recording('--no-stacks'), LAUNCHES),
    'outside the part': () => microseconds(recording('--delay', '1000'), LAUNCHES),
    ...(cliloader && {
      cliloader: () => microseconds([resolve(cliloader), '-ccl', '-cdt'], LAUNCHES),
    }),
  });
  for (const [name, rounds] of Object.entries(figures)) {
    const [median, least] = [medianOf(rounds), Math.min(...rounds)];
    console.log(`${name}: ${median.toFixed(2)} µs a launch, ${least.toFixed(2)} at best`);
  }
  report({
    what: 'A launch outside the recorded part, against a bare one (the target on a GPU is 1.1)',
    unit: 'µs',
    ours: figures['outside the part'],
    baseline: figures.bare,
  });
  if (!cliloader) return console.log('Give the path of cliloader to compare with it.');
  const added = (name: string): number[] =>
    figures[name].map((figure, round) => figure - figures.bare[round]);
  const targets = {
    'reading its own events': undefined,
    clscope: 1 / 3,
    'clscope --route loader': 1 / 3,
    'clscope --no-stacks': 1 / 4,
  };
  for (const [name, atMost] of Object.entries(targets)) {
    const what = `Added by ${name}, against cliloader -ccl -cdt`;
    report({ what, unit: 'µs', ours: added(name), baseline: added('cliloader'), atMost });
  }
}

async function costOfAFinish(): Promise<void> {
  const { crowded, alone } = await interleave(ROUNDS, {
    crowded: () => microseconds(recording(), ['10000', '1', '10000']),
    alone: () => microseconds(recording(), ['10000', '1']),
  });
  const what = 'A launch and a clFinish with 10,000 commands pending elsewhere, against none';
  report({ what, unit: 'µs', ours: crowded, baseline: alone, atMost: 1.1 });
}

async function footprint(count: number): Promise<void> {
  const seen = { output: '', commands: 0, segments: 0 };
  const spools = benchFolder();
  process.env.TMPDIR = spools;
  const request = { program: launches, args: [String(count), '1000'], folder };
  await thisMachine.start(
    'record',
    request,
    (event) => {
      if (event.kind === 'output') seen.output += event.text;
      if (event.kind !== 'capture' || event.event.kind !== 'finished') return;
      seen.commands += event.event.command.length;
      const [spool] = readdirSync(spools);
      seen.segments = Math.max(seen.segments, readdirSync(join(spools, spool)).length - 1);
    },
    { env },
  ).outcome;
  const peak = (Number(seen.output.split(' ')[1]) / 1024).toFixed(1);
  console.log(
    `${seen.commands} commands streamed: the program peaked at ${peak} MiB, the disk at ${seen.segments} MiB`,
  );
}

await costOfALaunch();
if (!values['launches-only']) {
  await costOfAFinish();
  for (const count of values.long ? [100_000, 10_000_000] : [100_000, 1_000_000])
    await footprint(count);
}
