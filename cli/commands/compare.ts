import { type Command, InvalidArgumentError, Option } from 'commander';
import { analyse } from '#core/analysis/analyse.ts';
import { gateFailure } from '#core/studies/compare/gate.ts';
import { slowerThanAllowed } from '#core/studies/compare/judge.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import { compareTraces, type NamedTrace } from '#core/studies/compare/traces.ts';
import { formatRatio } from '#core/studies/compare/wording.ts';
import { MODEL_NAMES, type ModelName } from '#core/studies/explain/device-models.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { isOfKind, TARGET_KINDS } from '#core/base/file-kinds.ts';
import { MAX_ORDERINGS, MAX_ROUNDS } from '#core/protocol/jobs/compare.ts';
import { orderingPattern, ORDERINGS, parseOrdering } from '#core/workload/ordering/index.ts';
import { formatCount } from '#core/base/units.ts';
import { resultToText, type ComparisonResult } from '#core/protocol/results.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { printResult } from '../report/result.ts';
import { EXIT_STATUS, reportFailure } from '../support/failure.ts';
import {
  deviceOption,
  jsonOption,
  positiveInteger,
  relativeError,
  timeoutOption,
} from '../support/options.ts';
import { claimOutputs, save } from '../support/outputs.ts';
import { printable } from '../support/print.ts';
import { narrowed, rangeOption } from '../support/range.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';
import { addVersionOptions, versionsOf, type VersionOptions } from '../support/versions.ts';

interface CompareOptions extends VersionOptions {
  orderings?: string[];
  rounds?: number;
  failIfSlower?: number;
  hostCode?: string;
  output?: string;
  tolerance?: number;
  check?: string[];
  counts: boolean;
  model?: ModelName;
  device?: string;
  range?: string;
  timeout?: number;
  json?: boolean;
}

const HELP = `
Versions run in turns on the same inputs, and must give the same output. Give --kernel,
--options, --global, --local and --offset once for all versions, or once for each.

Orderings: ${ORDERINGS.map(orderingPattern).join(', ')},
each with an optional +pinned and +breadth. The first is the baseline.

Examples:
  clscope compare old.cl new.cl --fail-if-slower 5              exit with 3 on a regression
  clscope compare matmul.cl --kernel naive,tiled                two kernels of one file
  clscope compare blur.cl --options "" --options -DUNROLL=4     one kernel, built in two ways
  clscope compare pipeline.workload.json --host-code best.c     find the best ordering
  clscope compare pipeline.workload.json --orderings in-order,by-stage+pinned
  clscope compare before.json after.json                        two saved traces`;

function orderingList(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.length > MAX_ORDERINGS)
    throw new InvalidArgumentError(`Give at most ${MAX_ORDERINGS}.`);
  names.forEach(parseOrdering);
  return names;
}

function roundCount(text: string): number {
  const rounds = positiveInteger(text);
  if (rounds > MAX_ROUNDS)
    throw new InvalidArgumentError(`Give at most ${formatCount(MAX_ROUNDS)}.`);
  return rounds;
}

function percentage(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%?$/.test(text))
    throw new InvalidArgumentError('Give a percentage, such as 5.');
  return parseFloat(text);
}

function resultOf({ outcome, traces, provenance }: Ending<'compare'>): ComparisonResult | null {
  return outcome.ok ? { kind: 'compare', ...outcome.result, provenance, traces } : null;
}

function bestHostCode(ending: Ending<'compare'>): string | null {
  const result = resultOf(ending);
  const best = result && (result.comparison.winner ?? result.comparison.baseline);
  return result && best !== null ? result.hostCode[best] : null;
}

function refuse(given: Record<string, unknown>, where: string, hint: string): void {
  const stray = Object.keys(given).find((option) => given[option] !== undefined);
  if (stray) throw inputError(`--${stray} has no use here: ${where}`, hint);
}

