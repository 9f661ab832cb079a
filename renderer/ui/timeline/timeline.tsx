import {
  useCallback,
  useEffect,
  useImperativeHandle,
  useRef,
  type ReactNode,
  type Ref,
} from 'react';
import { useStore } from 'zustand';
import type { CommandRow } from '#core/trace/model.ts';
import { useCanvas } from '../components/use-canvas.ts';
import { useSize } from '../components/use-size.ts';
import type { Selection } from './scene/selection.ts';
import type { Viewport } from './scene/viewport.ts';
import { canvasPainter } from './draw/canvas-painter.ts';
import { drawTimeline } from './draw/draw-timeline.ts';
import { HitTooltip } from './hit-tooltip.tsx';
import { callBox, commandBox, frameOf, GUTTER, type Frame } from './scene/scene.ts';
import styles from './timeline.module.css';
import { pointingAt, usePointing, type PointingStore } from './use-pointing.ts';
import { useRedraw } from './use-redraw.ts';
import { useScene, type SceneProps } from './use-scene.ts';
import { useTimeGestures } from './use-time-gestures.ts';

interface TimelineProps extends SceneProps {
  label: string;
  viewport: Viewport;
  onSelect?(selection: Selection | null): void;
  onHover?(row: CommandRow | null): void;
  onFold?(process: number): void;
  /** Gives what is on screen now, for an export. */
  ref?: Ref<() => Frame>;
}

/** A trace's tracks on a time axis. It fills its parent, and scrolls if the tracks need more. */
export function Timeline({
  label,
  viewport,
  onSelect,
  onHover,
  onFold,
  ref,
  ...shown
}: TimelineProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { ref: roomRef, height: room } = useSize();
  const { ref: canvasRef, canvas, paint, width, height } = useCanvas();
  const scene = useScene(shown, room);

  const currentFrame = useCallback(
    () =>
      frameOf(
        scene,
        viewport.getState().range,
        { width, height },
        scroller.current?.scrollTop ?? 0,
      ),
    [scene, viewport, width, height],
  );
  useImperativeHandle(ref, () => currentFrame, [currentFrame]);
  const { pointing, handlers } = usePointing(currentFrame, viewport, onSelect, onFold);
  useTimeGestures(canvas, viewport, { left: GUTTER });

  const draw = useCallback(() => {
    paint((context, { ratio }) => {
      const painter = canvasPainter(context, ratio, scene.theme.font);
      const drawn = drawTimeline(
        painter,
        currentFrame(),
        pointingAt(scene.trace, pointing.getState()),
      );
      Object.assign(context.canvas, { drawn });
    });
  }, [paint, scene, currentFrame, pointing]);
  useRedraw(draw, viewport, pointing);
  useHoverReports(pointing, onHover);

  const scrolledTo = useRef<Selection>(null);
  useEffect(() => {
    if (height === 0 || scrolledTo.current === scene.selection) return;
    scrolledTo.current = scene.selection;
    scroller.current?.scrollBy(0, distanceToSelection(currentFrame()));
  }, [scene.selection, height, currentFrame]);

  return (
    <div ref={roomRef} className={styles.timeline}>
      <div
        ref={scroller}
        role="group"
        aria-label={label}
        tabIndex={0}
        className={styles.scroller}
        onScroll={() => pointing.setState({ hit: null })}
      >
        <canvas ref={canvasRef} role="img" aria-label={`${label}: tracks`} {...handlers} />
        <div
          style={{ height: Math.max(0, scene.layout.axisHeight + scene.layout.height - room) }}
        />
      </div>
      <Tooltip pointing={pointing} {...shown} />
    </div>
  );
}

function Tooltip({ pointing, trace }: { pointing: PointingStore } & SceneProps): ReactNode {
  const { hit, clientX, clientY } = pointingAt(trace, useStore(pointing));
  return hit && <HitTooltip {...{ hit, trace, clientX, clientY }} />;
}

function useHoverReports(pointing: PointingStore, onHover: TimelineProps['onHover']): void {
  useEffect(() => {
    return pointing.subscribe((...states) => {
      const [now, before] = states.map(({ hit }) => (hit?.kind === 'command' ? hit.row : null));
      if (now !== before) onHover?.(now);
    });
  }, [pointing, onHover]);
}

/** How far to scroll for the selection's lane to be in sight. */
function distanceToSelection(frame: Frame): number {
  const { selection, plot } = frame;
  if (!selection || selection.kind === 'range') return 0;
  const { y, height } =
    selection.kind === 'call'
      ? callBox(frame, selection.call)
      : commandBox(frame, selection.kind === 'command' ? selection.row : selection.rows[0]);
  const inSight = y >= plot.y && y + height <= frame.height;
  return inSight ? 0 : y - plot.y - plot.height / 2;
}
