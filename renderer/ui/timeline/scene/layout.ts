import { bisector } from 'd3';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { laneCount, type Lanes } from '#core/trace/lanes.ts';
import type { Trace } from '#core/trace/model.ts';

/** The width of the tracks' titles. Time starts to the right of it. */
export const GUTTER = 156;
const AXIS_HEIGHT = 24;
export const MARKS_HEIGHT = 16;

/** Positions count from the top of the first track. */
export interface Track {
  kind: 'thread' | 'queue' | 'user' | 'device';
  /** Index into the trace's threads, queues or devices. User events follow the last queue. */
  number: number;
  top: number;
  height: number;
  lanes: number;
  lanesTop: number;
  /** From one lane to the next, the gap included. */
  lanePitch: number;
  /** The chart of waiting commands lies just above the lanes. Zero where there is none. */
  backlogHeight: number;
  /** The row of commands without times, or null. */
  marksTop: number | null;
}

export interface Layout {
  tracks: Track[];
  /** Indexed by track number. A thread that made no call has none. */
  threadTracks: Track[];
  commandTracks: Track[];
  axisHeight: number;
  height: number;
  compact: boolean;
}

export interface LayoutOptions {
  compact?: boolean;
  axis?: boolean;
  /** Lanes with room for each command's waiting, which then needs no chart. */
  staged?: Lanes;
  /** Lanes grow and shrink, within limits, to fill this height. */
  room?: number;
}

const PITCHES = [72, 64, 56, 48, 42, 36, 30, 26, 22, 19, 16];
const COMPACT_PITCH = 16;
const DEVICE_HEIGHT = 22;

/** A crowd of lanes gives up its labels, so that its shape can be seen. */
function crowdedPitch(lanes: number, pitch: number, compact: boolean): number {
  if (compact) return Math.max(3, Math.min(pitch, Math.floor(96 / lanes)));
  if (lanes <= 40) return pitch;
  return lanes <= 200 ? 8 : 4;
}

function layOutAt(
  pitch: number,
  trace: Trace,
  index: TimelineIndex,
  options: LayoutOptions,
): Layout {
  const { compact = false, axis = true, staged } = options;
  const axisHeight = axis ? AXIS_HEIGHT : 0;
  const layout: Layout = {
    tracks: [],
    threadTracks: [],
    commandTracks: [],
    axisHeight,
    height: 0,
    compact,
  };
  const padding = compact ? 2 : 4;

  function add(kind: Track['kind'], number: number, lanes: number): Track {
    const holdsCommands = kind === 'queue' || kind === 'user';
    const hasMarks = holdsCommands && laneCount(index.timeless.layer, number) > 0;
    const hasBacklog = kind === 'queue' && !compact && !staged && index.backlog.peak[number] > 0;
    const backlogHeight = hasBacklog ? Math.min(20, Math.round(pitch * 0.6)) : 0;
    const lanePitch = crowdedPitch(lanes, kind === 'thread' ? Math.min(pitch, 26) : pitch, compact);
    const content = backlogHeight + lanes * lanePitch + (hasMarks ? MARKS_HEIGHT : 0);
    const least = kind === 'queue' && !compact ? 36 : DEVICE_HEIGHT - (compact ? 2 : 0);
    const height = Math.max(least, content + 2 * padding);
    const top = layout.height;
    const lanesTop = top + Math.floor((height - content) / 2) + backlogHeight;
    const marksTop = hasMarks ? lanesTop + lanes * lanePitch : null;
    const track = {
      kind,
      number,
      top,
      height,
      lanes,
      lanesTop,
      lanePitch,
      backlogHeight,
      marksTop,
    };
    layout.tracks.push(track);
    layout.height += height;
    return track;
  }

  trace.threads.forEach((_, thread) => {
    const lanes = laneCount(index.calls, thread);
    if (lanes > 0) layout.threadTracks[thread] = add('thread', thread, lanes);
  });

  const commands = staged ?? index.commands;
  const deviceOf = (queue: number) =>
    trace.devices.findIndex(({ id }) => id === trace.queues[queue].device);
  const queues = trace.queues.map((_, queue) => ({ queue, device: deviceOf(queue) }));
  queues.sort((a, b) => a.device - b.device);
  const severalDevices = queues.at(0)?.device !== queues.at(-1)?.device;
  queues.forEach(({ queue, device }, at) => {
    if (severalDevices && device >= 0 && device !== queues[at - 1]?.device)
      add('device', device, 0);
    layout.commandTracks[queue] = add('queue', queue, laneCount(commands, queue));
  });

  const user = trace.queues.length;
  if (laneCount(commands, user) + laneCount(index.timeless.layer, user) > 0) {
    layout.commandTracks[user] = add('user', user, laneCount(commands, user));
  }
  return layout;
}

export function layOut(trace: Trace, index: TimelineIndex, options: LayoutOptions): Layout {
  const { compact, room = 0 } = options;
  for (const pitch of compact ? [] : PITCHES) {
    const layout = layOutAt(pitch, trace, index, options);
    if (layout.axisHeight + layout.height <= room) return layout;
  }
  return layOutAt(COMPACT_PITCH, trace, index, options);
}

/** The height at which a timeline needs no scrolling. */
export function timelineHeight(trace: Trace, index: TimelineIndex, options: LayoutOptions): number {
  const { axisHeight, height } = layOut(trace, index, options);
  return axisHeight + height;
}

const byBottom = bisector((track: Track) => track.top + track.height);

export function tracksBetween({ tracks }: Layout, top: number, bottom: number): Track[] {
  return tracks.slice(byBottom.right(tracks, top), byBottom.right(tracks, bottom) + 1);
}
