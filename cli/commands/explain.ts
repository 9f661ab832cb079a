import { Option, type Command } from 'commander';
import { ClscopeError } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import type { Provenance } from '#core/protocol/provenance.ts';
import { resultToText, type Result } from '#core/protocol/results.ts';
import { MODEL_NAMES, type ModelName } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { printResult } from '../report/result.ts';
import { EXIT_STATUS } from '../support/failure.ts';
import { deviceOption, jsonOption, positiveInteger, timeoutOption } from '../support/options.ts';
import { attemptJob, savedAs } from '../support/run-job.ts';
import { note } from '../support/status.ts';
import { addTargetOptions, targetOf, type TargetOptions } from '../support/target.ts';

interface Options extends TargetOptions {
  model?: ModelName;
  hardware?: boolean;
  problemsOnly?: boolean;
  measurePeaks?: boolean;
  repeat?: number;
  output?: string;
  device?: string;
  timeout?: number;
  json?: boolean;
}

const HELP = `
OpenCL needs clang 14 or later on this computer, and CUDA needs Nsight Compute beside the GPU.
With a workload, --kernel names a step or a kernel.
The exit status is 1 if a problem is found, or a kernel could not be counted.

Examples:
  clscope explain transpose.cl --global 1024x1024 --local 32x8 --arg n=1024
  clscope explain transpose.cl --model nvidia           what a GPU will make of it
  clscope explain gemm.workload.json --json             a captured launch, with its real inputs
  clscope explain crashes.cl --problems-only`;

async function explain(file: string, options: Options): Promise<void> {
  const { device, model, hardware, problemsOnly, measurePeaks, repeat, json, output, timeout } =
    options;
  const step = kindOfTarget(file) === 'workload' ? options.kernel : undefined;
  const target = targetOf(file, step === undefined ? options : { ...options, kernel: undefined });
  const kernels: KernelExplanation[] = [];
  let provenance: Provenance | undefined;
  // The kernels that were explained before a crash or a stop are still worth having.
  const resultOf = (): Result | null =>
    provenance && kernels.length > 0
      ? { kind: 'explain', title: fileName(target.path), provenance, explanation: { kernels } }
      : null;
  const request = { device, target, step, model, hardware, problemsOnly, measurePeaks, repeat };
  const { outcome } = await attemptJob('explain', request, {
    json,
    timeoutSeconds: timeout,
    saves: [savedAs(output, resultOf, resultToText)],
    onEvent(event) {
      if (event.kind === 'measuring') provenance = event.provenance;
      if (event.kind === 'explained') kernels.push(event.kernel);
      if (event.kind === 'guessed' && event.guesses.length > 0)
        note(`Guessed: ${event.guesses.map(([field, text]) => `${field}=${text}`).join('  ')}`);
    },
  });
  const result = resultOf();
  if (result) printResult(result, { json });
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  const hasFailed = ({
    problems,
    totals,
    sampledGroups,
    whyNoHardware,
  }: KernelExplanation): boolean =>
    problems.length > 0 ||
    whyNoHardware !== undefined ||
    (problemsOnly ? sampledGroups === 0 : !totals);
  if (kernels.some(hasFailed)) process.exitCode = EXIT_STATUS.failed;
}

export function addExplainCommand(program: Command): void {
  addTargetOptions(
    program
      .command('explain')
      .description('show why a kernel is slow, line by line, and check it for problems'),
  )
    .addOption(
      new Option(
        '--model <name>',
        'count as this kind of device (default: the device’s own)',
      ).choices(MODEL_NAMES),
    )
    .option('--hardware', 'add NVIDIA’s counters, through Nsight Compute')
    .option('--problems-only', 'only check bounds, races and barriers; never run the plain kernel')
    .option('--repeat <n>', 'how many runs are timed (default: up to 9)', positiveInteger)
    .option('--measure-peaks', 'measure the device’s peak rates again')
    .option('-o, --output <file>', 'save the explanation, for the app or `clscope report`')
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(explain);
}
