/** Which tracks a trace has, and in what order. */
import { group } from 'd3';
import { deviceIndexOfQueues, ownerOf } from '#core/analysis/commands.ts';
import type { Iterations } from '#core/analysis/phases/iterations.ts';
import type { LanesByName } from '#core/timeline/by-name.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { laneCount, type Lanes } from '#core/trace/lanes.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Layout, Track } from '../scene/scene.ts';
import { foldedAtFirst } from '../scene/folding.ts';
import { CommandTrack } from './command-track.ts';
import { HeadingTrack } from './heading-track.ts';
import type { Place } from './lanes.ts';
import { MemoryTrack } from './memory-track.ts';
import { NameTrack } from './name-track.ts';
import { hasIterationTrack, IterationTrack, RangeTrack } from './phase-tracks.ts';
import { ProcessTrack } from './process-track.ts';
import { ThreadTrack } from './thread-track.ts';

export interface LayoutOptions {
  compact?: boolean;
  axis?: boolean;
  /** Lanes with room for each command's waiting, which then needs no chart. */
  staged?: Lanes;
  /** Lanes grow and shrink, within limits, to fill this height. */
  room?: number;
  /** The ids of the processes that take one line each. */
  folded?: ReadonlySet<number>;
  iterations?: Iterations | null;
  /** As many of these follow as there is room for. */
  byName?: LanesByName | null;
}

const AXIS_HEIGHT = 24;
const PITCHES = [72, 64, 56, 48, 42, 36, 30, 26, 22, 19];
const COMPACT_PITCH = 16;

function layOutAt(
  pitch: number,
  trace: Trace,
  index: TimelineIndex,
  {
    compact = false,
    axis = true,
    staged,
    iterations,
    folded = foldedAtFirst(trace),
  }: LayoutOptions,
): Layout {
  const layout: Layout = {
    tracks: [],
    threadTracks: [],
    commandTracks: [],
    axisHeight: axis ? AXIS_HEIGHT : 0,
    height: 0,
  };
  const place = (): Place => ({ trace, index, pitch, compact, staged, top: layout.height });
  function add<Kind extends Track>(track: Kind): Kind {
    layout.tracks.push(track);
    layout.height += track.height;
    return track;
  }

  const deviceOf = deviceIndexOfQueues(trace);
  const threads = [...trace.threads.keys()].filter((thread) => laneCount(index.calls, thread) > 0);
  const queues = [...trace.queues.keys()].sort((a, b) => deviceOf[a] - deviceOf[b]);
  // Each process describes its devices anew.
  const severalDevices =
    new Set(trace.devices.map(({ name }) => name)).size > 1 ||
    new Set(deviceOf).size > Math.max(1, trace.processes.length);
  const threadsOf = group(threads, (thread) => ownerOf(trace, trace.threads[thread]));
  const queuesOf = group(queues, (queue) => ownerOf(trace, trace.queues[queue]));

  const namers = [...trace.threads.keys()].filter(
    (thread) => !compact && laneCount(index.ranges, thread) > 0,
  );
  const namersOf = group(namers, (thread) => ownerOf(trace, trace.threads[thread]));
  if (iterations && !compact && hasIterationTrack(trace))
    add(new IterationTrack(place(), iterations));

  for (const process of [undefined, ...trace.processes]) {
    const [ownThreads = [], ownQueues = []] = [threadsOf.get(process), queuesOf.get(process)];
    if (process && ownThreads.length + ownQueues.length > 0) {
      const heading = add(new ProcessTrack(place(), process, ownQueues, folded.has(process.id)));
      if (heading.isFolded) {
        for (const thread of ownThreads) layout.threadTracks[thread] = heading.asThread;
        for (const queue of ownQueues) layout.commandTracks[queue] = heading.asQueue;
        continue;
      }
    }
    const ownNamers = namersOf.get(process) ?? [];
    for (const thread of ownNamers) add(new RangeTrack(place(), thread, ownNamers.length === 1));
    for (const thread of ownThreads)
      layout.threadTracks[thread] = add(new ThreadTrack(place(), thread, ownThreads.length === 1));
    ownQueues.forEach((queue, at) => {
      const device = deviceOf[queue];
      if (severalDevices && device >= 0 && device !== deviceOf[ownQueues[at - 1]])
        add(new HeadingTrack(place(), trace.devices[device].name));
      layout.commandTracks[queue] = add(new CommandTrack(place(), queue));
    });
  }

  const user = trace.queues.length;
  if (laneCount(staged ?? index.commands, user) + laneCount(index.timeless.layer, user) > 0)
    layout.commandTracks[user] = add(new CommandTrack(place(), user));
  if (index.memory && !compact) add(new MemoryTrack(place(), index.memory));
  return layout;
}

/** With the widest lanes that let all names fit, or else with the narrowest and the first names. */
function layOutWithNames(
  trace: Trace,
  index: TimelineIndex,
  options: LayoutOptions,
  byName: LanesByName,
): Layout | null {
  let best: Layout | null = null;
  for (const pitch of PITCHES) {
    const layout = layOutAt(pitch, trace, index, options);
    const place = (top: number): Place => ({ trace, index, pitch, compact: false, top });
    const heading = new HeadingTrack(place(layout.height), 'The same commands, by name');
    const room = (options.room ?? 0) - layout.axisHeight;
    const tracks: Track[] = [];
    let height = layout.height + heading.height;
    for (const rank of byName.names.keys()) {
      const track = new NameTrack(place(height), byName, rank);
      if (height + track.height > room) break;
      tracks.push(track);
      height += track.height;
    }
    if (tracks.length < 2) continue;
    const { length } = byName.names;
    const title = `The ${tracks.length} names with the most time`;
    const above = tracks.length === length ? heading : new HeadingTrack(place(heading.top), title);
    best = { ...layout, tracks: [...layout.tracks, above, ...tracks], height };
    if (tracks.length === length) break;
  }
  return best;
}

export function layOut(trace: Trace, index: TimelineIndex, options: LayoutOptions): Layout {
  const { compact, room = 0, byName } = options;
  const withNames = byName && layOutWithNames(trace, index, options, byName);
  if (withNames) return withNames;
  const tightest = layOutAt(COMPACT_PITCH, trace, index, options);
  const fits = ({ axisHeight, height }: Layout): boolean => axisHeight + height <= room;
  for (const pitch of compact || !fits(tightest) ? [] : PITCHES) {
    const layout = layOutAt(pitch, trace, index, options);
    if (fits(layout)) return layout;
  }
  return tightest;
}

/** The height at which a timeline needs no scrolling. */
export function timelineHeight(trace: Trace, index: TimelineIndex, options: LayoutOptions): number {
  const { axisHeight, height } = layOut(trace, index, options);
  return axisHeight + height;
}
