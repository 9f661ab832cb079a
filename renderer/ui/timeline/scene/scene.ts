import { bisector, range as numbersFrom } from 'd3';
import type { Analysis } from '#core/analysis/model.ts';
import type { Layer, TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { commandTracks, type Spans } from '#core/trace/lanes.ts';
import type { Highlight } from '#core/timeline/subset.ts';
import { trackOf } from '#core/trace/tracks.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import type { Selection } from './selection.ts';
import type { Theme } from '../../styles/theme.ts';
import type { Fact } from '../../components/layout.tsx';
import type { Coloring } from '../name-colors.ts';
import type { Drawn } from './drawn.ts';
import type { Box, Painter } from './painter.ts';

/** The width of the tracks' titles. Time starts to the right of it. */
export const GUTTER = 156;

/** Where several share a pixel, the hit is the longest, and `count` says how many there are. */
export type Hit =
  | { kind: 'command'; row: CommandRow; count: number }
  | { kind: 'call'; call: number; count: number }
  /** A click folds or unfolds the process whose id is `folds`, or it `selects` a range. */
  | { kind: 'facts'; title: string; facts: (Fact | false)[]; folds?: number; selects?: Selection };

/** One band of the timeline. A `top` counts from the top of the first track. */
export interface Track {
  readonly top: number;
  readonly height: number;
  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void;
  /** The arrows between commands lie over this, and under what `draw` draws. */
  drawBehind?(painter: Painter, frame: Frame): void;
  draw?(painter: Painter, frame: Frame, drawn: Drawn): void;
  hitAt?(frame: Frame, x: number, top: number): Hit | null;
  /** For the keys that step from track to track. */
  nearestTo?(time: number): Selection | null;
  /** A list for each lane, for the arrows. */
  commandsInSight?(frame: Frame): Uint32Array[];
}

/** A track of commands or of calls. */
export interface SpanTrack extends Track {
  boxOf(frame: Frame, row: number): Box;
}

/** Where one track of a `Layer` has its lanes. */
export interface LaneStack {
  /** The track's number in the layer. */
  number: number;
  count: number;
  top: number;
  /** From one lane to the next, the gap included. */
  pitch: number;
}

export interface Layout {
  tracks: Track[];
  /** By thread. One that made no call has none. */
  threadTracks: SpanTrack[];
  /** By queue, and user events after the last. */
  commandTracks: SpanTrack[];
  axisHeight: number;
  height: number;
}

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
  coloring: Coloring;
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

const byBottom = bisector((track: Track) => track.top + track.height);

export function tracksBetween({ tracks }: Layout, top: number, bottom: number): Track[] {
  return tracks.slice(byBottom.right(tracks, top), byBottom.right(tracks, bottom) + 1);
}

export function hitTest(frame: Frame, x: number, y: number): Hit | null {
  if (y < frame.plot.y) return null;
  const top = y - frame.plot.y + frame.scrollTop;
  return tracksBetween(frame.layout, top, top).at(0)?.hitAt?.(frame, x, top) ?? null;
}

export function lanesInSight(
  { scrollTop, plot }: Frame,
  { count, top, pitch }: LaneStack,
): number[] {
  const first = Math.max(0, Math.floor((scrollTop - top) / pitch));
  return numbersFrom(first, Math.min(count, (scrollTop + plot.height - top) / pitch));
}

export function laneBox(frame: Frame, { top, pitch }: LaneStack, lane: number): Box {
  const gap = pitch > 10 ? 2 : 1;
  return { ...frame.plot, y: yOf(frame, top + lane * pitch + gap - 1), height: pitch - gap };
}

export function during(frame: Frame, band: Box, { start, end }: TimeRange): Box {
  const x = xOf(frame, start);
  return { x, y: band.y, width: Math.max(1, xOf(frame, end) - x), height: band.height };
}

export function commandBox(frame: Frame, row: CommandRow): Box {
  return frame.layout.commandTracks[trackOf(commandTracks(frame.trace), row)].boxOf(frame, row);
}

export function callBox(frame: Frame, call: number): Box {
  return frame.layout.threadTracks[frame.trace.hostCalls.thread[call]].boxOf(frame, call);
}
