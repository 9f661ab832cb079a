import { scaleLinear } from 'd3';
import { useCallback, useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import { timeAxis } from '#core/timeline/axis.ts';
import type { MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import { rasterOfSchedule, type Schedule } from '#core/analysis/work-groups/schedule.ts';
import { shadeCells, ShadePyramid } from '#core/studies/work-groups/shades.ts';
import type { GroupSummary } from '#core/analysis/work-groups/summary.ts';
import { Axis, plotWithin, type Tick } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { ramp } from '../../ui/charts/color-bar.tsx';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { pointerOf, usePointer, type Pointer } from '../../ui/charts/use-pointer.ts';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import { useCanvas, type Draw } from '../../ui/components/use-canvas.ts';
import type { Size } from '../../ui/components/use-size.ts';
import { app } from '../../model/app.ts';
import type { Coloring } from './coloring.ts';
import { GroupFacts } from './group-facts.tsx';
import { paintShades } from './shade-painter.ts';
import styles from './work-groups.module.css';

const MARGINS = { left: 58, top: 7, right: 24, bottom: 20 };
const LABEL_HEIGHT = 14;

interface ScheduleProps {
  launch: MeasuredLaunch;
  schedule: Schedule;
  coloring: Coloring;
  summary: GroupSummary;
}

function Marks({
  launch,
  schedule,
  coloring,
  summary: { tailNs },
  width,
  height,
}: ScheduleProps & Size): ReactNode {
  const plot = useMemo(() => plotWithin({ width, height }, MARGINS), [width, height]);
  const [wide, high] = [plot.right - plot.left, plot.bottom - plot.top];
  const raster = useMemo(
    () => rasterOfSchedule(launch.times, schedule, Math.floor(wide), Math.floor(high)),
    [launch.times, schedule, wide, high],
  );
  const [cellWidth, cellHeight] = [wide / raster.columns, high / raster.rows];
  const draw: Draw = useCallback(
    (context, { ratio }) => {
      const pyramid = new ShadePyramid(shadeCells(raster, coloring.shades));
      const placement = { x: plot.left, y: plot.top, cellWidth, cellHeight };
      paintShades(context, ratio, plot, placement, pyramid, coloring.palette);
    },
    [plot, raster, coloring, cellWidth, cellHeight],
  );
  const canvas = useCanvas(draw);

  function groupAt({ x, y }: Pointer): number | null {
    const column = Math.floor((x - plot.left) / cellWidth);
    const group = raster.groups[Math.floor((y - plot.top) / cellHeight) * raster.columns + column];
    return column >= 0 && column < raster.columns && group >= 0 ? group : null;
  }
  const [pointer, pointerHandlers] = usePointer();
  const hovered = pointer && groupAt(pointer);

  const x = scaleLinear([0, schedule.spanNs || 1], [plot.left, plot.right]);
  const y = scaleLinear([0, schedule.laneCount], [plot.top, plot.bottom]);
  const unitTicks: Tick[] = [];
  for (const { unit, firstLane, laneCount } of schedule.units) {
    const at = y(firstLane + laneCount / 2);
    const isClear = at - (unitTicks.at(-1)?.at ?? -Infinity) >= LABEL_HEIGHT;
    if (isClear) unitTicks.push({ at, label: unit === null ? 'all' : `unit ${unit}` });
  }
  const timeTicks = timeAxis({ start: 0, end: schedule.spanNs }, wide / 90).ticks;
  const tailX = x(schedule.spanNs - tailNs);
  return (
    <>
      <canvas ref={canvas.ref} aria-hidden />
      <ChartSvg
        label={`Work-groups on compute units over ${formatDuration(schedule.spanNs)}`}
        onClick={(event) => app.views.workGroups.change({ group: groupAt(pointerOf(event)) })}
        {...pointerHandlers}
      >
        <Axis
          side="bottom"
          plot={plot}
          ticks={timeTicks.map(({ time, label }) => ({ at: x(time), label }))}
        />
        <Axis side="left" plot={plot} ticks={unitTicks} />
        {tailNs > 0 && (
          <path className={styles.marker} d={`M${tailX},${plot.top}V${plot.bottom}`} />
        )}
      </ChartSvg>
      {pointer && hovered !== null && (
        <PointerTooltip {...pointer}>
          <GroupFacts launch={launch} group={hovered} />
        </PointerTooltip>
      )}
    </>
  );
}

export function ScheduleChart(props: ScheduleProps): ReactNode {
  const { launch, schedule, summary, coloring } = props;
  const { tailNs, disturbed } = summary;
  function* csv(): CsvRows {
    const { start, unit } = launch.times;
    yield ['group', 'compute_unit', 'start_ns', 'end_ns'];
    for (let group = 0; group < start.length; group++) {
      yield [group, unit?.[group] ?? null, start[group], schedule.end[group]];
    }
  }
  const tail = tailNs > 0 ? `; the dashed line starts the tail of ${formatDuration(tailNs)}` : '';
  const noteWith = (colors: string): string =>
    disturbed
      ? 'Even this fastest run was pre-empted, which stretches its bars'
      : `The fastest run, coloured ${colors}${tail}`;
  const [low, high] = coloring.domain;
  return (
    <ChartFrame
      title="Compute units over time"
      note={noteWith('as the map')}
      inPicture={() => ({
        title: `Compute units over time in ${launch.name}`,
        note: noteWith(`by ${coloring.title.toLowerCase()}`),
        legend: [0, 1].map((share) => ({
          label: `${coloring.title} ${coloring.format(share ? high : low)}`,
          color: ramp(share),
        })),
      })}
      className={styles.schedule}
      csv={csv}
    >
      {(size) => <Marks {...props} {...size} />}
    </ChartFrame>
  );
}
