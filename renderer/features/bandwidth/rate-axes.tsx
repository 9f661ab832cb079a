import { extent, line, scaleLog, type ScaleLogarithmic } from 'd3';
import type { ReactNode } from 'react';
import {
  DIRECTION_TITLES,
  type RatedPoint,
  type Series,
  type SeriesKey,
} from '#core/studies/bandwidth/sweep.ts';
import { formatBytes, formatRate } from '#core/base/units.ts';
import { Axis, plotWithin, powersWithin, ticksAt, type Plot } from '../../ui/charts/axis.tsx';
import type { LegendItem } from '../../ui/components/legend.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import type { Theme } from '../../ui/styles/theme.ts';

export const RATE_MARGINS = { left: 68, top: 8, right: 24, bottom: 20 };

export interface RateScales {
  plot: Plot;
  x: ScaleLogarithmic<number, number>;
  y: ScaleLogarithmic<number, number>;
}

/** Wide enough for two ticks however alike the values are. */
function domainOf(values: Iterable<number>, leastRatio: number): number[] {
  const [low = 1, high = 1] = extent(values);
  const margin = Math.max(1.25, Math.sqrt((leastRatio * low) / high));
  return [low / margin, high * margin];
}

/** Size across and rate up, both logarithmic. */
export function rateScales(
  size: Size,
  sizes: Iterable<number>,
  rates: Iterable<number>,
): RateScales {
  const plot = plotWithin(size, RATE_MARGINS);
  return {
    plot,
    x: scaleLog(domainOf(sizes, 16), [plot.left, plot.right]),
    y: scaleLog(domainOf(rates, 10), [plot.bottom, plot.top]),
  };
}

/** `10 GB/s` for a tick, where a figure would read `10.0 GB/s`. */
export function formatRoundRate(rate: number): string {
  return formatRate(rate).replace(/\.0+ |(\.\d)0 /, '$1 ');
}

export function RateAxes({ plot, x, y }: RateScales): ReactNode {
  const sizes = powersWithin(x.domain(), 2, (plot.right - plot.left) / 64);
  const [low, high] = y.domain();
  const room = (plot.bottom - plot.top) / 22;
  const finer = powersWithin([low / 10, high], 10, 100)
    .flatMap((power) => [power, 2 * power, 5 * power])
    .filter((rate) => rate >= low && rate <= high);
  const decades = powersWithin([low, high], 10, room);
  const rates = finer.length <= room || decades.length < 2 ? finer : decades;
  return (
    <>
      <Axis side="left" plot={plot} grid ticks={ticksAt(rates, y, formatRoundRate)} />
      <Axis
        side="bottom"
        plot={plot}
        grid
        ticks={ticksAt(sizes.filter(Number.isInteger), x, formatBytes)}
      />
    </>
  );
}

export function colorOf(direction: SeriesKey['direction'], { kinds, textMuted }: Theme): string {
  return {
    'to-device': kinds.upload,
    'to-host': kinds.download,
    'on-device': kinds.copy,
    both: textMuted,
  }[direction];
}

/** Colour tells the direction, as everywhere; the stroke tells the memory. */
export function strokeOf({ direction, memory }: SeriesKey): Required<LegendItem>['shape'] {
  if (direction === 'on-device' || memory === 'pinned') return 'line';
  return memory === 'pageable' ? 'dashed' : 'dot';
}

export function curveLegend(
  directions: Set<SeriesKey['direction']>,
  curves: readonly Series[],
  theme: Theme,
): LegendItem[] {
  const memories = new Map(
    curves
      .filter(({ direction }) => direction !== 'on-device')
      .map((each) => [each.memory, strokeOf(each)]),
  );
  return [
    ...[...directions].map((direction) => ({
      label: DIRECTION_TITLES[direction],
      color: colorOf(direction, theme),
    })),
    ...[...memories].map(([memory, shape]) => ({ label: memory, color: theme.textMuted, shape })),
  ];
}

interface CurveProps {
  series: Pick<Series, 'direction' | 'rated'>;
  shape: LegendItem['shape'];
  scales: RateScales;
  theme: Theme;
  width: number;
}

export function Curve({ series, shape, scales: { x, y }, theme, width }: CurveProps): ReactNode {
  const path = line<RatedPoint>(
    ({ bytes }) => x(bytes),
    ({ bytesPerSecond }) => y(bytesPerSecond),
  );
  return (
    <path
      d={path(series.rated) ?? ''}
      fill="none"
      stroke={colorOf(series.direction, theme)}
      strokeWidth={shape === 'dot' ? width * 1.4 : width}
      strokeLinejoin="round"
      strokeLinecap={shape === 'dot' ? 'round' : undefined}
      strokeDasharray={{ dashed: '6 4', dot: '0 5' }[shape as string]}
    />
  );
}
