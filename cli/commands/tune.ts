import { InvalidArgumentError, Option, type Command } from 'commander';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { withEvent } from '#core/protocol/jobs/tune.ts';
import { resultToText, type TuningResult } from '#core/protocol/results.ts';
import {
  DEFAULT_BUDGET_SECONDS,
  DEFAULT_REPEATS,
  MOST_TRIED_WHOLE,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { parseFlags, parseLists } from '#core/studies/tune/wishes.ts';
import { describeTimed } from '#core/studies/tune/wording.ts';
import { splitOutsideParentheses } from '#core/workload/file/expression-syntax.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { parseRange } from '#core/workload/file/sizes.ts';
import { printResult } from '../report/result.ts';
import { earlierTuningIn, forget, keptPathFor, makeRoomFor } from '../support/earlier-tuning.ts';
import {
  deviceOption,
  jsonOption,
  positiveInteger,
  positiveNumber,
  relativeError,
} from '../support/options.ts';
import { save } from '../support/outputs.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';
import { say } from '../support/status.ts';
import { addTargetOptions, targetOf, type TargetOptions } from '../support/target.ts';

interface Options extends Omit<TargetOptions, 'set'> {
  device?: string;
  output?: string;
  set?: string[];
  define?: string[];
  flag?: string[];
  where?: string[];
  try?: string[];
  budget?: number;
  trials?: number;
  seed?: number;
  fresh?: boolean;
  repeat?: number;
  tolerance?: number;
  timeout?: number;
  json?: boolean;
}

const EXAMPLES = `
With nothing asked it tries the workload's "tune" section, or else the local sizes and the math flags.

Examples:
  clscope tune blur.cl --global 1920x1080
  clscope tune gemm.workload.json --set tile=16,32,64 --set work=1,2,4 --where "tile / work <= 32"
  clscope tune sum.cl --define GROUP=64,256 --define EACH=1,4,16 --global 16M/EACH --local GROUP
  clscope tune solver.workload.json --kernel project --flag=-cl-fast-relaxed-math --tolerance 1e-5
  clscope tune big.workload.json --budget 60 -o big.tuning.json    # again, to go on`;

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function seedNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number of 0 or more.');
  return Number(text);
}

/** One value fixes a parameter, as it does for `run`, and several sweep it. */
function splitSettings(settings: string[] = []) {
  const isList = (text: string) =>
    !text.includes('=') || splitOutsideParentheses(text, ',').length > 1;
  const fixed = settings
    .filter((text) => !isList(text))
    .map(
      (text) =>
        [text.slice(0, text.indexOf('=')).trim(), text.slice(text.indexOf('=') + 1)] as const,
    );
  return {
    fixed: fixed.length > 0 ? Object.fromEntries(fixed) : undefined,
    lists: parseLists(settings.filter(isList), 'parameter'),
  };
}

function requestOf(file: string, options: Options): JobRequest<'tune'> {
  const isWorkload = kindOfTarget(file) === 'workload';
  if (options.set && !isWorkload) {
    throw inputError(
      `--set goes with a workload, and ${file} is a program.`,
      'Sweep a macro with --define NAME=A,B,... Sizes may use it, as in --global 1M/NAME.',
    );
  }
  const { fixed, lists } = splitSettings(options.set);
  const sizes = options.try?.filter((text) => text !== 'all') ?? [];
  const locals = sizes.map((text) => (text === 'driver' ? null : parseRange(text)));
  return {
    device: options.device,
    target: targetOf(file, { ...options, set: fixed, ...(isWorkload && { kernel: undefined }) }),
    kernel: isWorkload ? options.kernel : undefined,
    parameters: lists,
    defines: parseLists(options.define ?? [], 'macro'),
    flags: parseFlags(options.flag ?? []),
    where: options.where,
    locals: locals.length > 0 ? locals : undefined,
    legalLocals: options.try?.includes('all'),
    repeat: options.repeat,
    tolerance: options.tolerance,
    limitSeconds: options.timeout,
    seed: options.seed,
  };
}

