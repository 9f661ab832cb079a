import { easeCubicOut } from 'd3';
import { registerCommands, type Command } from '../../commands/registry.ts';
import { panBy, showAll, zoomBy, type Viewport } from '../../state/viewport.ts';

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

function zoomCommands(viewport: Viewport): Command[] {
  const zoom = (factor: number) => () =>
    glide((part) => zoomBy(viewport, factor ** part, pointerAnchors.get(viewport) ?? 0.5));
  const pan = (share: number) => () => glide((part) => panBy(viewport, share * part));
  const commands: Omit<Command, 'section'>[] = [
    { id: 'time.zoom-in', title: 'Zoom in', keys: ['W'], gestures: ['Ctrl+wheel', 'Pinch'], run: zoom(1 / ZOOM_STEP) },
    { id: 'time.zoom-out', title: 'Zoom out', keys: ['S'], run: zoom(ZOOM_STEP) },
    { id: 'time.earlier', title: 'Pan to earlier', keys: ['A'], gestures: ['Shift+drag', 'Horizontal wheel'], run: pan(-PAN_STEP) },
    { id: 'time.later', title: 'Pan to later', keys: ['D'], run: pan(PAN_STEP) },
    { id: 'time.show-all', title: 'Show all', keys: ['0'], run: () => showAll(viewport) },
  ];
  return commands.map((command) => ({ ...command, section: 'Time axis', menu: 'View' }));
}

const registered = new WeakMap<Viewport, { users: number; remove(): void }>();

/** Gives the viewport its keys, once however many charts share it. Returns the way to let go. */
export function holdZoomCommands(viewport: Viewport): () => void {
  const entry = registered.get(viewport) ?? { users: 0, remove: registerCommands(zoomCommands(viewport)) };
  registered.set(viewport, entry);
  entry.users++;
  return () => {
    if (--entry.users > 0) return;
    registered.delete(viewport);
    entry.remove();
  };
}
