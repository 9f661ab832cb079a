import { greatest, groups, least } from 'd3';
import { useCallback, useMemo, type ReactNode } from 'react';
import { rateAtSize } from '#core/studies/bandwidth/fit.ts';
import { DIRECTION_TITLES, type Series } from '#core/studies/bandwidth/sweep.ts';
import { directionOf, transferRate } from '#core/analysis/transfer.ts';
import type { TransferDot } from '#core/studies/bandwidth/transfers.ts';
import {
  countOf,
  formatBytes,
  formatDuration,
  formatPercent,
  formatRate,
} from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { pointerOf, usePointer, type Pointer } from '../../ui/charts/use-pointer.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import { useCanvas, type Draw } from '../../ui/components/use-canvas.ts';
import type { Size } from '../../ui/components/use-size.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './bandwidth.module.css';
import { colorOf, Curve, curveLegend, RateAxes, rateScales } from './rate-axes.tsx';

const HOVER_REACH = 14;

interface SizeRateProps {
  trace: Trace;
  dots: TransferDot[];
  /** The device's own curves, which lie under the dots. */
  curves: Series[];
}

/** The fastest that the device was measured to move that size in that direction. */
function bestFor({ direction, bytes }: TransferDot, curves: Series[]) {
  const rates = curves
    .filter((series) => series.direction === direction)
    .flatMap(({ memory, rated }) => {
      const rate = rateAtSize(rated, bytes);
      return rate === null ? [] : [{ rate, memory }];
    });
  return greatest(rates, ({ rate }) => rate);
}

/** One curve for each direction: at each size, the point of whichever memory was fastest. */
function bestCurves(curves: Series[]): Pick<Series, 'direction' | 'rated'>[] {
  return groups(
    curves.flatMap(({ rated }) => rated),
    ({ direction }) => direction,
    ({ bytes }) => bytes,
  ).map(([direction, sizes]) => ({
    direction,
    rated: sizes
      .flatMap(([, points]) => greatest(points, ({ bytesPerSecond }) => bytesPerSecond) ?? [])
      .sort((a, b) => a.bytes - b.bytes),
  }));
}

function Marks({ trace, dots, curves, width, height }: SizeRateProps & Size): ReactNode {
  const theme = useTheme();
  const lines = useMemo(() => bestCurves(curves), [curves]);
  const scales = useMemo(() => {
    const all = [...dots, ...lines.flatMap(({ rated }) => rated)];
    return rateScales(
      { width, height },
      all.map(({ bytes }) => bytes),
      all.map(({ bytesPerSecond }) => bytesPerSecond),
    );
  }, [dots, lines, width, height]);
  const { x, y } = scales;
  const placed = useMemo(
    () => dots.map((dot) => ({ dot, x: x(dot.bytes), y: y(dot.bytesPerSecond) })),
    [dots, x, y],
  );

  const draw: Draw = useCallback(
    (context) => {
      const radius = placed.length > 2000 ? 2 : 3.5;
      for (const mark of placed) {
        context.fillStyle = colorOf(mark.dot.direction, theme);
        context.globalAlpha = 1 - 0.4 ** Math.log2(mark.dot.count + 1);
        context.beginPath();
        context.arc(mark.x, mark.y, radius, 0, 2 * Math.PI);
        context.fill();
      }
    },
    [placed, theme],
  );
  const canvas = useCanvas(draw);

  function markAt(at: Pointer) {
    const distance = (mark: (typeof placed)[number]) => Math.hypot(mark.x - at.x, mark.y - at.y);
    return least(
      placed.filter((mark) => distance(mark) < HOVER_REACH),
      distance,
    );
  }
  const [pointer, pointerHandlers] = usePointer();
  const hovered = pointer && markAt(pointer);
  const best = hovered && bestFor(hovered.dot, curves);
  const selection = useModel(() => app.run?.state.selection ?? null);
  const selectedRate = selection?.kind === 'command' && transferRate(trace, selection.row);
  const { commands, names } = trace;
  return (
    <>
      <ChartSvg label="The device’s measured rates">
        <RateAxes {...scales} />
        <g opacity={0.55}>
          {lines.map((series) => (
            <Curve
              key={series.direction}
              series={series}
              shape="line"
              scales={scales}
              theme={theme}
              width={1.25}
            />
          ))}
        </g>
      </ChartSvg>
      <canvas ref={canvas.ref} aria-hidden />
      <ChartSvg
        label="Each transfer’s rate against its size, on logarithmic axes"
        onClick={(event) => {
          const mark = markAt(pointerOf(event));
          if (mark) app.run?.selectInView({ kind: 'command', row: mark.dot.row });
        }}
        {...pointerHandlers}
      >
        {selection?.kind === 'command' && typeof selectedRate === 'number' && (
          <circle
            className={styles.ring}
            cx={x(commands.bytes[selection.row])}
            cy={y(selectedRate)}
            r={6}
          />
        )}
        {hovered && <circle className={styles.ring} cx={hovered.x} cy={hovered.y} r={5} />}
        {hovered && best && (
          <path className={styles.guide} d={`M${hovered.x},${hovered.y}V${y(best.rate)}`} />
        )}
      </ChartSvg>
      {pointer && hovered && (
        <PointerTooltip {...pointer}>
          <strong>{names[commands.name[hovered.dot.row]]}</strong>
          <Facts
            items={[
              [DIRECTION_TITLES[hovered.dot.direction], formatBytes(hovered.dot.bytes)],
              [
                'Duration',
                formatDuration(commands.end[hovered.dot.row] - commands.start[hovered.dot.row]),
              ],
              ['Rate', formatRate(hovered.dot.bytesPerSecond)],
              best && [
                'Device’s best',
                formatRate(best.rate) +
                  (hovered.dot.direction === 'on-device' ? '' : `, ${best.memory}`),
              ],
              best && [
                'Left unused',
                formatPercent(Math.max(0, 1 - hovered.dot.bytesPerSecond / best.rate)),
              ],
              hovered.dot.count > 1 && ['Alike', countOf(hovered.dot.count, 'transfer')],
            ]}
          />
        </PointerTooltip>
      )}
    </>
  );
}

function* transfersCsv(trace: Trace): CsvRows {
  const { id, name, type, bytes, start, end, count } = trace.commands;
  yield ['id', 'name', 'direction', 'bytes', 'duration_ns', 'bytes_per_second', 'zero_copy'];
  for (let row = 0; row < count; row++) {
    const rate = transferRate(trace, row);
    if (rate === null) continue;
    const figures = [
      bytes[row],
      end[row] - start[row],
      rate === 'zero-copy' ? null : Math.round(rate),
    ];
    yield [
      id[row],
      trace.names[name[row]],
      directionOf(type[row]),
      ...figures,
      String(rate === 'zero-copy'),
    ];
  }
}

export function SizeRateChart({ note, ...props }: SizeRateProps & { note: string }): ReactNode {
  const theme = useTheme();
  const { dots, curves, trace } = props;
  const directions = useMemo(() => new Set(dots.map(({ direction }) => direction)), [dots]);
  return (
    <ChartFrame
      title="Transfers by size and rate"
      note={note}
      legend={[
        ...curveLegend(directions, [], theme),
        ...(curves.length > 0
          ? [{ label: 'the device’s best', color: theme.textMuted, shape: 'line' as const }]
          : []),
      ]}
      csv={() => transfersCsv(trace)}
    >
      {(size) => <Marks {...props} {...size} />}
    </ChartFrame>
  );
}
