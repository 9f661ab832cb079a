import { extent, scaleLinear, scaleLog } from 'd3';
import type { ReactNode } from 'react';
import { formatOperationRate, formatRate } from '#core/base/units.ts';
import type { Roofline } from '#core/studies/explain/roofline.ts';
import { Axis, plotWithin, powersWithin, ticksAt } from '../../ui/charts/axis.tsx';
import { ChartSvg } from '../../ui/charts/chart-frame.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import styles from './side.module.css';

export interface Point {
  role: 'this' | 'before' | 'other';
  label: string;
  /** For its tooltip. */
  detail: string;
  flopsPerByte: number;
  flopsPerSecond: number;
  bytesPerSecond: number;
}

export interface RoofProps extends Size {
  /** The kernel in sight comes first. */
  points: Point[];
  roofline: Roofline;
  peakFlops: number;
  peakBytes: number;
}

const MARGINS = { left: 40, top: 6, right: 6, bottom: 34 };
const LABEL_HEIGHT = 12;

const round = (value: number): string =>
  Number(value.toPrecision(1)).toLocaleString('en-US', { maximumFractionDigits: 9 });

/** A GPU's rates in GFLOP/s would not fit beside the axis. */
export function unitOfRates(peakFlops: number): { name: string; flops: number } {
  return peakFlops >= 2e12 ? { name: 'TFLOP/s', flops: 1e12 } : { name: 'GFLOP/s', flops: 1e9 };
}

function Dot({ point, x, y }: { point: Point; x: number; y: number }): ReactNode {
  return (
    <circle cx={x} cy={y} r={point.role === 'this' ? 5 : 3.5} className={styles[point.role]}>
      <title>{point.detail}</title>
    </circle>
  );
}

