import { formatTransferRate } from '#core/analysis/transfer.ts';
import { formatBytes, formatDuration, formatRate, NO_VALUE } from '#core/base/units.ts';
import {
  DIRECTION_TITLES,
  notesOnFits,
  seriesOf,
  titleOfSeries,
  type Sweep,
} from '#core/studies/bandwidth/sweep.ts';
import { printLine, printTable } from '../support/print.ts';

const SHORT_DIRECTIONS = { 'to-device': 'Up', 'to-host': 'Down', 'on-device': 'On', both: 'Both' };

export function printSweep(sweep: Sweep): void {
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
            formatRate(fit.peakBytesPerSecond),
            formatRate(fit.sustainedBytesPerSecond),
            formatDuration(fit.latencyNs),
            formatBytes(fit.halfPeakBytes),
          ],
        ]
      : [],
  );
  if (fits.length > 0) {
    printLine();
    printTable(
      [{ title: 'Transfer' }, ...['Peak', 'Sustained', 'Latency', 'Half of peak at'].map(right)],
      fits,
    );
  }
  for (const note of [...notesOnFits(series), ...sweep.notes]) printLine(`\n${note}`);
}
