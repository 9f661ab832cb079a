import { rgb } from 'd3';
import { Shade, type ShadePyramid } from '#core/studies/work-groups/shades.ts';
import type { Plot } from '../../ui/charts/axis.tsx';
import { ramp } from '../../ui/charts/color-bar.tsx';
import type { Theme } from '../../ui/styles/theme.ts';

/** As the bytes of an ImageData pixel, read as one little-endian word. */
function pixelOf(color: string): number {
  const { r, g, b } = rgb(color);
  return (0xff << 24) | (b << 16) | (g << 8) | r;
}

export function paletteFor(theme: Theme): Int32Array {
  return new Int32Array(Shade.highest + 1).map((_, shade) => {
    if (shade === Shade.empty) return 0;
    if (shade === Shade.dimmed) return pixelOf(theme.border);
    return pixelOf(ramp((shade - Shade.lowest) / (Shade.highest - Shade.lowest)));
  });
}

/** Where a grid's first cell lies and how large a cell is, in CSS pixels. */
export interface Placement {
  x: number;
  y: number;
  cellWidth: number;
  cellHeight: number;
}

/** Cells this large get a hairline between them, so that equal neighbours can be told apart. */
const GAP_FROM_PIXELS = 9;

/** For each pixel along one axis: its cell in the chosen level, or -1. */
function sample(pixels: number, origin: number, cellSize: number, cellCount: number) {
  const level = Math.max(0, Math.ceil(-Math.log2(cellSize) - 1e-9));
  const cellAt = (pixel: number) => Math.floor((pixel + 0.5 - origin) / cellSize);
  const lastCell = (cellCount - 1) >> level;
  const cells = new Int32Array(pixels).map((_, pixel) => {
    const cell = cellAt(pixel);
    if (cell < 0 || cell >= cellCount) return -1;
    if (cellSize >= GAP_FROM_PIXELS && cellAt(pixel + 1) !== cell) return -1;
    // The last merged cell may be narrower than a pixel, and would fall between two samples.
    return pixel === pixels - 1 || cellAt(pixel + 1) < cellCount ? cell >> level : lastCell;
  });
  return { level, cells };
}

/** Kept between frames, since a fresh one is megabytes for the collector each time. */
let image: ImageData | undefined;

export function paintShades(
  context: CanvasRenderingContext2D,
  ratio: number,
  plot: Plot,
  placement: Placement,
  pyramid: ShadePyramid,
  palette: Int32Array,
): void {
  const [left, top, right, bottom] = [plot.left, plot.top, plot.right, plot.bottom].map((edge) =>
    Math.round(edge * ratio),
  );
  const [width, height] = [right - left, bottom - top];
  if (width < 1 || height < 1) return;
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer);

  const { x, y, cellWidth, cellHeight } = placement;
  const across = sample(width, x * ratio - left, cellWidth * ratio, pyramid.base.columns);
  const down = sample(height, y * ratio - top, cellHeight * ratio, pyramid.base.rows);
  const { columns, shades } = pyramid.level(across.level, down.level);
  const columnAt = across.cells;
  for (let line = 0, at = 0; line < height; line++, at += width) {
    const row = down.cells[line];
    if (row < 0) pixels.fill(0, at, at + width);
    else if (line > 0 && row === down.cells[line - 1]) pixels.copyWithin(at, at - width, at);
    else {
      const base = row * columns;
      for (let pixel = 0; pixel < width; pixel++) {
        const column = columnAt[pixel];
        pixels[at + pixel] = column < 0 ? 0 : palette[shades[base + column]];
      }
    }
  }
  context.putImageData(image, left, top);
}