/** One target has its orderings compared, and several are versions. */
async function compareTargets(paths: string[], options: CompareOptions): Promise<Comparison> {
  const { device, orderings, rounds, tolerance, check, json, timeout: timeoutSeconds } = options;
  refuse({ range: options.range }, 'it narrows saved traces.', 'Give two or more traces.');
  const { counts, model } = options;
  const { targets, names } = versionsOf(paths, options);
  const [target, ...rivals] = targets;
  if (rivals.length > MAX_ORDERINGS)
    throw inputError(`Give at most ${MAX_ORDERINGS + 1} versions.`);
  if (rivals.length > 0) {
    const stray = { orderings, 'host-code': options.hostCode };
    refuse(stray, 'each version runs under its own ordering.', 'It goes with one workload.');
  } else {
    refuse(
      { check, model },
      'orderings of one workload are compared.',
      'It goes with several versions.',
    );
  }
  const versions = rivals.length > 0 && { rivals, names, checked: check, counts, model };
  const { outcome, traces, provenance } = await attemptJob(
    'compare',
    { device, target, orderings, rounds, tolerance, ...versions },
    {
      json,
      timeoutSeconds,
      saves: [
        savedAs(options.output, resultOf, resultToText),
        savedAs(options.hostCode, bestHostCode, (code) => [code]),
      ],
    },
  );
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  printResult({ kind: 'compare', ...outcome.result, provenance, traces }, { json });
  return outcome.result.comparison;
}

async function compareSaved(paths: string[], options: CompareOptions): Promise<Comparison> {
  const { output, json, hostCode, range, ...rest } = options;
  refuse(
    {
      ...rest,
      'host-code': hostCode,
      counts: undefined,
      failIfSlower: undefined,
      timeout: undefined,
    },
    'these files are compared as traces, and nothing is run.',
    'To run them, give programs or NAME.workload.json files.',
  );
  if (output !== undefined) await claimOutputs([output], paths);
  const runs: NamedTrace[] = [];
  for (const name of paths) {
    const { trace, iterations } = narrowed(await readTraceFile(name), range, name);
    runs.push({ name, trace, analysis: analyse(trace, { iterations }) });
  }
  const comparison = compareTraces(runs);
  const traces = runs.map(({ trace }) => trace);
  const result: ComparisonResult = {
    kind: 'compare',
    title: '',
    provenance: null,
    comparison,
    hostCode: [],
    traces,
  };
  const failure = output !== undefined && (await save(output, () => resultToText(result)));
  if (failure) reportFailure(failure);
  printResult(result, { json, runs });
  return comparison;
}

function enforce(comparison: Comparison, allowedPercent: number | undefined): void {
  const failure = gateFailure(comparison, allowedPercent !== undefined);
  if (failure) throw new ClscopeError(failure);
  if (allowedPercent === undefined) return;
  for (const { name, ratio } of slowerThanAllowed(comparison, allowedPercent)) {
    console.error(
      `clscope: ${printable(name)} took ${formatRatio(ratio)} times the baseline’s time, and ${allowedPercent}% more is allowed.`,
    );
    process.exitCode = EXIT_STATUS.slower;
  }
}

async function compare(paths: string[], options: CompareOptions): Promise<void> {
  const target = paths.find((path) => isOfKind(path, ...TARGET_KINDS));
  const trace = paths.find((path) => isOfKind(path, 'json'));
  if (target && trace) {
    throw inputError(
      `${target} would be run and ${trace} read as a trace, and only like can be compared.`,
      'A workload is named NAME.workload.json.',
    );
  }
  const comparison = await (target || paths.length === 1 ? compareTargets : compareSaved)(
    paths,
    options,
  );
  enforce(comparison, options.failIfSlower);
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('rank versions of a kernel, the orderings of a workload, or saved traces')
    .argument('<files...>', 'programs, workloads or traces; the first is the baseline');
  addVersionOptions(command)
    .option('--tolerance <error>', 'the relative error that an output may have', relativeError)
    .option(
      '--check <a,b,...>',
      'the buffers in which versions must agree (default: all outputs)',
      (text) => text.split(',').map((name) => name.trim()),
    )
    .addOption(
      new Option('--model <device>', 'count as on this kind of device').choices(MODEL_NAMES),
    )
    .option('--no-counts', 'give the verdict alone, without what changed in the counts')
    .option(
      '--orderings <a,b,...>',
      'the orderings to compare (default: the sensible combinations)',
      orderingList,
    )
    .option(
      '--rounds <n>',
      'how often to run each (default: 20, or 10 if that takes a minute)',
      roundCount,
    )
    .option(
      '--fail-if-slower <percent>',
      'exit with 3 if one is this much slower than the first',
      percentage,
    )
    .option('-o, --output <file>', 'save the comparison, for the app or `clscope report`')
    .option('--host-code <file>', 'write the best ordering’s enqueue sequence as C')
    .addOption(rangeOption())
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(compare);
}
