/** What the tracks that hold spans have in common. */
import { bucketAt, type Bucket, type Layer } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import type { Lanes, Spans } from '#core/trace/lanes.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Frame, LaneStack } from '../scene/scene.ts';

/** Where a track begins, and how much room it may take. */
export interface Place {
  trace: Trace;
  index: TimelineIndex;
  top: number;
  /** From one lane to the next, where there are few. */
  pitch: number;
  compact: boolean;
  staged?: Lanes;
}

/** How many pixels beside a thin slice still count as on it. */
export const REACH = 3;

/** A crowd of lanes gives up its labels, so that its shape can be seen. */
function crowdedPitch(count: number, { pitch, compact }: Place): number {
  if (compact) return Math.max(3, Math.min(pitch, Math.floor(96 / count)));
  if (count <= 40) return pitch;
  return count <= 200 ? 8 : 4;
}

/** Centres the lanes, with what lies `above` and `below` them, in a track of at least `least` pixels. */
export function stackLanes(
  place: Place,
  number: number,
  count: number,
  { above = 0, below = 0, least = place.compact ? 20 : 22 } = {},
): { height: number; lanes: LaneStack } {
  const pitch = crowdedPitch(count, place);
  const content = above + count * pitch + below;
  const height = Math.max(least, content + (place.compact ? 4 : 8));
  const top = place.top + Math.floor((height - content) / 2) + above;
  return { height, lanes: { number, count, top, pitch } };
}

export function bucketUnder(
  { nsPerPixel }: Frame,
  lanes: LaneStack,
  { layer, spans }: { layer: Layer; spans: Spans },
  time: number,
  top: number,
): Bucket | null {
  const lane = Math.floor((top - lanes.top) / lanes.pitch);
  if (lane < 0 || lane >= lanes.count) return null;
  const number = layer.trackStarts[lanes.number] + lane;
  return bucketAt(layer, spans, number, time, nsPerPixel, REACH * nsPerPixel);
}
