import { WAITING_CALLS } from '#core/timeline/index.ts';
import { nearestOnTrack, placeOfCall } from '#core/timeline/neighbours.ts';
import { laneCount } from '#core/trace/lanes.ts';
import type { Theme } from '../../styles/theme.ts';
import { drawTitle } from '../draw/chrome.ts';
import { drawSlices } from '../draw/slices.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Box, Painter } from '../scene/painter.ts';
import {
  during,
  laneBox,
  timeAt,
  type Frame,
  type Hit,
  type LaneStack,
  type SpanTrack,
} from '../scene/scene.ts';
import type { Selection } from '../scene/selection.ts';
import { bucketUnder, stackLanes, type Place } from './lanes.ts';

const MOST_PITCH = 26;

export function hostWaitingColor(theme: Theme): string {
  return theme.dark ? theme.borderStrong : theme.border;
}

/** The calls of one host thread. */
export class ThreadTrack implements SpanTrack {
  readonly top: number;
  readonly height: number;
  private readonly lanes: LaneStack;

  constructor(
    private readonly place: Place,
    private readonly thread: number,
    private readonly isOnlyThread: boolean,
  ) {
    const pitch = Math.min(place.pitch, MOST_PITCH);
    const stack = stackLanes({ ...place, pitch }, thread, laneCount(place.index.calls, thread));
    this.top = place.top;
    this.height = stack.height;
    this.lanes = stack.lanes;
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const text = this.isOnlyThread ? 'host' : `host · ${frame.trace.threads[this.thread].name}`;
    drawTitle(painter, frame, this, { text });
    drawn.tracks.push({ title: text, notes: [], lanes: this.lanes.count });
  }

  draw(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { trace, index, theme, highlight } = frame;
    const { hostCalls } = trace;
    drawSlices(painter, frame, this.lanes, drawn.calls, {
      layer: index.calls,
      lit: highlight?.calls,
      packed: hostCalls,
      spans: hostCalls,
      names: hostCalls.name,
      fills: [theme.textFaint, hostWaitingColor(theme)],
      labels: [theme.dark ? '#ffffff' : theme.text, theme.text],
      styleOf: (call) => (WAITING_CALLS >> hostCalls.kind[call]) & 1,
    });
  }

  hitAt(frame: Frame, x: number, top: number): Hit | null {
    if (x < frame.plot.x) return null;
    const calls = { layer: frame.index.calls, spans: frame.trace.hostCalls };
    const bucket = bucketUnder(frame, this.lanes, calls, timeAt(frame, x), top);
    return bucket && { kind: 'call', call: bucket.longestRow, count: bucket.count };
  }

  nearestTo(time: number): Selection {
    const { trace, index } = this.place;
    return { kind: 'call', call: nearestOnTrack(index.calls, trace.hostCalls, this.thread, time) };
  }

  boxOf(frame: Frame, call: number): Box {
    const { trace, index } = frame;
    const band = laneBox(frame, this.lanes, index.calls.lane[call]);
    return during(frame, band, placeOfCall(trace, index, call));
  }
}
