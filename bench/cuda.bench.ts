// CUDA's launches beside a bare loop, and a recording of PyTorch beside its own profiler.
// Needs an NVIDIA GPU and nvcc. Arguments: the parts to run, of plan, recording and pytorch.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rollup, sum } from 'd3';
import { TraceCollector } from '#core/capture/collector.ts';
import { readableKernelName } from '#core/capture/recorder/cuda/kernel-names.ts';
import { TypeCode, type Trace } from '#core/trace/model.ts';
import { thisMachine } from '#engine/machine/machine.ts';
import { findCudaLibrary } from '#system/cuda-toolkit.ts';
import { installation, packageRoot } from '#system/installation/index.ts';
import { benchFolder, interleave, report } from './harness.ts';
import { resultOf, runLaunches, writeLaunches } from './support/launches.ts';

const LAUNCHES = 100_000;
const ROUNDS = 11;
/** Its rounds vary by more than its margin. */
const PLAN_ROUNDS = 41;
const folder = benchFolder();
const fixture = (name: string): string => join(packageRoot, 'bench/fixtures', name);
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });

const unit = 'µs a launch';
const each = (output: string): number => parseInt(output) / 1000 / LAUNCHES;
// As clscope's own runs have it. It adds 2% to a launch.
process.env.CUDA_DEVICE_MAX_CONNECTIONS = '32';

function buildLoop(): [program: string, count: string] {
  const bare = join(folder, 'bare-launches');
  const cupti = findCudaLibrary('cupti') ?? '';
  const includes = ['-I', join(dirname(cupti), '../include')];
  const libraries = ['-lcuda', '-Xlinker', `${cupti},-rpath,${dirname(cupti)}`];
  run(
    'nvcc',
    '-O2',
    '-arch=native',
    ...includes,
    fixture('bare-launches.cu'),
    '-o',
    bare,
    ...libraries,
  );
  return [bare, String(LAUNCHES)];
}

async function plan(): Promise<void> {
  const loop = buildLoop();
  const path = writeLaunches(LAUNCHES, 'cuda');
  const figures = await interleave(PLAN_ROUNDS, {
    ours: async () => (await runLaunches(undefined, path, LAUNCHES)).finishedNs / 1000 / LAUNCHES,
    baseline: () => each(run(...loop, 'kernels')),
  });
  const what = 'A plan, against a bare loop whose kernels CUPTI traces';
  report({ what, unit, ...figures, atMost: 1.1 });
}

async function recording(): Promise<void> {
  const loop = buildLoop();
  const record = [installation.cli, 'record', '-o', '/dev/null'];
  const recorded = (...options: string[]): number =>
    each(run(process.execPath, ...record, ...options, '--', ...loop));
  const figures = await interleave<string, number>(ROUNDS, {
    bare: () => each(run(...loop)),
    kernels: () => each(run(...loop, 'kernels')),
    calls: () => each(run(...loop, 'calls')),
    recorded: () => recorded(),
    'without stacks': () => recorded('--no-stacks'),
  });
  const added = (name: string): number[] =>
    figures[name].map((figure, round) => figure - figures.bare[round]);
  for (const name of ['recorded', 'without stacks'])
    for (const traced of ['calls', 'kernels'])
      report({
        what: `Added ${name}, against CUPTI tracing ${traced}`,
        unit,
        ours: added(name),
        baseline: added(traced),
        ...(traced === 'calls' && { atMost: 1.5 }),
      });
}

interface Launch {
  name: string;
  ns: number;
}

function measuredLaunches({ commands, names, ranges }: Trace): Launch[] {
  const start = ranges.start[ranges.name.indexOf(names.indexOf('measured'))];
  return Array.from(commands.type.keys())
    .filter((row) => commands.type[row] === TypeCode.kernel && commands.queued[row] >= start)
    .map((row) => ({
      name: names[commands.name[row]].replace(/ \(\d+\)$/, ''),
      ns: commands.end[row] - commands.start[row],
    }));
}

async function pytorch(): Promise<void> {
  const collector = new TraceCollector();
  const request = { program: 'python3', args: [fixture('training.py')], folder };
  await resultOf(
    thisMachine.start('record', request, (event) =>
      event.kind === 'capture' ? collector.add(event.event) : undefined,
    ),
  );
  const ours = measuredLaunches(collector.finish());

  const path = join(folder, 'pytorch.json');
  run('python3', fixture('training.py'), path);
  const { traceEvents } = JSON.parse(readFileSync(path, 'utf8')) as {
    traceEvents: { cat?: string; name: string; dur: number }[];
  };
  const theirs = traceEvents
    .filter(({ cat }) => cat === 'kernel')
    .map(({ name, dur }) => ({ name: readableKernelName(name), ns: 1000 * dur }));

  const [ourCounts, theirCounts] = [ours, theirs].map((all) =>
    rollup(
      all,
      ({ length }) => length,
      ({ name }) => name,
    ),
  );
  const differing = [...new Set([...ourCounts.keys(), ...theirCounts.keys()])].filter(
    (name) => ourCounts.get(name) !== theirCounts.get(name),
  );
  console.log(
    `${ours.length} launches of ${ourCounts.size} kernels against ${theirs.length} of ${theirCounts.size}. Counts differ for:`,
    differing,
  );
  const [ourTotal, baseline] = [ours, theirs].map((all) => [sum(all, ({ ns }) => ns) / 1e6]);
  report({
    what: 'Kernel time in ten steps, against PyTorch’s profiler',
    unit: 'ms',
    ours: ourTotal,
    baseline,
    atLeast: 0.95,
    atMost: 1.05,
  });
}

const parts = process.argv.slice(2);
for (const [name, part] of Object.entries({ plan, recording, pytorch }))
  if (parts.length === 0 || parts.includes(name)) await part();
