import { createStore, type StoreApi } from 'zustand';
import type { TimeRange } from '#core/timeline/detail.ts';

export interface ViewportState {
  /** All the time that there is to see. */
  extent: TimeRange;
  /** The time on screen. */
  range: TimeRange;
  /** The range is the whole extent and grows with it, until the user pans or zooms. */
  following: boolean;
}

/** Changes every frame while the user pans, so canvases subscribe to it and React seldom does. */
export type Viewport = StoreApi<ViewportState>;

const LEAST_SPAN_NS = 10;
/** Room at both ends, which keeps the first and last commands off the edges. */
const MARGIN = 0.01;
const FIT_MARGIN = 0.15;
/** Less than this share of the width is too thin to find. */
const VISIBLE_SHARE = 1 / 300;

export function spanOf({ start, end }: TimeRange): number {
  return end - start;
}

function padded(range: TimeRange, share: number): TimeRange {
  const margin = Math.max(spanOf(range) * share, (LEAST_SPAN_NS - spanOf(range)) / 2);
  return { start: range.start - margin, end: range.end + margin };
}

/** The widest range that a viewport shows. */
export function boundsOf(extent: TimeRange): TimeRange {
  return padded(extent, MARGIN);
}

export function createViewport(extent: TimeRange = { start: 0, end: 1 }): Viewport {
  return createStore<ViewportState>(() => ({ extent, range: boundsOf(extent), following: true }));
}

export function setExtent(viewport: Viewport, extent: TimeRange): void {
  const { following, range } = viewport.getState();
  viewport.setState({ extent });
  if (following) showAll(viewport);
  else showRange(viewport, range);
}

export function showAll(viewport: Viewport): void {
  viewport.setState(({ extent }) => ({ range: boundsOf(extent), following: true }));
}

export function showRange(viewport: Viewport, wanted: TimeRange): void {
  const bounds = boundsOf(viewport.getState().extent);
  const span = Math.max(spanOf(wanted), LEAST_SPAN_NS);
  if (span >= spanOf(bounds)) return showAll(viewport);
  const start = Math.min(Math.max(wanted.start, bounds.start), bounds.end - span);
  viewport.setState({ range: { start, end: start + span }, following: false });
}

/** Shows the range with some room around it. */
export function fitRange(viewport: Viewport, range: TimeRange): void {
  showRange(viewport, padded(range, FIT_MARGIN));
}

/** Widens the range by `factor`, keeping still the time that lies at `anchor`, a share of the width. */
export function zoomBy(viewport: Viewport, factor: number, anchor: number): void {
  const { range } = viewport.getState();
  const span = Math.max(spanOf(range) * factor, LEAST_SPAN_NS);
  const start = range.start + (spanOf(range) - span) * anchor;
  showRange(viewport, { start, end: start + span });
}

/** Moves later by a share of the width. */
export function panBy(viewport: Viewport, share: number): void {
  const { range, following } = viewport.getState();
  const ns = spanOf(range) * share;
  if (!following) showRange(viewport, { start: range.start + ns, end: range.end + ns });
}

/** Moves only if it must, and zooms in only if the target would be too thin to find. */
export function bringIntoView(viewport: Viewport, target: TimeRange): void {
  const { range } = viewport.getState();
  const size = spanOf(target);
  const isThin = size > 0 && size < spanOf(range) * VISIBLE_SHARE;
  if (!isThin && target.start >= range.start && target.end <= range.end) return;
  if (size > spanOf(range)) return fitRange(viewport, target);
  const span = isThin ? size * 20 : spanOf(range);
  const start = target.start - (span - size) / 2;
  showRange(viewport, { start, end: start + span });
}
