import type { TimeRange } from '#core/timeline/detail.ts';
import type { Box } from './painter.ts';

/** A command or a call that was drawn apart from its neighbours. */
export interface DrawnSlice extends Box {
  row: number;
  label: string;
  dimmed: boolean;
}

/** What a frame really drew. It stays on the canvas, as `drawn`, for tests to read. */
export interface Drawn {
  range: TimeRange;
  plot: Box;
  /** All the commands in sight, merged or not. */
  commandCount: number;
  /** At most MOST_SLICES of each. */
  commands: DrawnSlice[];
  calls: DrawnSlice[];
  /** Iterations and named ranges. */
  phases: DrawnSlice[];
  marks: DrawnSlice[];
  links: { kind: 'dependency' | 'call' | 'critical-path' | 'hazard'; from: number; to: number }[];
  tracks: { title: string; notes: string[]; lanes: number }[];
  /** The tracks that hold one name each. */
  names: { title: string; middle: number }[];
  ticks: string[];
  untimedCount: number;
}

export const MOST_SLICES = 400;
