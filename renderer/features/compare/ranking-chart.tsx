import { max, scaleLinear, sum, type ScaleLinear } from 'd3';
import type { ReactNode } from 'react';
import { quantile } from '#core/base/quantiles.ts';
import { ranking } from '#core/studies/compare/judge.ts';
import type { Comparison, Standing, Verdict } from '#core/studies/compare/model.ts';
import { distinctNames, formatInterval, formatRatio } from '#core/studies/compare/wording.ts';
import { countOf, formatDuration } from '#core/base/units.ts';
import { Axis, type Plot, plotWithin, ticksAt } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import type { LegendItem } from '../../ui/components/legend.tsx';
import type { Caption } from '../../ui/host.ts';
import { fitText, textWidth } from '../../ui/timeline/draw/fit-text.ts';
import { type Theme, useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import styles from './compare.module.css';

const ROW_HEIGHT = 19;
/** The heading, the axis and the legend. */
const FRAME_HEIGHT = 80;
/** Of the ratio, and in a picture also of the median, the interval and the verdict. */
const COLUMN_WIDTHS = { median: 64, ratio: 52, interval: 96, verdict: 76 };
const MAX_POINTS = 200;
/** Ends an interval that runs on beyond the axis. */
const ARROW_HEAD = 'm-4,-3l4,3l-4,3';

function colorOf(verdict: Verdict, theme: Theme): string {
  if (verdict === 'faster') return theme.success;
  if (verdict === 'slower') return theme.warning;
  return verdict === 'wrong' ? theme.danger : theme.text;
}

const HEADINGS = { median: 'Median', ratio: 'Ratio', interval: '95% interval', verdict: 'Verdict' };
type Column = keyof typeof COLUMN_WIDTHS;

function cellOf(result: Standing, column: Column, isAlone: boolean): string {
  const { medianNs, ratio, verdict, fault } = result;
  if (column === 'median') return formatDuration(medianNs);
  if (column === 'interval') return formatInterval(result);
  if (column === 'verdict') return verdict;
  if (fault === undefined && ratio !== null) return `${formatRatio(ratio)}×`;
  return isAlone && medianNs !== null ? verdict : '';
}

function csvOf({ results }: Comparison) {
  return [
    ['name', 'verdict', 'medianNs', 'ratio', 'ratioLow', 'ratioHigh', 'round', 'elapsedNs'],
    ...results.flatMap(({ name, verdict, medianNs, ratio, ratioLow, ratioHigh, samplesNs }) =>
      samplesNs.map((ns, round) => [
        name,
        verdict,
        medianNs,
        ratio,
        ratioLow,
        ratioHigh,
        round + 1,
        ns,
      ]),
    ),
  ];
}

interface MarksProps {
  result: Standing;
  baseNs: number;
  x: ScaleLinear<number, number>;
}

/** Around y = 0. A round beyond the axis is a hollow point at its end. */
function Marks({ result, baseNs, x }: MarksProps): ReactNode {
  const theme = useTheme();
  const { samplesNs, medianNs, ratioLow, ratioHigh, verdict } = result;
  if (medianNs === null)
    return (
      <text x={x(0) + 6} dy="0.35em">
        {verdict}
      </text>
    );
  const color = colorOf(verdict, theme);
  const stride = Math.ceil(samplesNs.length / MAX_POINTS);
  const points = samplesNs.filter((_, round) => round % stride === 0);
  return (
    <>
      {points.map((ns, at) => (
        <circle
          key={at}
          cx={x(ns)}
          cy={points.length > 1 ? (at / (points.length - 1) - 0.5) * 9 : 0}
          r={1.8}
          opacity={0.55}
          {...(ns > x.domain()[1]
            ? { fill: 'none', stroke: theme.accent }
            : { fill: theme.accent })}
        />
      ))}
      {ratioLow !== null && ratioHigh !== null && (
        <path
          d={`M${x(ratioLow * baseNs)},-3v6m0,-3H${x(ratioHigh * baseNs)}${ratioHigh * baseNs > x.domain()[1] ? ARROW_HEAD : 'm0,-3v6'}`}
          fill="none"
          stroke={color}
          strokeWidth={1.5}
        />
      )}
      <rect x={x(medianNs) - 1.25} y={-7} width={2.5} height={14} rx={1} fill={color} />
    </>
  );
}

function timeScale({ results }: Comparison, { left, right }: Plot): ScaleLinear<number, number> {
  // One stalled round must not squeeze all the others into a corner.
  const usualNs = max(results, ({ samplesNs }) => quantile(samplesNs, 0.75) * 1.5) ?? 1;
  const longestNs = max(results, ({ samplesNs }) => max(samplesNs)) ?? 1;
  return scaleLinear([0, Math.max(1, Math.min(usualNs, longestNs) * 1.03)], [left, right]).clamp(
    true,
  );
}

interface RankingProps {
  comparison: Comparison;
  focus?: number;
}

/** Without a `focus` it is for a picture, and spells out what the window leaves to tooltips. */
export function Ranking({ comparison, focus, size }: RankingProps & { size: Size }): ReactNode {
  const theme = useTheme();
  const { results, baseline } = comparison;
  const names = distinctNames(comparison);
  const nameWidth = Math.min(
    1 + (max(names, (name) => textWidth(name, theme.font)) ?? 0),
    size.width * 0.42,
  );
  const columns: Column[] =
    focus === undefined ? ['median', 'ratio', 'interval', 'verdict'] : ['ratio'];
  const plot = plotWithin(size, {
    left: nameWidth + 16,
    top: focus === undefined ? 20 : 0,
    right: sum(columns, (column) => COLUMN_WIDTHS[column]),
    bottom: 20,
  });
  const x = timeScale(comparison, plot);
  const baseNs = (baseline === null ? null : results[baseline].medianNs) ?? 0;
  const pitch = (plot.bottom - plot.top) / results.length;
  const order = ranking(results);
  const ticks = x.ticks(Math.max(1, (plot.right - plot.left) / 90));
  const cells = (textOf: (column: Column) => string, y: number, fill?: string) =>
    columns.map((column, place) => (
      <text
        key={column}
        x={plot.right - 4 + sum(columns.slice(0, place + 1), (each) => COLUMN_WIDTHS[each])}
        y={y}
        dy="0.35em"
        textAnchor="end"
        fill={fill}
      >
        {textOf(column)}
      </text>
    ));

  return (
    <ChartSvg
      label={`Elapsed times, fastest first: ${order.map((index) => `${names[index]} ${formatDuration(results[index].medianNs)}`).join(', ')}`}
    >
      {focus !== undefined ? (
        <rect
          y={order.indexOf(focus) * pitch}
          width={size.width}
          height={pitch}
          rx={3}
          fill={theme.accentSoft}
        />
      ) : (
        cells((column) => HEADINGS[column], 10)
      )}
      <Axis
        side="bottom"
        plot={plot}
        grid
        ticks={ticksAt(ticks, x, (ns) => (ns === 0 ? '0' : formatDuration(ns)))}
      />
      {baseNs > 0 && (
        <path
          d={`M${x(baseNs)},${plot.top}V${plot.bottom}`}
          stroke={theme.textFaint}
          strokeDasharray="3 2"
        />
      )}
      {order.map((index, rank) => {
        const result = results[index];
        return (
          <g
            key={index}
            className={styles.rank}
            transform={`translate(0,${plot.top + (rank + 0.5) * pitch})`}
            onClick={() => app.activities.shown('compare')?.focusOn(index)}
          >
            <title>
              {`${names[index]}: ${result.verdict}\n${result.fault ?? `median ${formatDuration(result.medianNs)} of ${countOf(result.samplesNs.length, 'sample')}\n95% interval of the ratio: ${formatInterval(result)}`}`}
            </title>
            <rect y={-pitch / 2} width={size.width} height={pitch} fill="transparent" />
            <text x={4} dy="0.35em" fill={theme.text}>
              {fitText(names[index], nameWidth, theme.font)}
            </text>
            <Marks result={result} baseNs={baseNs} x={x} />
            {cells(
              (column) => cellOf(result, column, columns.length === 1),
              0,
              colorOf(result.verdict, theme),
            )}
          </g>
        );
      })}
    </ChartSvg>
  );
}

export function rankingLegend({ results }: Comparison, theme: Theme): LegendItem[] {
  const hasIntervals = results.some(({ ratioLow }) => ratioLow !== null);
  return [
    { label: 'Round', color: theme.accent, shape: 'dot' },
    { label: hasIntervals ? 'Median, 95% interval' : 'Median', color: theme.text, shape: 'line' },
    { label: 'Baseline', color: theme.textFaint, shape: 'dashed' },
  ];
}

export function RankingChart({
  comparison,
  focus,
  caption,
}: RankingProps & { caption: Caption }): ReactNode {
  const theme = useTheme();
  const { results } = comparison;
  return (
    <ChartFrame
      title={comparison.versionsOf === 'kernel' ? 'Kernel time' : 'Elapsed time'}
      note="fastest first, with its ratio to the baseline"
      className={styles.ranking}
      style={{ height: FRAME_HEIGHT + results.length * (results.length > 5 ? ROW_HEIGHT : 26) }}
      legend={rankingLegend(comparison, theme)}
      inPicture={() => ({ caption })}
      csv={() => csvOf(comparison)}
    >
      {(size) => <Ranking {...{ comparison, focus, size }} />}
    </ChartFrame>
  );
}
