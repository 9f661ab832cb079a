import type { Box, Ink, Painter } from '../scene/painter.ts';

const stripCanvas = new OffscreenCanvas(1, 1);
const stripContext = stripCanvas.getContext('2d', { willReadFrequently: true });

/** The context must be scaled by `ratio`. Boxes are snapped to device pixels, so they are sharp. */
export function canvasPainter(
  context: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D,
  ratio: number,
  font: string,
): Painter {
  const snap = (position: number): number => Math.round(position * ratio) / ratio;
  let bold = false;
  context.font = font;
  context.textBaseline = 'middle';
  context.imageSmoothingEnabled = false;

  function snapped({ x, y, width, height }: Box): [number, number, number, number] {
    const size = (from: number, length: number) =>
      Math.max(snap(from + length) - snap(from), 1 / ratio);
    return [snap(x), snap(y), size(x, width), size(y, height)];
  }

  function paintPath(path: Path2D, ink: Ink): void {
    context.globalAlpha = ink.alpha ?? 1;
    if (ink.fill) {
      context.fillStyle = ink.fill;
      context.fill(path);
    }
    if (ink.stroke) {
      context.strokeStyle = ink.stroke;
      context.lineWidth = ink.lineWidth ?? 1;
      context.setLineDash(ink.dashed ? [4, 3] : []);
      context.stroke(path);
    }
  }

  return {
    ratio,
    box(box, ink) {
      if (ink.fill && !ink.stroke && !ink.radius) {
        context.globalAlpha = ink.alpha ?? 1;
        context.fillStyle = ink.fill;
        context.fillRect(...snapped(box));
        return;
      }
      const path = new Path2D();
      path.roundRect(...snapped(box), ink.radius ?? 0);
      paintPath(path, ink);
    },
    path: (outline, ink) => paintPath(new Path2D(outline), ink),
    text(text, x, y, style) {
      if (bold !== (style.bold ?? false)) {
        bold = !bold;
        context.font = bold ? `600 ${font}` : font;
      }
      context.globalAlpha = style.alpha ?? 1;
      context.fillStyle = style.fill;
      context.textAlign = style.align ?? 'start';
      context.fillText(text, snap(x), snap(y + 0.5));
    },
    strip(pixels, box) {
      const width = pixels.length / 4;
      if (stripCanvas.width !== width) stripCanvas.width = width;
      stripContext?.putImageData(new ImageData(pixels, width), 0, 0);
      const [x, y, , height] = snapped(box);
      context.globalAlpha = 1;
      context.drawImage(stripCanvas, x, y, width / ratio, height);
    },
    clipped(box, draw) {
      const wasBold = bold;
      context.save();
      context.beginPath();
      context.rect(...snapped(box));
      context.clip();
      draw();
      context.restore();
      bold = wasBold;
    },
  };
}
