import { useCallback, useMemo, useRef, type PointerEvent, type ReactNode } from 'react';
import type { TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { OVERVIEW_BINS } from '#core/timeline/overview.ts';
import { firstFrom } from '#core/base/sorted-rows.ts';
import type { Trace } from '#core/trace/model.ts';
import { useCanvas, type CanvasSize } from '../../ui/components/use-canvas.ts';
import {
  boundsOf,
  showAll,
  showRange,
  spanOf,
  type Viewport,
} from '../../ui/timeline/scene/viewport.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { canvasPainter } from '../../ui/timeline/draw/canvas-painter.ts';
import { useRedraw } from '../../ui/timeline/use-redraw.ts';
import styles from './view.module.css';

interface MinimapProps {
  trace: Trace;
  index: TimelineIndex;
  viewport: Viewport;
  /** Search matches, earliest first. */
  matches: Uint32Array | undefined;
}

/** How near to an end of the window a press resizes it, in pixels. */
const GRIP = 4;

/** The whole trace: how many commands of each kind ran, and a window that shows and moves the view. */
export function Minimap({ trace, index, viewport, matches }: MinimapProps): ReactNode {
  const theme = useTheme();
  const bounds = useMemo(() => boundsOf(index.extent), [index]);
  const { ref: loadRef } = useCanvas(
    useCallback(
      (context: CanvasRenderingContext2D, { width, height, ratio }: CanvasSize) => {
        const painter = canvasPainter(context, ratio, theme.font);
        const xOf = (time: number): number => ((time - bounds.start) / spanOf(bounds)) * width;
        const left = xOf(index.extent.start);
        const binWidth = (xOf(index.extent.end) - left) / OVERVIEW_BINS;
        const totals = index.overview.reduce((sums, load) =>
          sums.map((sum, bin) => sum + load[bin]),
        );
        const scale = (height - 5) / Math.max(...totals, Number.MIN_VALUE);
        for (let bin = 0; bin < OVERVIEW_BINS; bin++) {
          let y = height;
          index.overview.forEach((load, type) => {
            if (load[bin] <= 0) return;
            const tall = load[bin] * scale;
            y -= tall;
            if (tall < 0.3 && load[bin] < totals[bin] / 2) return;
            const box = {
              x: left + bin * binWidth,
              y: Math.min(y, height - 1),
              width: binWidth,
              height: tall,
            };
            painter.box(box, { fill: theme.typeColors[type], alpha: 0.8 });
          });
        }
        const { start } = trace.commands;
        for (let at = 0; matches && at < matches.length && !Number.isNaN(start[matches[at]]);) {
          painter.box(
            { x: xOf(start[matches[at]]), y: 0, width: 2, height: 4 },
            { fill: theme.accent },
          );
          at = firstFrom(matches, start, start[matches[at]] + spanOf(bounds) / width, at + 1);
        }
      },
      [trace, index, bounds, theme, matches],
    ),
  );

  const { ref: windowRef, paint, width } = useCanvas();
  const xOf = useCallback(
    (time: number) => ((time - bounds.start) / spanOf(bounds)) * width,
    [bounds, width],
  );
  const drawWindow = useCallback(() => {
    paint((context, { height, ratio }) => {
      const { range, following } = viewport.getState();
      if (following) return;
      const painter = canvasPainter(context, ratio, theme.font);
      const [left, right] = [xOf(range.start), xOf(range.end)];
      const veil = { fill: theme.surface, alpha: 0.65 };
      painter.box({ x: 0, y: 4, width: left, height }, veil);
      painter.box({ x: right, y: 4, width: width - right, height }, veil);
      const frame = { x: left, y: 1, width: Math.max(2, right - left), height: height - 2 };
      painter.box(frame, { stroke: theme.accent, lineWidth: 2, radius: 2 });
    });
  }, [paint, viewport, theme, xOf, width]);
  useRedraw(drawWindow, viewport);

  const drag = useRef<(time: number) => TimeRange>(null);
  const timeAt = ({ nativeEvent }: PointerEvent): number =>
    bounds.start + Math.max(0, Math.min(1, nativeEvent.offsetX / width)) * spanOf(bounds);

  /** The end that stays put if the press resizes the window. With all in view, a drag draws a new one. */
  function fixedEnd(event: PointerEvent): number | null {
    const { range, following } = viewport.getState();
    if (following) return timeAt(event);
    const isAt = (time: number): boolean => Math.abs(event.nativeEvent.offsetX - xOf(time)) <= GRIP;
    if (xOf(range.end) - xOf(range.start) < 4 * GRIP) return null;
    if (isAt(range.start)) return range.end;
    return isAt(range.end) ? range.start : null;
  }

  function onPointerDown(event: PointerEvent<HTMLElement>): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const fixed = fixedEnd(event);
    if (fixed !== null) {
      const least = (GRIP * spanOf(bounds)) / width;
      drag.current = (time) => ({
        start: Math.min(time, fixed),
        end: Math.max(time, fixed, Math.min(time, fixed) + least),
      });
      return;
    }
    const { range } = viewport.getState();
    const grabbed = timeAt(event) - range.start;
    const lead = grabbed >= 0 && grabbed <= spanOf(range) ? grabbed : spanOf(range) / 2;
    drag.current = (time) => ({ start: time - lead, end: time - lead + spanOf(range) });
    showRange(viewport, drag.current(timeAt(event)));
  }

  function onPointerMove(event: PointerEvent<HTMLElement>): void {
    if (drag.current) showRange(viewport, drag.current(timeAt(event)));
    else event.currentTarget.style.cursor = fixedEnd(event) === null ? 'grab' : 'col-resize';
  }

  return (
    <div className={styles.minimap}>
      <canvas ref={loadRef} aria-hidden />
      <canvas
        ref={windowRef}
        role="img"
        aria-label="Minimap"
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onLostPointerCapture={() => (drag.current = null)}
        onDoubleClick={() => showAll(viewport)}
      />
    </div>
  );
}