function noBest({ trials, skipped }: Tuning): ClscopeError {
  if (trials.length === 0)
    return inputError('None of these configurations can run on this device.', skipped[0].problem);
  return new ClscopeError({
    kind: 'wrong-output',
    message: 'No configuration ran and gave the right output.',
    hint: 'Where only rounding differs, give a --tolerance.',
  });
}

async function tune(file: string, options: Options): Promise<void> {
  const { output, json } = options;
  const request = requestOf(file, options);
  const keptPath = keptPathFor(request);
  const earlier = options.fresh ? undefined : await earlierTuningIn(output ?? keptPath);
  let soFar: Tuning | null = null;
  function resultOf({ outcome, provenance }: Ending<'tune'>): TuningResult | null {
    const tuning = outcome.ok ? outcome.result : soFar?.trials.length ? soFar : null;
    if (!tuning) return null;
    const title = `${describeTimed(tuning.subject)} on ${tuning.subject.device}`;
    return { kind: 'tune', title, provenance, tuning };
  }
  const ending = await attemptJob(
    'tune',
    { ...request, budgetSeconds: options.budget, mostTrials: options.trials, earlier },
    {
      json,
      saves: [savedAs(output, resultOf, resultToText)],
      onEvent: (event) => void (soFar = withEvent(soFar, event)),
    },
  );
  const { outcome } = ending;
  const result = resultOf(ending);
  let isKept = output !== undefined && ending.isSaved;
  if (output === undefined && outcome.ok) await forget(keptPath);
  else if (output === undefined && result) {
    await makeRoomFor(keptPath);
    isKept = !(await save(keptPath, () => resultToText(result)));
  }

  // A script is given the failure, and never half a tuning for a whole one.
  if (result && (outcome.ok || !json)) printResult(result, { json });
  if (result && result.tuning.ending !== 'whole' && !json) {
    const otherwise = 'Give a larger --budget or more --trials, or save it with -o to go on later.';
    say(isKept ? 'Run the same command again to go on from here.' : otherwise);
  }
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  if (!outcome.result.best) throw noBest(outcome.result);
}

export function addTuneCommand(program: Command): void {
  const set = new Option(
    '--set <name=a,b,...>',
    'values to try for a workload’s parameter; a single one fixes it',
  ).argParser(collect);
  addTargetOptions(program.command('tune'), set)
    .description('find a kernel’s fastest parameters, macros, flags and local size')
    .option(
      '--define <name=a,b,...>',
      'values to try for a macro; give it once for each macro',
      collect,
    )
    .option('--flag <option>', 'a build option to try with and without', collect)
    .option('--where <condition>', 'skip what fails it, such as "tile % width == 0"', collect)
    .option(
      '--try <x[,y[,z]]>',
      'a local size to try, "driver", or "all" for the legal ones',
      collect,
    )
    .option(
      '--budget <seconds>',
      `search for this long (default: ${DEFAULT_BUDGET_SECONDS}, beyond ${MOST_TRIED_WHOLE} configurations)`,
      positiveNumber,
    )
    .option('--trials <n>', 'search with at most this many configurations', positiveInteger)
    .option('--seed <n>', 'start the search from other random choices', seedNumber)
    .option('--fresh', 'do not go on from a tuning that was left unfinished')
    .option(
      '--repeat <n>',
      `timed runs of each configuration (default: ${DEFAULT_REPEATS})`,
      positiveInteger,
    )
    .option('--tolerance <error>', 'the relative error that an output may have', relativeError)
    .option('--timeout <seconds>', 'give up on a configuration that takes longer', positiveNumber)
    .option(
      '-o, --output <file>',
      'save the tuning, for the app, `clscope report`, or a later start',
    )
    .addOption(deviceOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(tune);
}
