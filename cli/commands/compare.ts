import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { analyse } from '#core/analysis/analyse.ts';
import { gateFailure } from '#core/studies/compare/gate.ts';
import { slowerThanAllowed } from '#core/studies/compare/judge.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import { compareTraces, type NamedTrace } from '#core/studies/compare/traces.ts';
import { formatRatio } from '#core/studies/compare/wording.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { MAX_ORDERINGS, MAX_ROUNDS } from '#core/protocol/jobs/compare.ts';
import { orderingPattern, ORDERINGS, parseOrdering } from '#core/workload/ordering/index.ts';
import { formatCount } from '#core/base/units.ts';
import { resultToText, type ComparisonResult } from '#core/protocol/results.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { printResult } from '../report/result.ts';
import { EXIT_STATUS, reportFailure } from '../support/failure.ts';
import {
  collectPairs,
  deviceOption,
  jsonOption,
  positiveInteger,
  timeoutOption,
} from '../support/options.ts';
import { claimOutputs, save } from '../support/outputs.ts';
import { printable } from '../support/print.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';

interface CompareOptions {
  orderings?: string[];
  rounds?: number;
  failIfSlower?: number;
  hostCode?: string;
  output?: string;
  set?: Record<string, string>;
  device?: string;
  timeout?: number;
  json?: boolean;
}

const HELP = `
Orderings: ${ORDERINGS.map(orderingPattern).join(', ')},
each with an optional +pinned and +breadth. The first is the baseline.

Examples:
  clscope compare pipeline.workload.json --host-code best.c     find the best ordering
  clscope compare pipeline.workload.json --orderings in-order,by-stage+pinned
  clscope compare before.json after.json --fail-if-slower 5     exit with 3 on a regression`;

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

async function compareOrderings(path: string, options: CompareOptions): Promise<Comparison> {
  const { device, orderings, rounds, set: parameters, json, timeout: timeoutSeconds } = options;
  const { outcome, traces, provenance } = await attemptJob(
    'compare',
    { device, target: { path: resolve(path), parameters }, orderings, rounds },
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

async function compareFiles(paths: string[], options: CompareOptions): Promise<Comparison> {
  const { orderings, rounds, hostCode, set, device } = options;
  if ([orderings, rounds, hostCode, set, device].some((option) => option !== undefined)) {
    throw inputError(
      'Several files are compared as traces, and nothing is run.',
      '--orderings, --rounds, --host-code, --set and --device go with one workload.',
    );
  }
  const { output, json } = options;
  if (output !== undefined) await claimOutputs([output], paths);
  const runs: NamedTrace[] = [];
  for (const name of paths) {
    const trace = await readTraceFile(name);
    runs.push({ name, trace, analysis: analyse(trace) });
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
  const comparison =
    paths.length === 1
      ? await compareOrderings(paths[0], options)
      : await compareFiles(paths, options);
  enforce(comparison, options.failIfSlower);
}

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('rank the orderings of a workload, or saved traces, by elapsed time')
    .argument('<files...>', 'one workload, or two or more traces')
    .option(
      '--orderings <a,b,...>',
      'what to compare (default: the sensible combinations)',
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
    .option('--set <name=value>', 'replace one of the workload’s parameters', collectPairs)
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(compare);
}
