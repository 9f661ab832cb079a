import { memoryUseOf, type MemoryUse } from '../analysis/memory.ts';
import { CallCode, StatusCode, type TimeSpan, type Trace } from '../trace/model.ts';
import { buildBacklog, type Backlog } from './backlog.ts';
import { buildLayer, type Layer, type TimeRange } from './detail.ts';
import { commandTracks, packCallLanes, packSorted, packSpans } from '../trace/lanes.ts';
import { buildOverview } from './overview.ts';
import { findTimeless, type Timeless } from './timeless.ts';
import { buildRunningTotals } from './totals.ts';
import { rowsByTrack } from '../trace/tracks.ts';

/** All that drawing a trace needs. Plain data in shared columns, like the trace itself. */
export interface TimelineIndex {
  /** From the first stamp or call to the last. Never empty. */
  extent: TimeRange;
  commands: Layer;
  calls: Layer;
  /** The named ranges, with a track for each thread. */
  ranges: Layer;
  memory: MemoryUse | null;
  timeless: Timeless;
  backlog: Backlog;
  /** The host calls that stand for clscope's own work between repeats. */
  untimedCalls: Uint32Array;
  overview: Float64Array[];
  runningTotals: Float64Array;
  /** Bit k is set if a command has type k or status k, or a host call kind k. */
  typesPresent: number;
  statusesPresent: number;
  callKindsPresent: number;
}

/** Bit k is set if the host only waits during a call of kind k. */
export const WAITING_CALLS = (
  ['blocking-enqueue', 'finish', 'wait', 'untimed', 'all-ranks', 'other-ranks'] as const
).reduce((bits, kind) => bits | (1 << CallCode[kind]), 0);

export function indexTrace(trace: Trace): TimelineIndex {
  const { commands, hostCalls, ranges, threads } = trace;
  const extent = extentOf(trace);
  const byStart = rowsByTrack(commandTracks(trace), commands.start);
  const lanes = packSorted(commands, byStart);
  const untimedCalls: number[] = [];
  for (let call = 0; call < hostCalls.count; call++) {
    if (hostCalls.kind[call] === CallCode.untimed) untimedCalls.push(call);
  }
  return {
    extent,
    commands: buildLayer(lanes, commands),
    calls: buildLayer(packCallLanes(trace), hostCalls),
    ranges: buildLayer(packSpans(ranges, { of: ranges.thread, count: threads.length }), ranges),
    memory: memoryUseOf(trace),
    timeless: findTimeless(trace, extent.start),
    backlog: buildBacklog(commands, byStart, extent),
    untimedCalls: Uint32Array.from(untimedCalls),
    overview: buildOverview(commands, extent),
    runningTotals: buildRunningTotals(commands, lanes),
    typesPresent: codesIn(commands.type),
    statusesPresent: codesIn(commands.status),
    callKindsPresent: codesIn(hostCalls.kind),
  };
}

export function hasStatus(index: TimelineIndex, status: keyof typeof StatusCode): boolean {
  return (index.statusesPresent & (1 << StatusCode[status])) !== 0;
}

function codesIn(column: Uint8Array): number {
  let bits = 0;
  for (let row = 0; row < column.length; row++) bits |= 1 << column[row];
  return bits;
}

function extentOf({ commands, hostCalls, ranges, meta }: Trace): TimeRange {
  const program: TimeSpan[] = meta.programEndNs === undefined ? [] : [[0, meta.programEndNs]];
  const spans = meta.part?.spans ?? program;
  let start = spans.at(0)?.[0] ?? Infinity;
  let end = spans.at(-1)?.[1] ?? -Infinity;
  const { queued, complete } = commands;
  for (const stamps of [
    queued,
    commands.start,
    commands.end,
    complete,
    hostCalls.start,
    hostCalls.end,
    // A range around a part may be as long as the whole.
    ...(meta.part ? [] : [ranges.start, ranges.end]),
  ]) {
    for (let row = 0; row < stamps.length; row++) {
      if (stamps[row] < start) start = stamps[row];
      if (stamps[row] > end) end = stamps[row];
    }
  }
  return start > end ? { start: 0, end: 1 } : { start, end: Math.max(end, start + 1) };
}
