import { useEffect, useMemo } from 'react';
import { panBy, zoomBy, type Viewport } from './scene/viewport.ts';
import { useKeyActions } from './keys.ts';
import { pointerAnchors, zoomActions } from './zoom-actions.ts';

/** A mouse's notch is 100 or more and a pinch's step about 3, so small steps count for more. */
const ZOOM_PER_WHEEL_PIXEL = 0.01;
const MOST_WHEEL_PIXELS = 40;

function startsPan({ button, shiftKey, pointerType }: PointerEvent): boolean {
  return button === 1 || (button === 0 && (shiftKey || pointerType === 'touch'));
}

/**
 * Zooms and pans the viewport by wheel, pinch, Shift+drag and keys. `left` and `right` are the
 * pixels at the element's sides in which it draws no time.
 */
export function useTimeGestures(
  element: HTMLElement | null,
  viewport: Viewport,
  { left = 0, right = 0 }: { left?: number; right?: number },
): void {
  useKeyActions(useMemo(() => zoomActions(viewport), [viewport]));

  useEffect(() => {
    if (!element) return undefined;
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: false };
    const pressed = new Map<number, number>();
    const width = (): number => element.clientWidth - left - right;
    const shareAt = (clientX: number): number =>
      Math.max(0, Math.min(1, (clientX - element.getBoundingClientRect().x - left) / width()));

    const onWheel = (event: WheelEvent): void => {
      const { deltaX, deltaY } = event;
      if (event.ctrlKey || event.metaKey) {
        const pixels = Math.max(-MOST_WHEEL_PIXELS, Math.min(MOST_WHEEL_PIXELS, deltaY));
        zoomBy(viewport, Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL), shareAt(event.clientX));
      } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
        panBy(viewport, (deltaX || deltaY) / width());
      } else {
        return;
      }
      event.preventDefault();
    };

    const onDown = (event: PointerEvent): void => {
      if (!startsPan(event)) return;
      event.preventDefault();
      element.setPointerCapture(event.pointerId);
      pressed.set(event.pointerId, event.clientX);
    };

    const onMove = ({ pointerId, clientX }: PointerEvent): void => {
      pointerAnchors.set(viewport, shareAt(clientX));
      const before = pressed.get(pointerId);
      if (before === undefined) return;
      pressed.set(pointerId, clientX);
      const otherFinger = [...pressed].find(([id]) => id !== pointerId)?.[1];
      if (otherFinger === undefined) return panBy(viewport, (before - clientX) / width());
      const spread = (x: number): number => Math.max(10, Math.abs(x - otherFinger));
      zoomBy(viewport, spread(before) / spread(clientX), shareAt(otherFinger));
    };

    element.addEventListener('wheel', onWheel, options);
    element.addEventListener('pointerdown', onDown, options);
    element.addEventListener('pointermove', onMove, options);
    element.addEventListener(
      'lostpointercapture',
      ({ pointerId }) => pressed.delete(pointerId),
      options,
    );
    element.addEventListener('pointerleave', () => pointerAnchors.delete(viewport), options);
    return () => listening.abort();
  }, [element, viewport, left, right]);
}
