/** A shade is a byte that a palette turns into a colour. Of two in one pixel, the larger shows. */

export const Shade = { empty: 0, dimmed: 1, lowest: 2, highest: 255 } as const;

export type Interval = readonly [low: number, high: number];

export interface GroupFilter {
  values: Float64Array;
  within: Interval;
}

/** Values beyond the domain take its end's shade. Unknown and filtered groups are dimmed. */
export function shadeGroups(
  values: Float64Array,
  [low, high]: Interval,
  filter: GroupFilter | null,
): Uint8Array {
  const shades = new Uint8Array(values.length);
  const steps = Shade.highest - Shade.lowest;
  const stepsPerUnit = high > low ? steps / (high - low) : 0;
  const filtered = filter?.values ?? values;
  const [from, to] = filter?.within ?? [-Infinity, Infinity];
  for (let group = 0; group < values.length; group++) {
    const step = Math.min(steps, Math.max(0, Math.round((values[group] - low) * stepsPerUnit)));
    const shown = filtered[group] >= from && filtered[group] <= to && !Number.isNaN(step);
    shades[group] = shown ? Shade.lowest + step : Shade.dimmed;
  }
  return shades;
}

export interface ShadeGrid {
  columns: number;
  rows: number;
  shades: Uint8Array;
}

export function shadeCells(
  { columns, rows, groups }: { columns: number; rows: number; groups: Int32Array },
  groupShades: Uint8Array,
): ShadeGrid {
  const shades = new Uint8Array(groups.length);
  for (let cell = 0; cell < groups.length; cell++) {
    if (groups[cell] >= 0) shades[cell] = groupShades[groups[cell]];
  }
  return { columns, rows, shades };
}

function halved(grid: ShadeGrid, shiftX: 0 | 1, shiftY: 0 | 1): ShadeGrid {
  const columns = (grid.columns + shiftX) >> shiftX;
  const rows = (grid.rows + shiftY) >> shiftY;
  const shades = new Uint8Array(columns * rows);
  for (let row = 0, cell = 0; row < grid.rows; row++) {
    const base = (row >> shiftY) * columns;
    for (let column = 0; column < grid.columns; column++, cell++) {
      const merged = base + (column >> shiftX);
      if (grid.shades[cell] > shades[merged]) shades[merged] = grid.shades[cell];
    }
  }
  return { columns, rows, shades };
}

/**
 * The grid with cells merged by their largest shade, so that one slow group among a million stays
 * in sight, and a frame costs its pixels however many groups there are.
 */
export class ShadePyramid {
  private readonly levels = new Map<string, ShadeGrid>();

  constructor(readonly base: ShadeGrid) {}

  /** A cell of this level covers 2^x by 2^y cells of the base. */
  level(x: number, y: number): ShadeGrid {
    if (x === 0 && y === 0) return this.base;
    let grid = this.levels.get(`${x},${y}`);
    if (!grid) {
      const [shiftX, shiftY] = [x >= y ? 1 : 0, y >= x ? 1 : 0] as const;
      grid = halved(this.level(x - shiftX, y - shiftY), shiftX, shiftY);
      this.levels.set(`${x},${y}`, grid);
    }
    return grid;
  }
}
