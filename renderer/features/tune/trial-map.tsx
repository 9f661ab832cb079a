import { extent, hcl, max, scaleLog } from 'd3';
import { useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import { gridOfTrials, type TrialGrid } from '#core/studies/tune/grid.ts';
import {
  describeConfiguration,
  describeDefines,
  describeGain,
  rankTrials,
  type Subject,
  type Trial,
} from '#core/studies/tune/model.ts';
import { Axis, plotWithin } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { ColorBar, ramp } from '../../ui/charts/color-bar.tsx';
import { usePointer } from '../../ui/charts/use-pointer.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { textWidth } from '../../ui/timeline/draw/fit-text.ts';
import { captionOf } from '../../model/activities/caption.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import { useModel } from '../../ui/host.ts';
import styles from './tune.module.css';

const LEAST_ROW_HEIGHT = 12;
const MOST_ROW_HEIGHT = 44;
/** The frame's heading and padding, and the axis. */
const HEIGHT_AROUND_ROWS = 60;
/** Below this the map scrolls, and loses no label. */
const LEAST_COLUMN_WIDTH = 22;
const COLOR_BAR_WIDTH = 72;
const FRAME_PADDING = 20;
const MARKS = { wrong: '≠', failed: '×' };

interface CellsProps extends Size {
  activity: TuningActivity;
  grid: TrialGrid;
  trials: Trial[];
  /** The room for the rows' labels. */
  left: number;
}

function Cells({
  activity,
  grid: { columns, rows },
  trials,
  left,
  ...size
}: CellsProps): ReactNode {
  const selected = useModel(() => activity.state.selected);
  const room = plotWithin(size, { left, top: 2, right: COLOR_BAR_WIDTH, bottom: 20 });
  const width = (room.right - room.left) / columns.length;
  const height = Math.min(MOST_ROW_HEIGHT, (room.bottom - room.top) / rows.length);
  const plot = { ...room, bottom: room.top + height * rows.length };
  const ranked = rankTrials(trials);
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
        {trial === (selected ?? ranked[0]) && <rect {...box} className={styles.chosen} />}
      </g>
    );
  }

  const stride = Math.ceil(30 / width);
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
            .map((local, column) => ({
              at: plot.left + (column + 0.5) * width,
              label: String(local ?? 'driver'),
            }))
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
      {pointer && hovered && (
        <PointerTooltip {...pointer}>
          <strong>{describeConfiguration(hovered)}</strong>
          <Facts
            items={[
              hovered.medianNs !== null && ['Median', formatDuration(hovered.medianNs)],
              hovered.medianNs !== null && [
                'Range',
                `${formatDuration(hovered.minNs)} to ${formatDuration(hovered.maxNs)}`,
              ],
              hovered.problem !== null && [
                hovered.status === 'wrong' ? 'Wrong output' : 'Failed',
                hovered.problem,
              ],
            ]}
          />
        </PointerTooltip>
      )}
    </>
  );
}

function describeChoice({ state: { tuning, selected } }: TuningActivity): string {
  const ringed = selected ?? rankTrials(tuning?.trials ?? []).at(0);
  if (!tuning || !ringed) return '';
  const gain = !selected && tuning.gain ? `, ${describeGain(tuning.gain)}` : '';
  const [time, before] = [ringed, tuning.subject].map(({ medianNs }) => formatDuration(medianNs));
  return `Ringed: ${describeConfiguration(ringed)}, in ${time}${gain}; was ${before}`;
}

interface TrialMapProps {
  activity: TuningActivity;
  subject: Subject;
  trials: Trial[];
}

export function TrialMap({ activity, subject, trials }: TrialMapProps): ReactNode {
  const grid = useMemo(() => gridOfTrials(trials), [trials]);
  const { font } = useTheme();
  const left = 12 + (max(grid.rows, ({ label }) => textWidth(label, font)) ?? 0);
  const has = (status: Trial['status']) => trials.some((trial) => trial.status === status);
  const marks = [
    has('wrong') && `${MARKS.wrong} wrong output`,
    has('failed') && `${MARKS.failed} failed`,
  ];
  const across = subject.global.length > 1 ? 'Local x across' : 'Local size across';
  const note = [across, ...marks].filter(Boolean).join('; ');
  return (
    <ChartFrame
      title={`Time of ${subject.kernel}`}
      note={note}
      style={{
        minHeight: HEIGHT_AROUND_ROWS + Math.max(2, grid.rows.length) * LEAST_ROW_HEIGHT,
        minWidth: FRAME_PADDING + left + grid.columns.length * LEAST_COLUMN_WIDTH + COLOR_BAR_WIDTH,
      }}
      inPicture={() => ({
        note: `${note}. ${describeChoice(activity)}`,
        caption: captionOf(activity),
      })}
      csv={() => [
        ['local', 'defines', 'status', 'median_ns', 'min_ns', 'max_ns', 'problem'],
        ...trials.map(({ local, defines, status, medianNs, minNs, maxNs, problem }) => [
          local?.join('x') ?? null,
          describeDefines(defines),
          status,
          medianNs,
          minNs,
          maxNs,
          problem,
        ]),
      ]}
    >
      {(size) => <Cells {...{ activity, grid, trials, left }} {...size} />}
    </ChartFrame>
  );
}
