import { range as numbersFrom } from 'd3';
import type { Analysis } from '#core/analysis/model.ts';
import type { Layer, TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { commandTracks, type Spans } from '#core/trace/lanes.ts';
import { placeOf, placeOfCall } from '#core/timeline/neighbours.ts';
import type { Highlight } from '#core/timeline/subset.ts';
import { trackOf } from '#core/trace/tracks.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import type { Selection } from './selection.ts';
import type { Theme } from '../../styles/theme.ts';
import type { Box } from './painter.ts';
import { GUTTER, MARKS_HEIGHT, type Layout, type Track } from './layout.ts';

/** The selected command's ties, which take a pass over the trace to find. */
export interface Ties {
  dependents: CommandRow[];
  call: number;
}

/** What a timeline shows, apart from what changes with every frame. */
export interface Scene {
  trace: Trace;
  index: TimelineIndex;
  analysis: Analysis | null;
  theme: Theme;
  layout: Layout;
  /** The lanes of the commands, and the times by which they were packed. */
  layer: Layer;
  spans: Spans;
  staged: boolean;
  /** The trace's time at the axis's zero. */
  offsetNs: number;
  selection: Selection | null;
  ties: Ties | null;
  /** What stands out while the rest is dimmed. */
  highlight: Highlight | null;
  arrows: boolean;
  criticalPath: boolean;
}

/** One picture of a scene. */
export interface Frame extends Scene {
  /** In the trace's time. */
  range: TimeRange;
  width: number;
  height: number;
  scrollTop: number;
  /** Where time is drawn: right of the titles, below the axis. */
  plot: Box;
  nsPerPixel: number;
}

export function frameOf(
  scene: Scene,
  shown: TimeRange,
  { width, height }: { width: number; height: number },
  scrollTop: number,
): Frame {
  const { axisHeight } = scene.layout;
  const plot = {
    x: GUTTER,
    y: axisHeight,
    width: Math.max(1, width - GUTTER),
    height: height - axisHeight,
  };
  const range = { start: shown.start + scene.offsetNs, end: shown.end + scene.offsetNs };
  const nsPerPixel = (range.end - range.start) / plot.width;
  return { ...scene, range, width, height, scrollTop, plot, nsPerPixel };
}

/** A second at nanosecond zoom is 10^11 pixels, which a canvas cannot place exactly. */
const OFF_SCREEN = 200;

export function xOf({ range, plot, nsPerPixel }: Frame, time: number): number {
  const x = (time - range.start) / nsPerPixel;
  return plot.x + Math.max(-OFF_SCREEN, Math.min(plot.width + OFF_SCREEN, x));
}

export function timeAt({ range, plot, nsPerPixel }: Frame, x: number): number {
  return range.start + (x - plot.x) * nsPerPixel;
}

/** From a position in the layout to one in the picture. */
export function yOf({ plot, scrollTop }: Frame, top: number): number {
  return plot.y + top - scrollTop;
}

export function lanesInSight(
  { scrollTop, plot }: Frame,
  { lanes, lanesTop, lanePitch }: Track,
): number[] {
  const first = Math.max(0, Math.floor((scrollTop - lanesTop) / lanePitch));
  return numbersFrom(first, Math.min(lanes, (scrollTop + plot.height - lanesTop) / lanePitch));
}

export function laneBox(frame: Frame, track: Track, lane: number): Box {
  const gap = track.lanePitch > 10 ? 2 : 1;
  const y = yOf(frame, track.lanesTop + lane * track.lanePitch + gap - 1);
  return { ...frame.plot, y, height: track.lanePitch - gap };
}

export function during(frame: Frame, band: Box, { start, end }: TimeRange): Box {
  const x = xOf(frame, start);
  return { x, y: band.y, width: Math.max(1, xOf(frame, end) - x), height: band.height };
}

export const MARK_SIZE = 10;

export function markBox(frame: Frame, marksTop: number, time: number): Box {
  const y = yOf(frame, marksTop + (MARKS_HEIGHT - MARK_SIZE) / 2);
  return { x: xOf(frame, time) - MARK_SIZE / 2, y, width: MARK_SIZE, height: MARK_SIZE };
}

export function commandBox(frame: Frame, row: CommandRow): Box {
  const { trace, index, layout, layer } = frame;
  const track = layout.commandTracks[trackOf(commandTracks(trace), row)];
  const place = placeOf(trace, index, row);
  return Number.isNaN(trace.commands.start[row]) && track.marksTop !== null
    ? markBox(frame, track.marksTop, place.start)
    : during(frame, laneBox(frame, track, layer.lane[row]), place);
}

export function callBox(frame: Frame, call: number): Box {
  const { trace, index, layout } = frame;
  const track = layout.threadTracks[trace.hostCalls.thread[call]];
  return during(
    frame,
    laneBox(frame, track, index.calls.lane[call]),
    placeOfCall(trace, index, call),
  );
}
