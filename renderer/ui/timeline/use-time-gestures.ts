import { useEffect, useMemo } from 'react';
import { easeCubicOut } from 'd3';
import { panBy, showAll, zoomBy, type Viewport } from './scene/viewport.ts';
import { useKeyActions, type KeyActions } from './keys.ts';

const ZOOM_STEP = 1.6;
const PAN_STEP = 0.15;
const GLIDE_MS = 130;

/** Where the pointer is along each viewport, as a share of its width, while it is over one. */
const pointerAnchors = new WeakMap<Viewport, number>();

/** Spreads a move over a few frames. Moves add up, so a held key gives one smooth motion. */
function glide(move: (part: number) => void): Promise<void> {
  const duration = matchMedia('(prefers-reduced-motion: reduce)').matches ? 1 : GLIDE_MS;
  const began = performance.now();
  let done = 0;
  return new Promise((resolve) => {
    requestAnimationFrame(function step() {
      const reached = easeCubicOut(Math.min(1, (performance.now() - began) / duration));
      move(reached - done);
      done = reached;
      if (done < 1) requestAnimationFrame(step);
      else resolve();
    });
  });
}

function zoomActions(viewport: Viewport): KeyActions {
  const zoom = (factor: number) => () =>
    glide((part) => zoomBy(viewport, factor ** part, pointerAnchors.get(viewport) ?? 0.5));
  const pan = (share: number) => () => glide((part) => panBy(viewport, share * part));
  return {
    'time.zoom-in': zoom(1 / ZOOM_STEP),
    'time.zoom-out': zoom(ZOOM_STEP),
    'time.earlier': pan(-PAN_STEP),
    'time.later': pan(PAN_STEP),
    'time.show-all': () => showAll(viewport),
  };
}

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
