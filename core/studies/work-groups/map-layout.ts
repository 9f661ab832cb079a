import { variance } from 'd3';
import { productOf } from '../../workload/file/sizes.ts';
import type { Shape } from '../../analysis/work-groups/geometry.ts';

export const AXIS_NAMES = ['x', 'y', 'z'] as const;

/** How a 3D range is flattened: one layer across `axis`, or with `at` null, all of them at once. */
export interface Cut {
  axis: 0 | 1 | 2;
  at: number | null;
}

/** Where each group lies on a flat map. */
export interface MapLayout {
  columns: number;
  rows: number;
  /** The range's axes that run across and down; null where one dimension is folded into rows. */
  axes: [across: number, down: number] | null;
  /** The group in each cell, row by row; -1 after the last group of a folded range. */
  groups: Int32Array;
}

/** Rows of a power of two line up the patterns that ids make. */
function fold(count: number): MapLayout {
  const columns = Math.min(count, 2 ** Math.ceil(Math.log2(count * 1.5) / 2));
  const rows = Math.ceil(count / columns);
  const groups = new Int32Array(columns * rows).map((_, cell) => (cell < count ? cell : -1));
  return { columns, rows, axes: null, groups };
}

/** A projection shows, in each cell, the group with the largest of `values` along its line of sight. */
export function layOutGroups(shape: Shape, cut: Cut, values: Float64Array): MapLayout {
  if (productOf(shape) === shape[0]) return fold(shape[0]);
  const axis = shape[2] > 1 ? cut.axis : 2;
  const [across, down] = [0, 1, 2].filter((other) => other !== axis);
  const strides = [1, shape[0], shape[0] * shape[1]];
  const first = Math.min(cut.at ?? 0, shape[axis] - 1);
  const last = cut.at === null ? shape[axis] - 1 : first;

  const [columns, rows] = [shape[across], shape[down]];
  const groups = new Int32Array(columns * rows);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const base = column * strides[across] + row * strides[down];
      let shown = base + first * strides[axis];
      for (let layer = first + 1; layer <= last; layer++) {
        const group = base + layer * strides[axis];
        if (values[group] > values[shown] || Number.isNaN(values[shown])) shown = group;
      }
      groups[row * columns + column] = shown;
    }
  }
  return { columns, rows, axes: [across, down], groups };
}

/** The projection that hides least: along z, unless its layers differ far more than another axis's. */
export function clearestProjection(shape: Shape, values: Float64Array): Cut {
  const strides = [1, shape[0], shape[0] * shape[1]];
  const [x, y, z] = shape.map((layers, axis) => {
    const means = new Float64Array(layers);
    const share = layers / values.length;
    for (let group = 0; group < values.length; group++)
      means[Math.floor(group / strides[axis]) % layers] += (values[group] || 0) * share;
    return variance(means) ?? 0;
  });
  return { axis: z <= 4 * Math.min(x, y) ? 2 : y <= x ? 1 : 0, at: null };
}
