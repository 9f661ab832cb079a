import type { Command } from 'commander';
import { ClscopeError } from '#core/base/errors.ts';
import { resultToText, type Result } from '#core/protocol/results.ts';
import { ENDED_EARLY, type Sweep } from '#core/studies/bandwidth/sweep.ts';
import { parseSize } from '#core/workload/file/sizes.ts';
import { printResult } from '../report/result.ts';
import { deviceOption, jsonOption, timeoutOption } from '../support/options.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';

interface Options {
  device?: string;
  sizes?: string;
  output?: string;
  timeout?: number;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  clscope bandwidth                         1 KiB to 256 MiB, in every direction
  clscope bandwidth --sizes 4K,1M,64M --json
  clscope bandwidth -o gpu.bandwidth.json   save it, to open in the app's Bandwidth view`;

async function measure({ device, sizes, output, timeout, json }: Options): Promise<void> {
  const request = { device, sizes: sizes?.split(',').map((size) => parseSize(size)) };
  let sweep: Sweep | undefined;
  // What was measured before a crash or a stop is still worth having.
  function resultOf({ outcome }: Ending<'bandwidth'>): Result | null {
    if (!sweep?.points.length) return null;
    const notes = outcome.ok ? sweep.notes : [...sweep.notes, ENDED_EARLY];
    return { kind: 'bandwidth', sweep: { ...sweep, notes } };
  }
  const ending = await attemptJob('bandwidth', request, {
    json,
    timeoutSeconds: timeout,
    saves: [savedAs(output, resultOf, resultToText)],
    onEvent(event) {
      if (event.kind === 'sweep') sweep = event.sweep;
      else if (event.kind === 'point') sweep?.points.push(event.point);
    },
  });
  const { outcome } = ending;
  const result = resultOf(ending);
  if (result) printResult(result, { json });
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
}

export function addBandwidthCommand(program: Command): void {
  program
    .command('bandwidth')
    .description('measure transfer rates between the host and a device')
    .option('--sizes <list>', 'the sizes to measure, such as 4K,1M,64M (default: 1K to 256M)')
    .option('-o, --output <file>', 'save the sweep, for the app or `clscope report`')
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(measure);
}
