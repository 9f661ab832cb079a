import type { ReactNode } from 'react';
import { formatBytes, formatDuration, formatOperationRate, formatRate } from '#core/base/units.ts';
import { countedLaunches, type CountedLaunch } from '#core/studies/explain/counted-launch.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { DISTURBED_PEAKS, type Roofline } from '#core/studies/explain/roofline.ts';
import { captionOf } from '../../model/activities/caption.ts';
import type { ExplanationActivity } from '../../model/activities/explanation.ts';
import { app } from '../../model/app.ts';
import { ChartFrame } from '../../ui/charts/chart-frame.tsx';
import { Button } from '../../ui/components/button.tsx';
import { Facts } from '../../ui/components/layout.tsx';
import type { LegendItem } from '../../ui/components/legend.tsx';
import { useModel } from '../../ui/host.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import {
  BAR_ROW,
  BARS_TOP,
  MemoryRoofChart,
  RooflineChart,
  unitOfRates,
  type Point,
} from './roofline-chart.tsx';
import styles from './side.module.css';

const MOST_POINTS = 8;
/** A chart's heading and padding. */
const FRAME_HEIGHT = 40;

function pointOf(launch: CountedLaunch, role: Point['role'], changes: string[] = []): Point {
  const { step, flops, leastBytes, durationNs } = launch;
  const [flopsPerSecond, bytesPerSecond] = [flops, leastBytes].map((n) => (1e9 * n) / durationNs);
  const rates = [flops > 0 && formatOperationRate(flopsPerSecond), formatRate(bytesPerSecond)];
  const since = changes.length > 0 ? `. Changed since: ${changes.join('; ')}` : '';
  return {
    role,
    label: role === 'before' ? 'before' : step,
    detail: `${step}: ${[formatDuration(durationNs), ...rates].filter(Boolean).join(', ')}${since}`,
    ...{ flopsPerByte: flops / leastBytes, flopsPerSecond, bytesPerSecond },
  };
}

function pointsOf(activity: ExplanationActivity, kernel: KernelExplanation): Point[] {
  const own = countedLaunches([kernel]).map((launch) => pointOf(launch, 'this'));
  const others = app.explanations
    .launchesBeside(activity, kernel.step)
    .map((each) => pointOf(each, each.changes.length > 0 ? 'before' : 'other', each.changes));
  return own.length > 0 ? [...own, ...others].slice(0, MOST_POINTS) : [];
}

interface SectionProps {
  activity: ExplanationActivity;
  kernel: KernelExplanation;
  roofline: Roofline;
}

function Chart({ activity, kernel, roofline }: SectionProps): ReactNode {
  const { kinds, textMuted, textFaint } = useTheme();
  useModel(() => app.activities.state.all);
  const points = pointsOf(activity, kernel);
  const { peakFlopsPerSecond: peakFlops, peakBytesPerSecond: peakBytes, flopsPerByte } = roofline;
  if (!peakFlops || !peakBytes || points.length === 0 || flopsPerByte === null) return null;
  const has = (role: Point['role']) => points.some((point) => point.role === role);
  const legend: (LegendItem | false)[] = [
    { label: kernel.step, color: kinds.kernel, shape: 'dot' },
    { label: 'by counted traffic', color: kinds.kernel, shape: 'outline' },
    has('before') && { label: 'before', color: kinds.copy, shape: 'dot' },
    has('other') && { label: 'other kernels', color: textFaint || textMuted, shape: 'dot' },
  ];
  const computes = flopsPerByte > 0;
  const Marks = computes ? RooflineChart : MemoryRoofChart;
  return (
    <ChartFrame
      title="Roofline"
      note={computes ? unitOfRates(peakFlops).name : 'No FLOPs: memory alone'}
      legend={computes ? legend.filter((item) => !!item) : undefined}
      style={{ height: computes ? 268 : FRAME_HEIGHT + BARS_TOP + BAR_ROW * points.length }}
      isMain
      inPicture={() => ({ title: `Roofline of ${kernel.step}`, caption: captionOf(activity) })}
      csv={() => [
        ['kernel', 'role', 'flops_per_byte', 'flops_per_second', 'bytes_per_second'],
        ['', 'peak', peakFlops / peakBytes, peakFlops, peakBytes],
        ...points.map((each) => [
          each.label,
          each.role,
          each.flopsPerByte,
          each.flopsPerSecond,
          each.bytesPerSecond,
        ]),
      ]}
    >
      {(size) => <Marks {...{ points, roofline, peakFlops, peakBytes }} {...size} />}
    </ChartFrame>
  );
}

const withRate = (bytes: number, rate: number | null): string =>
  formatBytes(bytes) + (rate === null ? '' : ` at ${formatRate(rate)}`);

export function RooflineSection(props: SectionProps): ReactNode {
  const { leastBytes, countedBytes, flopsPerSecond, peaks, ...rates } = props.roofline;
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  const times =
    leastBytes > 0
      ? ` (${Number((countedBytes / leastBytes).toPrecision(2)).toLocaleString('en-US')}×)`
      : '';
  const date =
    peaks && new Date(peaks.measuredAt).toLocaleDateString('en-US', { dateStyle: 'medium' });
  return (
    <div>
      <Chart {...props} />
      <div className={styles.rates}>
        <Facts
          items={[
            !!flopsPerSecond && ['Arithmetic', formatOperationRate(flopsPerSecond)],
            ['Must move', withRate(leastBytes, rates.bytesPerSecond)],
            ['Counted traffic', `${formatBytes(countedBytes)}${times}, before caches`],
          ]}
        />
        <p className={peaks?.disturbed ? styles.doubt : styles.caption}>
          {!peaks && 'The device’s peaks could not be measured.'}
          {peaks &&
            (peaks.disturbed ? DISTURBED_PEAKS : `The peaks were measured on ${date}.`)}{' '}
          {!isMeasuring && (
            <Button
              variant="link"
              onClick={() => app.notices.attempt(app.explanations.again({ measurePeaks: true }))}
            >
              Measure again
            </Button>
          )}
        </p>
      </div>
    </div>
  );
}
