import type { Analysis, NameStatistics } from '../analysis/model.ts';
import { packSpans } from '../trace/lanes.ts';
import { COMMAND_TYPES, TypeCode, type Trace } from '../trace/model.ts';
import type { Tracks } from '../trace/tracks.ts';
import { buildLayer, type Layer } from './detail.ts';

/** A track for each of `names`, the one with the most time first, and a last one for the rest. */
export interface LanesByName {
  names: NameStatistics[];
  tracks: Tracks;
  layer: Layer;
}

/** More than any window has room for. */
const MOST_NAMES = 40;
/** They are packed in the window, which takes a frame or two at this size. */
const MOST_COMMANDS = 1_000_000;

/** One queue shows its commands end to end, where a short one is lost. Null for any other trace. */
export function lanesByName(trace: Trace, { statistics }: Analysis): LanesByName | null {
  const { commands, queues } = trace;
  const names = statistics.slice(0, MOST_NAMES);
  if (queues.length !== 1 || names.length < 2 || commands.count > MOST_COMMANDS) return null;
  const keyOf = (name: number, type: number): number => name * COMMAND_TYPES.length + type;
  const ranks = new Map(names.map(({ name, type }, rank) => [keyOf(name, TypeCode[type]), rank]));
  const of = new Uint16Array(commands.count).map(
    (_, row) => ranks.get(keyOf(commands.name[row], commands.type[row])) ?? names.length,
  );
  const tracks = { of, count: names.length + 1 };
  return { names, tracks, layer: buildLayer(packSpans(commands, tracks), commands) };
}
