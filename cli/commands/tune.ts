import { InvalidArgumentError, type Command } from 'commander';
import { ClscopeError } from '#core/base/errors.ts';
import { countOf, formatDuration } from '#core/base/units.ts';
import { gridOfTrials } from '#core/studies/tune/grid.ts';
import {
  DEFAULT_REPEATS,
  describeConfiguration,
  describeGain,
  describeLocal,
  type Trial,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { parseDefines } from '#core/studies/tune/space.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { parseRange } from '#core/workload/file/sizes.ts';
import { deviceOption, jsonOption, positiveInteger, positiveNumber } from '../support/options.ts';
import { printJson, printLine, printTable } from '../support/print.ts';
import { runJob } from '../support/run-job.ts';
import { addTargetOptions, targetOf, type TargetOptions } from '../support/target.ts';

interface Options extends TargetOptions {
  device?: string;
  define?: string[];
  try?: string[];
  repeat?: number;
  tolerance?: number;
  timeout?: number;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  clscope tune blur.cl --global 1920x1080
  clscope tune transpose.cl --define TILE=8,16,32 --try 8x8 --try 16x16 --try 32x32
  clscope tune solver.workload.json --kernel project --tolerance 1e-5`;

const MOST_PROBLEMS_SHOWN = 8;

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function relativeError(text: string): number {
  if (text.trim() === '' || !(Number(text) >= 0))
    throw new InvalidArgumentError('Give a number such as 1e-5.');
  return Number(text);
}

function printGrid({ trials, best, subject }: Tuning): void {
  const { columns, rows } = gridOfTrials(trials);
  const isBest = (trial: Trial) =>
    best !== null && describeConfiguration(trial) === describeConfiguration(best);
  const textOf = (trial: Trial | undefined) => {
    if (trial?.status !== 'ok') return trial?.status ?? '';
    return `${isBest(trial) ? '* ' : ''}${formatDuration(trial.medianNs)}`;
  };
  const across = columns.map((size) => String(size ?? 'driver'));
  const right = (title: string) => ({ title, align: 'right' as const });
  if (subject.global.length > 1) {
    printTable(
      [{ title: 'Local x' }, ...across.map(right)],
      rows.map(({ label, cells }) => [label, ...cells.map(textOf)]),
    );
  } else {
    // One dimension has many sizes and few variants, and a terminal is longer than it is wide.
    printTable(
      ['Local', ...rows.map(({ label }) => label || 'Median')].map(right),
      across.map((size, column) => [size, ...rows.map(({ cells }) => textOf(cells[column]))]),
    );
  }
}

function printTuning(tuning: Tuning): void {
  const { subject, trials, best, gain, notes } = tuning;
  printLine(`${subject.kernel} on ${subject.device}, global ${subject.global.join(' × ')}\n`);
  printGrid(tuning);
  const problems = trials.filter(({ problem }) => problem !== null);
  if (problems.length > 0) printLine();
  for (const trial of problems.slice(0, MOST_PROBLEMS_SHOWN)) {
    printLine(`${describeConfiguration(trial)} (${trial.status}): ${trial.problem}`);
  }
  if (problems.length > MOST_PROBLEMS_SHOWN) {
    printLine(`--json explains ${countOf(problems.length - MOST_PROBLEMS_SHOWN, 'other')}.`);
  }
  for (const note of notes) printLine(`\n${note}`);
  printLine(`\nNow:  ${describeLocal(subject.local)}: ${formatDuration(subject.medianNs)}`);
  if (!best) return;
  const verdict = gain ? `, ${describeGain(gain)}` : '';
  printLine(`Best: ${describeConfiguration(best)}: ${formatDuration(best.medianNs)}${verdict}`);
}

async function tune(file: string, options: Options): Promise<void> {
  const { device, repeat, tolerance, timeout, json } = options;
  const isWorkload = kindOfTarget(file) === 'workload';
  const tuning = await runJob(
    'tune',
    {
      device,
      target: targetOf(file, isWorkload ? { ...options, kernel: undefined } : options),
      kernel: isWorkload ? options.kernel : undefined,
      defines: parseDefines(options.define ?? []),
      locals: options.try?.map((text) => (text === 'driver' ? null : parseRange(text))),
      repeat,
      tolerance,
      limitSeconds: timeout,
    },
    { json },
  );
  if (json) printJson(tuning);
  else printTuning(tuning);
  if (!tuning.best) {
    throw new ClscopeError({
      kind: 'wrong-output',
      message: 'No configuration ran and gave the right output.',
      hint: 'Where only rounding differs, give a --tolerance.',
    });
  }
}

export function addTuneCommand(program: Command): void {
  addTargetOptions(program.command('tune'))
    .description('find a kernel’s fastest local size and -D values')
    .option(
      '--define <name=a,b,...>',
      'values to try for a macro; give it once for each macro',
      collect,
    )
    .option(
      '--try <x[,y[,z]]>',
      'a local size to try, or "driver" (default: the legal ones)',
      collect,
    )
    .option(
      '--repeat <n>',
      `timed runs of each configuration (default: ${DEFAULT_REPEATS})`,
      positiveInteger,
    )
    .option('--tolerance <error>', 'the relative error that an output may have', relativeError)
    .option('--timeout <seconds>', 'give up on a configuration that takes longer', positiveNumber)
    .addOption(deviceOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(tune);
}
