import { area, curveStepAfter, max, scaleLinear } from 'd3';
import { useCallback, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { DIRECTION_TITLES } from '#core/studies/bandwidth/sweep.ts';
import { throughputOver, type Throughput } from '#core/studies/bandwidth/throughput.ts';
import type { TransferIndex } from '#core/studies/bandwidth/transfers.ts';
import { formatDuration, formatRate } from '#core/base/units.ts';
import { formatInstant, timeAxis } from '#core/timeline/axis.ts';
import { Axis, plotWithin, ticksAt } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { usePointer } from '../../ui/charts/use-pointer.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import { spanOf, type Viewport } from '../../ui/timeline/scene/viewport.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { useTimeGestures } from '../../ui/timeline/use-time-gestures.ts';
import styles from './bandwidth.module.css';
import { colorOf, formatRoundRate, RATE_MARGINS } from './rate-axes.tsx';

const BAND_GAP = 14;
const PIXELS_PER_STEP = 2;
const CSV_STEPS = 1000;
const OPACITIES = [
  ['running', 0.55],
  ['mean', 1],
] as const;
const NONE: Throughput = { running: 0, mean: 0 };

interface ThroughputProps {
  flows: TransferIndex['flows'];
  viewport: Viewport;
}

function describe({ running, mean }: Throughput): string {
  const [whileRunning, overall] = [running, mean].map((rate) => formatRate(Math.round(rate)));
  return whileRunning === overall ? overall : `${whileRunning} while running, mean ${overall}`;
}

function Bands({ flows, viewport, ...size }: ThroughputProps & Size): ReactNode {
  const theme = useTheme();
  const range = useStore(viewport, (state) => state.range);
  const [element, setElement] = useState<HTMLElement | null>(null);
  const ref = useCallback(
    (svg: SVGSVGElement | null) => setElement(svg?.parentElement ?? null),
    [],
  );
  useTimeGestures(element, viewport, RATE_MARGINS);

  const plot = plotWithin(size, RATE_MARGINS);
  const steps = Math.ceil((plot.right - plot.left) / PIXELS_PER_STEP);
  const x = scaleLinear([range.start, range.end], [plot.left, plot.right]);
  const stepX = scaleLinear([0, steps], [plot.left, plot.right]);
  const axis = timeAxis(range, (plot.right - plot.left) / 100);
  const timeTicks = axis.ticks.map(({ time, label }) => ({ at: x(time), label }));
  const pitch = (plot.bottom - plot.top + BAND_GAP) / flows.length;
  const bands = flows.map(({ direction, curve }, index) => {
    const rates = throughputOver(curve, range, steps);
    const top = plot.top + index * pitch;
    const highest = max(rates, ({ running }) => running) || 1e9;
    const y = scaleLinear([0, highest], [top + pitch - BAND_GAP, top]).nice(5);
    return { direction, rates, y };
  });

  const [pointer, pointerHandlers] = usePointer();
  const step = pointer ? Math.floor(stepX.invert(pointer.x)) : -1;
  const isOver = pointer && step >= 0 && step < steps;
  return (
    <>
      <ChartSvg
        ref={ref}
        label="Throughput in each direction over time"
        tabIndex={0}
        {...pointerHandlers}
      >
        <Axis side="bottom" plot={plot} grid ticks={timeTicks} />
        {axis.base && (
          <text y={plot.bottom + 16} className={styles.base}>
            {axis.base}
          </text>
        )}
        {bands.map(({ direction, rates, y }) => {
          const shape = area<number>(
            (_, at) => stepX(at),
            y(0),
            (rate) => y(rate),
          )
            .curve(curveStepAfter)
            .digits(1);
          return (
            <g key={direction}>
              <Axis
                side="left"
                plot={plot}
                grid
                ticks={ticksAt(y.domain(), y, (rate) => (rate ? formatRoundRate(rate) : '0'))}
              />
              {OPACITIES.map(([figure, opacity]) => (
                <path
                  key={figure}
                  d={shape([...rates, NONE].map((rate) => rate[figure])) ?? ''}
                  fill={colorOf(direction, theme)}
                  opacity={opacity}
                />
              ))}
            </g>
          );
        })}
        {isOver && <path className={styles.guide} d={`M${pointer.x},${plot.top}V${plot.bottom}`} />}
      </ChartSvg>
      {isOver && (
        <PointerTooltip {...pointer}>
          <strong>{formatInstant(x.invert(pointer.x))}</strong>, over{' '}
          {formatDuration(spanOf(range) / steps)}
          <Facts
            items={bands.map(({ direction, rates }) => [
              DIRECTION_TITLES[direction],
              describe(rates[step]),
            ])}
          />
        </PointerTooltip>
      )}
    </>
  );
}

export function ThroughputChart(props: ThroughputProps): ReactNode {
  const { flows, viewport } = props;
  const theme = useTheme();
  function* csv(): CsvRows {
    const { range } = viewport.getState();
    const rates = flows.map(({ curve }) => throughputOver(curve, range, CSV_STEPS));
    const timeAt = (step: number) => range.start + (spanOf(range) * step) / CSV_STEPS;
    yield [
      'from_ns',
      'to_ns',
      ...flows.flatMap(({ direction }) =>
        ['bytes', 'running_bytes'].map(
          (figure) => `${direction.replace('-', '_')}_${figure}_per_second`,
        ),
      ),
    ];
    for (let step = 0; step < CSV_STEPS; step++) {
      yield [
        timeAt(step),
        timeAt(step + 1),
        ...rates.flatMap((each) => [each[step].mean, each[step].running].map(Math.round)),
      ];
    }
  }
  return (
    <ChartFrame
      title="Throughput over time"
      note="Pale: the rate while transfers run. Solid: the mean, gaps included"
      className={styles.throughput}
      isMain
      legend={flows.map(({ direction }) => ({
        label: DIRECTION_TITLES[direction],
        color: colorOf(direction, theme),
      }))}
      csv={csv}
    >
      {(size) => <Bands {...props} {...size} />}
    </ChartFrame>
  );
}
