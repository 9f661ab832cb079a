import { backlogReader, type Waiting } from '#core/timeline/backlog.ts';
import { bucketAt } from '#core/timeline/detail.ts';
import type { CommandRow } from '#core/trace/model.ts';
import { tracksBetween, type Track } from './layout.ts';
import { MARK_SIZE, timeAt, type Frame } from './scene.ts';

/** Where several share a pixel, the hit is the longest, and `count` says how many there are. */
export type Hit =
  | { kind: 'command'; row: CommandRow; count: number }
  | { kind: 'call'; call: number; count: number }
  | { kind: 'backlog'; waiting: Waiting; peak: number }
  | { kind: 'title'; track: Track };

/** How many pixels beside a thin slice still count as on it. */
const REACH = 3;

export function hitTest(frame: Frame, x: number, y: number): Hit | null {
  const { trace, index, plot, nsPerPixel } = frame;
  const top = y - plot.y + frame.scrollTop;
  const track = tracksBetween(frame.layout, top, top).at(0);
  if (!track || y < plot.y) return null;
  if (x < plot.x) return track.kind === 'queue' ? { kind: 'title', track } : null;
  const time = timeAt(frame, x);

  if (track.marksTop !== null && top >= track.marksTop) {
    const { layer, spans, commands } = index.timeless;
    const markNs = MARK_SIZE * nsPerPixel;
    const lane = layer.trackStarts[track.number];
    const bucket = bucketAt(layer, spans, lane, time + markNs / 2, markNs, REACH * nsPerPixel);
    return bucket && { kind: 'command', row: commands[bucket.longestRow], count: bucket.count };
  }

  const lane = Math.floor((top - track.lanesTop) / track.lanePitch);
  if (lane < 0 && track.backlogHeight > 0) {
    const waiting = backlogReader(index.backlog, trace.commands, track.number)(time);
    const peak = index.backlog.peak[track.number];
    return waiting.queued + waiting.submitted > 0 ? { kind: 'backlog', waiting, peak } : null;
  }
  if (lane < 0 || lane >= track.lanes) return null;

  const isHost = track.kind === 'thread';
  const [layer, spans] = isHost ? [index.calls, trace.hostCalls] : [frame.layer, frame.spans];
  const number = layer.trackStarts[track.number] + lane;
  const bucket = bucketAt(layer, spans, number, time, nsPerPixel, REACH * nsPerPixel);
  if (!bucket) return null;
  const { longestRow, count } = bucket;
  return isHost
    ? { kind: 'call', call: longestRow, count }
    : { kind: 'command', row: longestRow, count };
}
