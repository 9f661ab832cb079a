import { area, least } from 'd3';
import { useMemo, useState, type ReactNode } from 'react';
import {
  DEFAULT_SIZES,
  DIRECTION_TITLES,
  notesOnFits,
  SERIES,
  seriesOf,
  titleOfSeries,
  type RatedPoint,
  type Series,
  type Sweep,
} from '#core/studies/bandwidth/sweep.ts';
import { formatBytes, formatDate, formatDuration, formatRate } from '#core/base/units.ts';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { usePointer } from '../../ui/charts/use-pointer.ts';
import { Badge, Facts } from '../../ui/components/layout.tsx';
import { Swatch } from '../../ui/components/legend.tsx';
import { Segmented } from '../../ui/components/segmented.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import type { Caption } from '../../ui/host.ts';
import { useTheme, type Theme } from '../../ui/styles/theme.ts';
import styles from './bandwidth.module.css';
import { colorOf, Curve, curveLegend, RateAxes, rateScales, strokeOf } from './rate-axes.tsx';

const HOVER_REACH = 24;

type Direction = Series['direction'];

/** The chart answers one of these at a time. */
const QUESTIONS: Record<Direction, string> = {
  'to-device': 'Which memory uploads fastest?',
  'to-host': 'Which memory downloads fastest?',
  'on-device': 'How fast are copies?',
  both: 'Do the two directions add up?',
};

/** Both ways is judged against each way alone, from pinned memory, since only that can overlap. */
function answers({ direction, memory }: Series, asked: Direction): boolean {
  return direction === asked || (asked === 'both' && memory === 'pinned');
}

interface CurvesProps extends Size {
  series: Series[];
  /** The title of the series to bring forward. */
  focus: string | null;
  isGrowing: boolean;
}

function Curves({ series, focus, isGrowing, ...size }: CurvesProps): ReactNode {
  const theme = useTheme();
  const points = series.flatMap(({ rated }) => rated);
  const scales = rateScales(
    size,
    isGrowing ? DEFAULT_SIZES : points.map(({ bytes }) => bytes),
    points.length > 0 ? points.map(({ bytesPerSecond }) => bytesPerSecond) : [1e8, 1e10],
  );
  const { x, y, plot } = scales;
  const clamped = y.copy().clamp(true);
  const spread = area<RatedPoint>(
    ({ bytes }) => x(bytes),
    (point) => clamped(point.lowBytesPerSecond ?? point.bytesPerSecond),
    (point) => clamped(point.highBytesPerSecond ?? point.bytesPerSecond),
  );

  const [pointer, pointerHandlers] = usePointer();
  const distance = (point: RatedPoint) =>
    pointer
      ? Math.hypot(x(point.bytes) - pointer.x, y(point.bytesPerSecond) - pointer.y)
      : Infinity;
  const hovered = least(
    points.filter((point) => distance(point) < HOVER_REACH),
    distance,
  );
  const forward = hovered ? titleOfSeries(hovered) : focus;
  const fit = series.find((each) => titleOfSeries(each) === forward)?.fit;
  return (
    <>
      <ChartSvg label="Transfer rate against size, on logarithmic axes" {...pointerHandlers}>
        <RateAxes {...scales} />
        {series.map((each) => {
          const title = titleOfSeries(each);
          const isStray = ({ bytes }: RatedPoint) =>
            !isGrowing && each.fit?.strayBytes?.includes(bytes);
          return (
            <g
              key={title}
              data-series={title}
              fill={colorOf(each.direction, theme)}
              opacity={forward && forward !== title ? 0.2 : 1}
            >
              <path d={spread(each.rated) ?? ''} fillOpacity={forward === title ? 0.25 : 0.1} />
              <Curve
                series={each}
                shape={strokeOf(each)}
                scales={scales}
                theme={theme}
                width={1.75}
              />
              {each.rated.map((point) => (
                <circle
                  key={point.bytes}
                  cx={x(point.bytes)}
                  cy={y(point.bytesPerSecond)}
                  r={point === hovered ? 4.5 : isStray(point) ? 3 : 2}
                  {...(isStray(point) && {
                    fill: theme.surface,
                    stroke: colorOf(each.direction, theme),
                  })}
                />
              ))}
            </g>
          );
        })}
        {fit && (
          <g>
            <path
              className={styles.guide}
              d={`M${plot.left},${clamped(fit.peakBytesPerSecond)}H${plot.right}`}
            />
            <text x={plot.left + 6} y={clamped(fit.peakBytesPerSecond) + 13}>
              peak {formatRate(fit.peakBytesPerSecond)}
              {fit.halfPeakBytes !== null && `, half of it at ${formatBytes(fit.halfPeakBytes)}`}
            </text>
            {fit.halfPeakBytes !== null && (
              <path
                className={styles.guide}
                d={`M${x(fit.halfPeakBytes)},${clamped(fit.peakBytesPerSecond / 2)}V${plot.bottom}`}
              />
            )}
          </g>
        )}
      </ChartSvg>
      {pointer && hovered && (
        <PointerTooltip {...pointer}>
          <strong>{titleOfSeries(hovered)}</strong>
          <Facts
            items={[
              [
                'Size',
                formatBytes(hovered.bytes) + (hovered.direction === 'both' ? ' each way' : ''),
              ],
              [
                'Median',
                `${formatRate(hovered.bytesPerSecond)} in ${formatDuration(hovered.medianNs)}`,
              ],
              [
                'Spread',
                `${formatRate(hovered.lowBytesPerSecond)} to ${formatRate(hovered.highBytesPerSecond)}`,
              ],
              ['Samples', hovered.samples],
            ]}
          />
        </PointerTooltip>
      )}
    </>
  );
}

