import type { Command } from 'commander';
import { ClscopeError } from '#core/base/errors.ts';
import { resultToText, unfinishedTuning, type TuningResult } from '#core/protocol/results.ts';
import { DEFAULT_REPEATS, type Subject, type Trial } from '#core/studies/tune/model.ts';
import { parseDefines } from '#core/studies/tune/space.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { parseRange } from '#core/workload/file/sizes.ts';
import {
  deviceOption,
  jsonOption,
  positiveInteger,
  positiveNumber,
  relativeError,
} from '../support/options.ts';
import { printResult } from '../report/result.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';
import { addTargetOptions, targetOf, type TargetOptions } from '../support/target.ts';

interface Options extends TargetOptions {
  device?: string;
  output?: string;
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

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

async function tune(file: string, options: Options): Promise<void> {
  const { device, repeat, tolerance, timeout, json } = options;
  const isWorkload = kindOfTarget(file) === 'workload';
  let subject: Subject | undefined;
  const trials: Trial[] = [];
  function resultOf({ outcome, provenance }: Ending<'tune'>): TuningResult | null {
    const tuning = outcome.ok ? outcome.result : subject && unfinishedTuning(subject, trials);
    if (!tuning) return null;
    const title = `${tuning.subject.kernel} on ${tuning.subject.device}`;
    return { kind: 'tune', title, provenance, tuning };
  }
  const ending = await attemptJob(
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
    {
      json,
      saves: [savedAs(options.output, resultOf, resultToText)],
      onEvent(event) {
        if (event.kind === 'subject') subject = event.subject;
        if (event.kind === 'trial') trials.push(event.trial);
      },
    },
  );
  const { outcome } = ending;
  const result = resultOf(ending);
  // A script is given the failure, and never half a tuning for a whole one.
  if (result && (outcome.ok || !json)) printResult(result, { json });
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  if (!outcome.result.best) {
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
    .option('-o, --output <file>', 'save the tuning, for the app or `clscope report`')
    .addOption(deviceOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(tune);
}
