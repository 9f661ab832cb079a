import { useEffect, useRef, useState, type DOMAttributes, type MouseEvent } from 'react';
import { createStore, type StoreApi } from 'zustand';
import type { TimeRange } from '#core/timeline/detail.ts';
import type { Trace } from '#core/trace/model.ts';
import { rangeOfSelection, type Selection } from './scene/selection.ts';
import { fitRange, showAll, type Viewport } from './scene/viewport.ts';
import { NOT_POINTING, type Pointing } from './draw/draw-timeline.ts';
import { hitTest, timeAt, type Frame, type Hit } from './scene/scene.ts';

interface PointingState extends Pointing {
  /** Stands for the trace in which the hit was found, without keeping it alive. */
  hitIn?: WeakRef<Trace>;
  clientX: number;
  clientY: number;
}

export type PointingStore = StoreApi<PointingState>;

/** A hit names a row, which means nothing once the trace has been replaced. */
export function pointingAt(trace: Trace, state: PointingState): PointingState {
  return state.hitIn?.deref() === trace ? state : { ...state, hit: null };
}

/** A press that moves less than this is a click. */
const DRAG_PIXELS = 4;

function selectionOf(hit: Hit | null): Selection | null {
  if (hit?.kind === 'command') return { kind: 'command', row: hit.row };
  if (hit?.kind === 'facts') return hit.selects ?? null;
  return hit?.kind === 'call' ? { kind: 'call', call: hit.call } : null;
}

function placeOf({ nativeEvent }: MouseEvent): [x: number, y: number] {
  return [nativeEvent.offsetX, nativeEvent.offsetY];
}

/** Hovering, clicking and dragging out a range. The state lives in a store, so moves render nothing. */
export function usePointing(
  currentFrame: () => Frame,
  viewport: Viewport,
  onSelect: ((selection: Selection | null) => void) | undefined,
  onFold: ((process: number) => void) | undefined,
): { pointing: PointingStore; handlers: DOMAttributes<HTMLCanvasElement> } {
  const [pointing] = useState<PointingStore>(() =>
    createStore(() => ({ ...NOT_POINTING, clientX: 0, clientY: 0 })),
  );
  const press = useRef<{ x: number; time: number }>(null);
  /** The first click of a double click clears the range that the second may want to fit. */
  const beforeClick = useRef<Selection | null>(null);

  useEffect(
    () => viewport.subscribe(() => pointing.getState().hit && pointing.setState({ hit: null })),
    [viewport, pointing],
  );

  function rangeTo(frame: Frame, from: number, x: number): TimeRange {
    const to = timeAt(frame, Math.max(frame.plot.x, Math.min(frame.width, x)));
    // No more digits than the pointer can mean.
    const step = 10 ** Math.max(0, Math.floor(Math.log10(frame.nsPerPixel)));
    const [start, end] = [Math.min(from, to), Math.max(from, to)].map(
      (time) => Math.round(time / step) * step,
    );
    return { start, end: Math.max(start + step, end) };
  }

  const handlers: DOMAttributes<HTMLCanvasElement> = {
    onPointerDown(event) {
      const [x, y] = placeOf(event);
      const frame = currentFrame();
      const hit = event.button === 0 ? hitTest(frame, x, y) : null;
      if (hit?.kind === 'facts' && hit.folds !== undefined && x < frame.plot.x) {
        pointing.setState({ hit: null });
        onFold?.(hit.folds);
      }
      if (event.button !== 0 || event.shiftKey || x < frame.plot.x) return;
      press.current = { x, time: timeAt(frame, x) };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      const [x, y] = placeOf(event);
      const frame = currentFrame();
      const { clientX, clientY, buttons } = event;
      const from = press.current;
      if (from && (pointing.getState().draft || Math.abs(x - from.x) >= DRAG_PIXELS)) {
        if (event.pointerType === 'touch') press.current = null;
        else pointing.setState({ hit: null, draft: rangeTo(frame, from.time, x) });
      } else if (buttons === 0) {
        const hit = hitTest(frame, x, y);
        if (hit || pointing.getState().hit)
          pointing.setState({ hit, hitIn: new WeakRef(frame.trace), clientX, clientY });
      }
    },
    onPointerUp(event) {
      const { draft } = pointing.getState();
      if (draft) onSelect?.({ kind: 'range', range: draft });
      else if (press.current) onSelect?.(selectionOf(hitTest(currentFrame(), ...placeOf(event))));
    },
    onLostPointerCapture() {
      press.current = null;
      pointing.setState({ draft: null });
    },
    onPointerLeave: () => pointing.setState({ hit: null }),
    onMouseDown({ detail }) {
      if (detail === 1) beforeClick.current = currentFrame().selection;
    },
    onDoubleClick(event) {
      const frame = currentFrame();
      const time = timeAt(frame, placeOf(event)[0]);
      const earlier = beforeClick.current;
      const inRange =
        earlier?.kind === 'range' && time >= earlier.range.start && time <= earlier.range.end;
      const target = inRange ? earlier : selectionOf(hitTest(frame, ...placeOf(event)));
      if (!target) return showAll(viewport);
      const { start, end } = rangeOfSelection(frame.trace, frame.index, target);
      onSelect?.(target);
      fitRange(viewport, { start: start - frame.offsetNs, end: end - frame.offsetNs });
    },
  };
  return { pointing, handlers };
}
