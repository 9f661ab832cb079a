import {
  select,
  zoom,
  zoomIdentity,
  zoomTransform,
  type D3ZoomEvent,
  type ZoomTransform,
} from 'd3';
import { useEffect, useMemo, useState } from 'react';
import type { Plot } from '../../ui/charts/axis.tsx';
import { app } from '../../model/app.ts';
import type { Command } from '../../model/base/commands.ts';

const KEY_ZOOM = 1.5;
const KEY_PAN_SHARE = 0.2;

interface MapZoom {
  ref(element: SVGSVGElement | null): void;
  transform: ZoomTransform;
  /** Pans, if it must, until a point of the unzoomed map is in sight. */
  reveal(x: number, y: number): void;
  reset(): void;
}

/** Wheel, pinch, drag and keys. `map` is where the whole map lies within `plot` before any zoom. */
export function useMapZoom(plot: Plot, map: Plot, mostZoom: number): MapZoom {
  const [element, setElement] = useState<SVGSVGElement | null>(null);
  const [transform, setTransform] = useState(zoomIdentity);

  const control = useMemo(() => {
    if (!element) return null;
    const cornersOf = ({
      left,
      top,
      right,
      bottom,
    }: Plot): [[number, number], [number, number]] => [
      [left, top],
      [right, bottom],
    ];
    const behaviour = zoom<SVGSVGElement, unknown>()
      .extent(cornersOf(plot))
      .translateExtent(cornersOf(map))
      .scaleExtent([1, Math.max(1, mostZoom)])
      .clickDistance(3)
      .duration(0);
    return { behaviour, target: select(element) };
  }, [element, plot, map, mostZoom]);

  useEffect(() => {
    if (!control) return undefined;
    const { behaviour, target } = control;
    behaviour.on('zoom', (event: D3ZoomEvent<SVGSVGElement, unknown>) =>
      setTransform(event.transform),
    );
    target.call(behaviour).on('dblclick.zoom', null);
    // After a resize the old transform may break the new limits; this brings it within them.
    behaviour.scaleBy(target, 1);
    return () => void target.on('.zoom', null);
  }, [control]);

  const actions = useMemo(() => {
    const scaleBy = (factor: number) => control?.behaviour.scaleBy(control.target, factor);
    const reset = () => control?.behaviour.transform(control.target, zoomIdentity);
    const panBy = (share: number) => {
      if (!control || !element) return;
      const pixels = (share * (plot.right - plot.left)) / zoomTransform(element).k;
      control.behaviour.translateBy(control.target, pixels, 0);
    };
    const reveal = (x: number, y: number) => {
      if (!control || !element) return;
      const [shownX, shownY] = zoomTransform(element).apply([x, y]);
      if (shownX < plot.left || shownX > plot.right || shownY < plot.top || shownY > plot.bottom) {
        control.behaviour.translateTo(control.target, x, y);
      }
    };
    const commands = [
      {
        id: 'zoom-in',
        title: 'Zoom in',
        keys: ['W'],
        gestures: ['Wheel'],
        run: () => scaleBy(KEY_ZOOM),
      },
      { id: 'zoom-out', title: 'Zoom out', keys: ['S'], run: () => scaleBy(1 / KEY_ZOOM) },
      {
        id: 'left',
        title: 'Pan left',
        keys: ['A'],
        gestures: ['Drag'],
        run: () => panBy(KEY_PAN_SHARE),
      },
      { id: 'right', title: 'Pan right', keys: ['D'], run: () => panBy(-KEY_PAN_SHARE) },
      { id: 'all', title: 'Show all groups', keys: ['0'], run: reset },
    ].map(({ id, ...rest }): Command => ({
      id: `work-groups.${id}`,
      section: 'Work-group map',
      ...rest,
    }));
    return { commands, reveal, reset };
  }, [control, element, plot]);
  useEffect(() => app.commands.register(actions.commands), [actions.commands]);

  return { ref: setElement, transform, reveal: actions.reveal, reset: actions.reset };
}