/** Arithmetic for each byte across, and arithmetic for each second up. Both are logarithmic. */
export function RooflineChart({
  points,
  roofline,
  peakFlops,
  peakBytes,
  ...size
}: RoofProps): ReactNode {
  const drawn = points.filter(({ flopsPerByte }) => flopsPerByte > 0 && flopsPerByte < Infinity);
  const [own] = points;
  const ridge = peakFlops / peakBytes;
  const counted = roofline.countedFlopsPerByte ?? own.flopsPerByte;
  const [left = 1, right = 1] = extent([
    ridge / 4,
    ridge * 4,
    counted,
    ...drawn.map((each) => each.flopsPerByte),
  ]);
  const [low = 1, high = 1] = extent([
    peakFlops,
    left * peakBytes,
    ...drawn.map((each) => each.flopsPerSecond),
  ]);
  const plot = plotWithin(size, MARGINS);
  const x = scaleLog([left / 2, right * 2], [plot.left, plot.right]);
  const y = scaleLog([low / 3, high * 2.5], [plot.bottom, plot.top]);
  const roofAt = (flopsPerByte: number) => y(Math.min(peakFlops, flopsPerByte * peakBytes));
  const [start, end] = x.domain();
  const roof = `M${plot.left},${roofAt(start)}L${x(ridge)},${roofAt(ridge)}H${plot.right}`;
  const slope = Math.atan2(roofAt(ridge) - roofAt(start), x(ridge) - plot.left);
  const middle = Math.sqrt(start * ridge);
  const at = { x: x(own.flopsPerByte), y: y(own.flopsPerSecond) };
  const isLeft = own.flopsPerByte < Math.sqrt(start * end);
  const beside = (px: number, toRight: boolean) =>
    ({ x: px + (toRight ? 8 : -8), textAnchor: toRight ? 'start' : 'end', dy: '0.35em' }) as const;
  const gap = at.y - roofAt(own.flopsPerByte);
  // A label that another would cover is left to its tooltip.
  const labelled = drawn.filter(
    (point, index) =>
      index > 0 &&
      drawn
        .slice(0, index)
        .every(
          (other) => Math.abs(y(other.flopsPerSecond) - y(point.flopsPerSecond)) > LABEL_HEIGHT,
        ),
  );
  return (
    <ChartSvg label={`The roofline. ${own.detail}`}>
      <path className={styles.underRoof} d={`${roof}V${plot.bottom}H${plot.left}Z`} />
      <Axis
        side="left"
        plot={plot}
        grid
        ticks={ticksAt(powersWithin(y.domain(), 10, (plot.bottom - plot.top) / 24), y, (rate) =>
          round(rate / unitOfRates(peakFlops).flops),
        )}
      />
      <Axis
        side="bottom"
        plot={plot}
        title="FLOPs for each byte that must move"
        ticks={ticksAt(powersWithin(x.domain(), 10, (plot.right - plot.left) / 44), x, round)}
      />
      <path className={styles.roof} d={roof} />
      <text x={plot.right} y={y(peakFlops) - 5} textAnchor="end">
        {formatOperationRate(peakFlops)}
      </text>
      <text
        textAnchor="middle"
        dy={-5}
        transform={`translate(${x(middle)},${roofAt(middle)}) rotate(${(180 * slope) / Math.PI})`}
      >
        {formatRate(peakBytes)}
      </text>
      <path
        className={styles.gap}
        d={`M${x(counted)},${at.y}H${at.x}V${roofAt(own.flopsPerByte)}`}
      />
      <rect className={styles.counted} x={x(counted) - 3} y={at.y - 3} width={6} height={6}>
        <title>{`By its counted traffic, before any cache: ${counted.toPrecision(3)} FLOPs a byte`}</title>
      </rect>
      {labelled.map((point, index) => (
        <text
          key={index}
          y={y(point.flopsPerSecond)}
          {...beside(x(point.flopsPerByte), point.flopsPerByte < Math.sqrt(start * end))}
        >
          {point.label}
        </text>
      ))}
      {gap > 0 && !!roofline.shareOfBound && roofline.bound !== 'launch' && (
        <text
          className={styles.strong}
          y={at.y + LABEL_HEIGHT}
          {...beside(at.x + (isLeft ? -12 : 12), isLeft)}
          dy="0.5em"
        >
          {Number((1 / roofline.shareOfBound).toPrecision(2))}× below the roof
        </text>
      )}
      {drawn.toReversed().map((point, index) => (
        <Dot key={index} point={point} x={x(point.flopsPerByte)} y={y(point.flopsPerSecond)} />
      ))}
    </ChartSvg>
  );
}

export const BAR_ROW = 30;
export const BARS_TOP = 18;

/** No arithmetic has no place on a logarithmic axis, and only one roof above it. */
export function MemoryRoofChart({ points, peakBytes, width, height }: RoofProps): ReactNode {
  const most = Math.max(peakBytes, ...points.map(({ bytesPerSecond }) => bytesPerSecond));
  const x = scaleLinear([0, most], [0, width - MARGINS.right]);
  const isRoofLeft = x(peakBytes) < width / 2;
  return (
    <ChartSvg label={`Rates of memory against the device’s peak. ${points[0].detail}`}>
      <text
        x={x(peakBytes) + (isRoofLeft ? 6 : -6)}
        y={10}
        textAnchor={isRoofLeft ? 'start' : 'end'}
      >
        peak {formatRate(peakBytes)}
      </text>
      {points.map(({ role, label, detail, bytesPerSecond }, row) => (
        <g key={row} transform={`translate(0,${BARS_TOP + row * BAR_ROW})`}>
          <title>{detail}</title>
          <text y={10} className={role === 'this' ? styles.strong : undefined}>
            {label} · {formatRate(bytesPerSecond)}
          </text>
          <rect className={styles.underRoof} y={15} width={x(peakBytes)} height={9} />
          <rect
            className={styles[role]}
            y={15}
            width={Math.max(1, x(bytesPerSecond))}
            height={9}
            rx={1}
          />
        </g>
      ))}
      <path className={styles.roof} d={`M${x(peakBytes)},0V${height - 2}`} />
    </ChartSvg>
  );
}
