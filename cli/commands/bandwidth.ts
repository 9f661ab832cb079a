import type { Command } from 'commander';
import {
  DIRECTION_TITLES,
  seriesOf,
  sweepToJson,
  sweepToText,
  titleOfSeries,
  type Sweep,
} from '#core/studies/bandwidth/sweep.ts';
import { formatTransferRate } from '#core/analysis/transfer.ts';
import { ClscopeError } from '#core/base/errors.ts';
import { formatBytes, formatDuration, formatRate, NO_VALUE } from '#core/base/units.ts';
import { parseSize } from '#core/workload/file/sizes.ts';
import { checkWritable, writeFileAtomically } from '#system/files.ts';
import { deviceOption, jsonOption, timeoutOption } from '../support/options.ts';
import { printJson, printLine, printTable } from '../support/print.ts';
import { attemptJob } from '../support/run-job.ts';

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

const SHORT_DIRECTIONS = { 'to-device': 'Up', 'to-host': 'Down', 'on-device': 'On', both: 'Both' };

function printSweep(sweep: Sweep): void {
  const series = seriesOf(sweep);
  const sizes = [...new Set(sweep.points.map(({ bytes }) => bytes))];
  const right = (title: string) => ({ title, align: 'right' as const });
  printLine(`${sweep.device.name}: median rates; up is to the device, and down to the host\n`);
  printTable(
    [
      'Size',
      ...series.map(({ direction, memory }) =>
        direction === 'on-device'
          ? DIRECTION_TITLES[direction]
          : `${SHORT_DIRECTIONS[direction]} ${memory}`,
      ),
    ].map(right),
    sizes.map((bytes) => [
      formatBytes(bytes),
      ...series.map(({ points }) => {
        const point = points.find((each) => each.bytes === bytes);
        return point ? formatTransferRate(point.bytesPerSecond ?? 'zero-copy') : NO_VALUE;
      }),
    ]),
  );
  const fits = series.flatMap(({ fit, ...key }) =>
    fit
      ? [
          [
            titleOfSeries(key),
            formatDuration(fit.latencyNs),
            formatRate(fit.peakBytesPerSecond),
            formatBytes(fit.halfPeakBytes),
          ],
        ]
      : [],
  );
  if (fits.length > 0) {
    printLine();
    printTable([{ title: 'Fitted' }, ...['Latency', 'Peak', 'Half of peak at'].map(right)], fits);
  }
  for (const note of sweep.notes) printLine(`\n${note}`);
}

async function measure({ device, sizes, output, timeout, json }: Options): Promise<void> {
  const request = { device, sizes: sizes?.split(',').map((size) => parseSize(size)) };
  if (output) await checkWritable(output);
  let sweep: Sweep | undefined;
  const outcome = await attemptJob('bandwidth', request, {
    json,
    timeoutSeconds: timeout,
    onEvent(event) {
      if (event.kind === 'sweep') sweep = event.sweep;
      else if (event.kind === 'point') sweep?.points.push(event.point);
    },
  });
  // What was measured before a crash or a stop is still worth having.
  if (sweep && sweep.points.length > 0) {
    if (!outcome.ok) sweep.notes.push('The sweep ended early.');
    if (output) await writeFileAtomically(output, sweepToText(sweep));
    if (json) printJson(sweepToJson(sweep));
    else printSweep(sweep);
  }
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
}

export function addBandwidthCommand(program: Command): void {
  program
    .command('bandwidth')
    .description('measure transfer rates between the host and a device')
    .option('--sizes <list>', 'the sizes to measure, such as 4K,1M,64M (default: 1K to 256M)')
    .option('-o, --output <file>', 'save the sweep')
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(measure);
}