/** A figure that rests on the line, where there is one. */
function fitted(fit: Series['fit'], figure: string): ReactNode {
  if (fit?.strayBytes !== null) return figure;
  return (
    <span className={styles.muted} title="No line describes this curve, so the figure is withheld">
      no fit
    </span>
  );
}

function fitColumns(theme: Theme): Column<Series>[] {
  return [
    {
      title: 'Transfer',
      width: 160,
      render: (series) => (
        <span className={styles.labelled}>
          <Swatch color={colorOf(series.direction, theme)} shape={strokeOf(series)} />
          {titleOfSeries(series)}
        </span>
      ),
    },
    {
      title: 'Peak',
      numeric: true,
      width: 84,
      render: ({ fit, rated }) =>
        rated.length > 0 ? (
          formatRate(fit?.peakBytesPerSecond)
        ) : (
          <Badge title="Nothing is moved, so there is no rate">Zero-copy</Badge>
        ),
    },
    {
      title: 'Sustained',
      numeric: true,
      width: 78,
      render: ({ fit }) => formatRate(fit?.sustainedBytesPerSecond),
    },
    {
      title: 'Latency',
      numeric: true,
      width: 68,
      render: ({ fit }) => fitted(fit, formatDuration(fit?.latencyNs)),
    },
    {
      title: 'Half peak',
      numeric: true,
      width: 76,
      render: ({ fit }) => fitted(fit, formatBytes(fit?.halfPeakBytes)),
    },
  ];
}

function* sweepCsv({ points }: Sweep): CsvRows {
  const fields = [
    'direction',
    'memory',
    'bytes',
    'bytesPerSecond',
    'lowBytesPerSecond',
    'highBytesPerSecond',
    'medianNs',
    'samples',
  ] as const;
  yield [
    ...fields.map((field) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
    'zero_copy',
  ];
  for (const point of points)
    yield [...fields.map((field) => point[field]), String(point.zeroCopy)];
}

interface SweepPageProps {
  sweep: Sweep;
  device: string;
  isGrowing: boolean;
  caption(): Caption;
}

export function SweepPage({ sweep, device, isGrowing, caption }: SweepPageProps): ReactNode {
  const theme = useTheme();
  const series = useMemo(() => seriesOf(sweep), [sweep]);
  const [chosen, choose] = useState<Direction | null>(null);
  const directions = [...new Set(series.map(({ direction }) => direction))];
  const latest = isGrowing ? sweep.points.at(-1) : series.at(0);
  const direction =
    directions.find((each) => each === chosen) ?? latest?.direction ?? SERIES[0].direction;
  const drawn = series.filter((each) => each.rated.length > 0 && answers(each, direction));
  const hasStrays = !isGrowing && drawn.some(({ fit }) => fit?.strayBytes?.length);
  const columns = useMemo(() => fitColumns(theme), [theme]);
  const [selected, setSelected] = useState<string | null>(null);
  const [hovered, setHovered] = useState<string | null>(null);
  const focus = [hovered, selected].find((title) =>
    drawn.some((each) => titleOfSeries(each) === title),
  );
  return (
    <div className={styles.sweep}>
      <ChartFrame
        title="Rate against size"
        note={QUESTIONS[direction]}
        isMain
        actions={
          <Segmented<Direction>
            label="Direction"
            value={direction}
            options={directions.map((value) => ({ value, label: DIRECTION_TITLES[value] }))}
            onChange={choose}
          />
        }
        inPicture={() => ({
          note: `${QUESTIONS[direction]} Medians, shaded from the 10th to the 90th percentile, on ${device}`,
          caption: caption(),
        })}
        legend={[
          ...curveLegend(new Set(drawn.map(({ direction }) => direction)), drawn, theme),
          ...(hasStrays
            ? [
                {
                  label: 'left out of the figures',
                  color: theme.textMuted,
                  shape: 'outline' as const,
                },
              ]
            : []),
        ]}
        csv={() => sweepCsv(sweep)}
      >
        {(size) => <Curves series={drawn} focus={focus ?? null} isGrowing={isGrowing} {...size} />}
      </ChartFrame>
      <div className={styles.side}>
        <div className={styles.fits}>
          <Table
            label="Rates and latency"
            rows={series}
            columns={columns}
            isSelected={(each) => titleOfSeries(each) === selected}
            onSelect={(each) => {
              setSelected(titleOfSeries(each) === selected ? null : titleOfSeries(each));
              choose(each.direction);
            }}
            onHover={(each) => setHovered(each && titleOfSeries(each))}
          />
        </div>
        <div className={styles.notes}>
          <p>
            The curves are medians on {device}, shaded from the 10th to the 90th percentile. The
            peak is the highest median, and the sustained rate that of the largest sizes. The
            latency is fitted, as time = latency + size / rate. Both ways counts the bytes of both
            directions.
          </p>
          {[...(isGrowing ? [] : notesOnFits(series)), ...sweep.notes].map((note) => (
            <p key={note}>{note}</p>
          ))}
          <p>
            Measured {formatDate(sweep.measuredAt)} on {sweep.device.platform}, driver{' '}
            {sweep.device.driver}.
          </p>
        </div>
      </div>
    </div>
  );
}
