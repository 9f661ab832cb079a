import { extent, hcl, max, scaleLog } from 'd3';
import { useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import { byEffect, gridOf, type Factor, type TrialGrid } from '#core/studies/tune/factors.ts';
import { identityOf, rankTrials, type Trial, type Tuning } from '#core/studies/tune/model.ts';
import { describeConfiguration, describeGain, describeTimed } from '#core/studies/tune/wording.ts';
import { Axis, plotWithin } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { ColorBar, ramp } from '../../ui/charts/color-bar.tsx';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { usePointer } from '../../ui/charts/use-pointer.ts';
import { Select } from '../../ui/components/inputs.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { textWidth } from '../../ui/timeline/draw/fit-text.ts';
import { app } from '../../model/app.ts';
import { captionOf } from '../../model/activities/caption.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import { useModel } from '../../ui/host.ts';
import { TrialTooltip } from './trial-tooltip.tsx';
import styles from './tune.module.css';

const LEAST_ROW_HEIGHT = 12;
const USUAL_ROW_HEIGHT = 28;
const MOST_ROW_HEIGHT = 44;
/** The frame's heading and padding, and the axis. */
const HEIGHT_AROUND_ROWS = 66;
/** Below this the map scrolls, and loses no label. */
const LEAST_COLUMN_WIDTH = 22;
const COLOR_BAR_WIDTH = 72;
const FRAME_PADDING = 20;
const MARKS = { wrong: '≠', failed: '×' };

interface CellsProps extends Size {
  activity: TuningActivity;
  grid: TrialGrid;
  chosen: Trial | null;
  /** The room for the rows' labels. */
  left: number;
}

function Cells({
  activity,
  grid: { columns, rows },
  chosen,
  left,
  ...size
}: CellsProps): ReactNode {
  const { font } = useTheme();
  const room = plotWithin(size, { left, top: 2, right: COLOR_BAR_WIDTH, bottom: 20 });
  const width = (room.right - room.left) / columns.length;
  const height = Math.min(MOST_ROW_HEIGHT, (room.bottom - room.top) / rows.length);
  const plot = { ...room, bottom: room.top + height * rows.length };
  const ranked = rankTrials(rows.flatMap(({ cells }) => cells).filter((trial) => !!trial));
  const [fastest = 1, slowest = 1] = extent(ranked, ({ medianNs }) => medianNs || 1);
  const shareOf = scaleLog([fastest, Math.max(slowest, fastest * 1.01)], [0, 1]);

  const [pointer, pointerHandlers] = usePointer();
  const hovered =
    pointer &&
    rows[Math.floor((pointer.y - plot.top) / height)]?.cells[
      Math.floor((pointer.x - plot.left) / width)
    ];
  const boxOf = (column: number, row: number) => ({
    x: plot.left + column * width + 0.5,
    y: plot.top + row * height + 0.5,
    width: Math.max(1, width - 1),
    height: height - 1,
    rx: 2,
  });

  function cell(trial: Trial | undefined, column: number, row: number): ReactNode {
    if (!trial) return null;
    const box = boxOf(column, row);
    const fill = trial.status === 'ok' ? ramp(shareOf(trial.medianNs || 1)) : undefined;
    const time = width >= 50 && height >= 15 ? formatDuration(trial.medianNs) : '';
    const label = trial.status === 'ok' ? time : MARKS[trial.status];
    return (
      <g
        key={column}
        data-status={trial.status}
        className={styles.cell}
        onClick={() => activity.select(trial)}
      >
        <rect {...box} fill={fill} />
        <text
          x={box.x + box.width / 2}
          y={box.y + box.height / 2}
          dy="0.35em"
          fill={fill && (hcl(fill).l > 55 ? 'black' : 'white')}
        >
          {label}
        </text>
        {chosen && identityOf(trial) === identityOf(chosen) && (
          <rect {...box} className={styles.chosen} />
        )}
      </g>
    );
  }

  const stride = Math.ceil((6 + (max(columns, (label) => textWidth(label, font)) ?? 0)) / width);
  return (
    <>
      <ChartSvg label="The kernel’s time in each configuration" {...pointerHandlers}>
        {rows.map(({ label, cells }, row) => (
          <g key={label}>{cells.map((trial, column) => cell(trial, column, row))}</g>
        ))}
        <Axis
          side="left"
          plot={plot}
          ticks={rows.flatMap(({ label }, row) =>
            label ? [{ at: plot.top + (row + 0.5) * height, label }] : [],
          )}
        />
        <Axis
          side="bottom"
          plot={plot}
          ticks={columns
            .map((label, column) => ({ at: plot.left + (column + 0.5) * width, label }))
            .filter((_, column) => column % stride === 0)}
        />
        {ranked.length > 0 && (
          <ColorBar
            x={plot.right + 8}
            top={plot.top}
            bottom={plot.bottom}
            labels={[0, 1].map((share) => ({
              share,
              label: formatDuration(shareOf.invert(share)),
            }))}
          />
        )}
      </ChartSvg>
      {pointer && hovered && <TrialTooltip pointer={pointer} trial={hovered} />}
    </>
  );
}

function describeChoice({ subject, best, gain }: Tuning, chosen: Trial | null): string {
  if (!chosen) return '';
  const verdict = chosen === best && gain ? `, ${describeGain(gain)}` : '';
  const [time, before] = [chosen, subject].map(({ medianNs }) => formatDuration(medianNs));
  return `Ringed: ${describeConfiguration(chosen)}, in ${time}${verdict}; was ${before}`;
}

/** Those that the user chose, or else the two that matter most, with the one of more values across. */
function pairOf(
  factors: Factor[],
  names: { across: string; down: string },
): (Factor | undefined)[] {
  const weightiest = byEffect(factors.filter(({ kind }) => kind !== 'math')).slice(0, 2);
  const usual = factors
    .filter((factor) => weightiest.includes(factor))
    .sort((a, b) =>
      a.kind === 'local' && b.kind === 'local' ? 0 : b.levels.length - a.levels.length,
    );
  const named = (wanted: string) => factors.find(({ name }) => name === wanted);
  const across = named(names.across) ?? usual.at(0);
  return [
    across,
    [named(names.down), ...usual, ...factors].find((each) => each && each !== across),
  ];
}

interface TrialMapProps {
  activity: TuningActivity;
  tuning: Tuning;
  factors: Factor[];
  chosen: Trial | null;
}

/** Two factors against each other, which shows where the best value of one depends on the other. */
export function TrialMap({ activity, tuning, factors, chosen }: TrialMapProps): ReactNode {
  const { subject, trials } = tuning;
  const [across, down] = pairOf(
    factors,
    useModel(() => app.views.tune.state),
  );
  const grid = useMemo(() => gridOf(trials, across, down), [trials, across, down]);
  const { font } = useTheme();
  const left = 12 + (max(grid.rows, ({ label }) => textWidth(label, font)) ?? 0);
  const shown = new Set(grid.rows.flatMap(({ cells }) => cells.map((trial) => trial?.status)));
  const marks = [
    shown.has('wrong') && `${MARKS.wrong} wrong output`,
    shown.has('failed') && `${MARKS.failed} failed`,
  ];
  const axes = [across && `${across.name} across`, down && `${down.name} down`]
    .filter(Boolean)
    .join(', ');
  const hasOthers = factors.length > 2;
  const noteWith = (...parts: (string | false)[]) =>
    [...parts, ...marks].filter(Boolean).join('; ');
  const options = factors.map(({ name }) => ({ value: name, label: name }));
  const choose = (names: { across?: string; down?: string }) =>
    app.views.tune.change({ across: across?.name, down: down?.name, ...names });
  return (
    <ChartFrame
      title={`Time of ${describeTimed(subject)}`}
      note={noteWith(hasOthers ? 'At best' : axes)}
      isMain={factors.length === 0}
      actions={
        hasOthers && (
          <>
            <Select
              aria-label="Down"
              title="Down"
              value={down?.name ?? ''}
              options={options.filter(({ value }) => value !== across?.name)}
              onChange={(name) => choose({ down: name })}
            />
            <span className={styles.by}>by</span>
            <Select
              aria-label="Across"
              title="Across"
              value={across?.name ?? ''}
              options={options}
              onChange={(name) => choose({ across: name })}
            />
          </>
        )
      }
      style={{
        flexBasis: HEIGHT_AROUND_ROWS + Math.max(2, grid.rows.length) * USUAL_ROW_HEIGHT,
        minHeight: HEIGHT_AROUND_ROWS + Math.max(2, grid.rows.length) * LEAST_ROW_HEIGHT,
        minWidth: FRAME_PADDING + left + grid.columns.length * LEAST_COLUMN_WIDTH + COLOR_BAR_WIDTH,
      }}
      inPicture={() => ({
        note: `${noteWith(axes, hasOthers && 'the best of each pair')}. ${describeChoice(tuning, chosen)}`,
        caption: captionOf(activity),
      })}
      csv={() => csvOf(trials)}
    >
      {(size) => <Cells {...{ activity, grid, chosen, left }} {...size} />}
    </ChartFrame>
  );
}

function csvOf(trials: Trial[]): CsvRows {
  const settings = (values: object) =>
    Object.entries(values)
      .map((pair) => pair.join('='))
      .join(' ');
  return [
    [
      'local',
      'defines',
      'status',
      'median_ns',
      'min_ns',
      'max_ns',
      'problem',
      'parameters',
      'flags',
    ],
    ...trials.map(
      ({ local, defines, status, medianNs, minNs, maxNs, problem, parameters, flags }) => [
        ...[local?.join('x') ?? null, settings(defines), status, medianNs, minNs, maxNs, problem],
        ...[settings(parameters), flags.join(' ')],
      ],
    ),
  ];
}
