import { greatest, range, ticks } from 'd3';
import { useCallback, useEffect, useMemo, type KeyboardEvent, type ReactNode } from 'react';
import { formatCount } from '#core/base/units.ts';
import { nameOfGroup, type MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import { AXIS_NAMES, type MapLayout } from '#core/studies/work-groups/map-layout.ts';
import { shadeCells, ShadePyramid } from '#core/studies/work-groups/shades.ts';
import { Axis, plotWithin, ticksAt, type Plot, type Tick } from '../../ui/charts/axis.tsx';
import { ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { ColorBar } from '../../ui/charts/color-bar.tsx';
import { pointerOf, usePointer, type Pointer } from '../../ui/charts/use-pointer.ts';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';
import { useCanvas, type Draw } from '../../ui/components/use-canvas.ts';
import type { Size } from '../../ui/components/use-size.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import type { Coloring } from './coloring.ts';
import { GroupFacts } from './group-facts.tsx';
import { paintShades, type Placement } from './shade-painter.ts';
import { useMapZoom } from './use-map-zoom.ts';
import styles from './work-groups.module.css';

const MAP_MARGINS = { left: 66, top: 4, right: 84, bottom: 34 };
const LARGEST_CELL = 64;
/** A range flatter or narrower than this is stretched, or it would be a line. */
const MOST_ASPECT = 6;
const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The whole map, centred, in the NDRange's own proportions. */
function fitMap(plot: Plot, { columns, rows, axes }: MapLayout, local: number[] = []): Plot {
  const [roomX, roomY] = [plot.right - plot.left, plot.bottom - plot.top];
  const cellAspect = axes ? (local[axes[0]] ?? 1) / (local[axes[1]] ?? 1) : 1;
  const aspect = Math.min(MOST_ASPECT, Math.max(1 / MOST_ASPECT, (cellAspect * columns) / rows));
  const width = Math.min(roomX, roomY * aspect);
  const left = plot.left + (roomX - width) / 2;
  const top = plot.top + (roomY - width / aspect) / 2;
  return { left, top, right: left + width, bottom: top + width / aspect };
}

/** Whole cells between two edges, each at its middle. `step` is how many ids one cell advances. */
function cellTicks(
  origin: number,
  size: number,
  [from, to]: number[],
  gap: number,
  step = 1,
): Tick[] {
  const cellAt = (pixel: number) => (pixel - origin) / size - 0.5;
  const cells = ticks(cellAt(from), cellAt(to), Math.max(1, (to - from) / gap));
  return ticksAt(
    cells.filter(Number.isInteger),
    (cell) => origin + (cell + 0.5) * size,
    (cell) => formatCount(Math.abs(cell * step)),
  );
}

function scaleLabels({ domain: [low, high], clipped, format }: Coloring, height: number) {
  const steps = high > low ? Math.min(height > 160 ? 4 : 2, high - low) : 0;
  return range(steps + 1).map((step) => {
    const sign = (step === 0 && clipped[0] && '≤ ') || (step === steps && clipped[1] && '≥ ') || '';
    const share = step / (steps || 1);
    return { share, label: sign + format(low + share * (high - low)) };
  });
}

interface HeatmapProps extends Size {
  launch: MeasuredLaunch;
  layout: MapLayout;
  coloring: Coloring;
}

export function Heatmap({ launch, layout, coloring, width, height }: HeatmapProps): ReactNode {
  const { columns, rows, axes, groups } = layout;
  const plot = useMemo(() => plotWithin({ width, height }, MAP_MARGINS), [width, height]);
  const map = useMemo(() => fitMap(plot, layout, launch.local), [plot, layout, launch.local]);
  const [cellWidth, cellHeight] = [(map.right - map.left) / columns, (map.bottom - map.top) / rows];
  const { ref, transform, reveal, reset } = useMapZoom(
    plot,
    map,
    LARGEST_CELL / Math.min(cellWidth, cellHeight),
  );
  const placed: Placement = useMemo(
    () => ({
      x: transform.applyX(map.left),
      y: transform.applyY(map.top),
      cellWidth: cellWidth * transform.k,
      cellHeight: cellHeight * transform.k,
    }),
    [transform, map, cellWidth, cellHeight],
  );

  const { shades, palette } = coloring;
  const pyramid = useMemo(() => new ShadePyramid(shadeCells(layout, shades)), [layout, shades]);
  const draw: Draw = useCallback(
    (context, { ratio }) => paintShades(context, ratio, plot, placed, pyramid, palette),
    [plot, placed, pyramid, palette],
  );
  const canvas = useCanvas(draw);

  const shown: Plot = {
    left: Math.max(plot.left, placed.x),
    top: Math.max(plot.top, placed.y),
    right: Math.min(plot.right, transform.applyX(map.right)),
    bottom: Math.min(plot.bottom, transform.applyY(map.bottom)),
  };
  const isShown = (x: number, y: number) =>
    x >= shown.left && x < shown.right && y >= shown.top && y < shown.bottom;

  /** Where a pixel holds several cells, the one that gave it its colour. */
  function cellAt({ x, y }: Pointer): number | null {
    if (!isShown(x, y)) return null;
    const covered = (at: number, size: number, count: number) => {
      const reach = size < 1 ? 1 : 0;
      const [first, last] = [at - reach, at + reach].map((edge) => Math.floor(edge / size));
      return range(Math.max(0, first), Math.min(count - 1, last) + 1);
    };
    const cells = covered(y - placed.y, placed.cellHeight, rows).flatMap((row) =>
      covered(x - placed.x, placed.cellWidth, columns).map((column) => row * columns + column),
    );
    return (
      greatest(
        cells.filter((cell) => groups[cell] >= 0),
        (cell) => pyramid.base.shades[cell],
      ) ?? null
    );
  }

  const [pointer, pointerHandlers] = usePointer();
  const hovered = pointer && cellAt(pointer);
  const group = useModel(() => app.views.workGroups.state.group);
  const selected = useMemo(() => (group === null ? -1 : groups.indexOf(group)), [groups, group]);
  useEffect(() => {
    if (selected < 0) return;
    const [column, row] = [selected % columns, Math.floor(selected / columns)];
    reveal(map.left + (column + 0.5) * cellWidth, map.top + (row + 0.5) * cellHeight);
  }, [selected, reveal, map, columns, cellWidth, cellHeight]);

  function moveSelection(event: KeyboardEvent): void {
    if (event.key === 'Escape') app.views.workGroups.change({ group: null });
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const column = (selected % columns) + step[0];
    const next = selected < 0 ? 0 : selected + step[0] + step[1] * columns;
    if ((selected < 0 || (column >= 0 && column < columns)) && groups[next] >= 0)
      app.views.workGroups.change({ group: groups[next] });
  }

  function outline(cell: number): ReactNode {
    const x = placed.x + ((cell % columns) + 0.5) * placed.cellWidth;
    const y = placed.y + (Math.floor(cell / columns) + 0.5) * placed.cellHeight;
    if (!isShown(x, y)) return null;
    const [wide, high] = [Math.max(7, placed.cellWidth), Math.max(7, placed.cellHeight)];
    const box = { x: x - wide / 2, y: y - high / 2, width: wide, height: high };
    return (
      <g fill="none">
        <rect {...box} stroke="black" strokeWidth={3} />
        <rect {...box} stroke="white" strokeWidth={1.5} />
      </g>
    );
  }

  const selection = group === null ? '' : `; group ${nameOfGroup(launch, group)} is selected`;
  return (
    <>
      <canvas ref={canvas.ref} aria-hidden />
      <ChartSvg
        ref={ref}
        label={`${coloring.title} of each work-group${selection}. The arrow keys move the selection.`}
        className={styles.map}
        data-zoom={transform.k.toFixed(2)}
        tabIndex={0}
        onKeyDown={moveSelection}
        onDoubleClick={reset}
        onClick={(event) => {
          const cell = cellAt(pointerOf(event));
          app.views.workGroups.change({ group: cell === null ? null : groups[cell] });
        }}
        {...pointerHandlers}
      >
        <Axis
          side="bottom"
          plot={shown}
          title={axes ? `Group ${AXIS_NAMES[axes[0]]}` : 'Place in the row'}
          ticks={cellTicks(placed.x, placed.cellWidth, [shown.left, shown.right], 70)}
        />
        <Axis
          side="left"
          plot={shown}
          title={axes ? `Group ${AXIS_NAMES[axes[1]]}` : 'Row’s first group'}
          ticks={cellTicks(
            placed.y,
            placed.cellHeight,
            [shown.top, shown.bottom],
            50,
            axes ? 1 : columns,
          )}
        />
        <ColorBar
          x={shown.right + 12}
          top={shown.top}
          bottom={shown.bottom}
          labels={scaleLabels(coloring, shown.bottom - shown.top)}
        />
        {selected >= 0 && outline(selected)}
        {hovered !== null && outline(hovered)}
      </ChartSvg>
      {pointer && hovered !== null && (
        <PointerTooltip {...pointer}>
          <GroupFacts launch={launch} group={groups[hovered]} />
        </PointerTooltip>
      )}
    </>
  );
}
