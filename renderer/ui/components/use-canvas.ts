import { useCallback, useLayoutEffect, useState, type RefCallback } from 'react';
import { unlessAlike, watchSize, type Size } from './use-size.ts';

/** `width` and `height` are CSS pixels, and `ratio` is device pixels for each of them. */
export interface CanvasSize extends Size {
  ratio: number;
}

export type Draw = (context: CanvasRenderingContext2D, size: CanvasSize) => void;

export interface CanvasHandle extends CanvasSize {
  ref: RefCallback<HTMLCanvasElement>;
  canvas: HTMLCanvasElement | null;
  /** Clears the canvas and draws in CSS pixels, for frames that do not go through React. */
  paint(draw: Draw): void;
}

interface Surface extends CanvasSize {
  canvas: HTMLCanvasElement | null;
}

/**
 * Keeps a canvas's pixels matched to the screen's at any scale factor. CSS must give the canvas
 * its size. `draw` runs whenever it or the size changes, so wrap it in `useCallback`.
 */
export function useCanvas(draw?: Draw): CanvasHandle {
  const [surface, setSurface] = useState<Surface>({ canvas: null, width: 0, height: 0, ratio: 1 });

  const ref = useCallback((canvas: HTMLCanvasElement) => {
    const stop = watchSize(canvas, (size) =>
      setSurface(unlessAlike<Surface>({ canvas, ...size, ratio: devicePixelRatio })),
    );
    return () => {
      stop();
      // Its pixels would otherwise stay until the next major collection: 15 MB for each run.
      canvas.width = 0;
    };
  }, []);

  const paint = useCallback(
    (drawFrame: Draw) => {
      const { canvas, ...size } = surface;
      const context = canvas?.getContext('2d');
      if (!canvas || !context || size.width === 0 || size.height === 0) return;
      const pixelsWide = Math.round(size.width * size.ratio);
      const pixelsHigh = Math.round(size.height * size.ratio);
      if (canvas.width !== pixelsWide) canvas.width = pixelsWide;
      if (canvas.height !== pixelsHigh) canvas.height = pixelsHigh;
      context.reset();
      context.scale(size.ratio, size.ratio);
      drawFrame(context, size);
    },
    [surface],
  );

  useLayoutEffect(() => {
    if (draw) paint(draw);
  }, [draw, paint]);

  return { ...surface, ref, paint };
}
