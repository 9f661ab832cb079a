import { easeCubicOut } from 'd3';
import { panBy, showAll, zoomBy, type Viewport } from './scene/viewport.ts';
import type { KeyActions } from './keys.ts';

const ZOOM_STEP = 1.6;
const PAN_STEP = 0.15;
const GLIDE_MS = 130;

/** Where the pointer is along each viewport, as a share of its width, while it is over one. */
export const pointerAnchors = new WeakMap<Viewport, number>();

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

export function zoomActions(viewport: Viewport): KeyActions {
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
