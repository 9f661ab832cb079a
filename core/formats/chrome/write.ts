/**
 * Chrome trace JSON. Viewers drop or nest complete events that overlap on one thread, so each lane
 * is a thread of its own; each device is a process, and the host is one more.
 */
import { laneCount, packCallLanes, packLanes, packSpans, type Lanes } from '../../trace/lanes.ts';
import { NONE, type Trace } from '../../trace/model.ts';
import { fileHeader, RowWriter, workGroupsJson } from '../clscope/write.ts';

/** Categories and metadata names that mark clscope's own export, which is read back exactly. */
export const OWN = {
  command: 'clscope',
  hostCall: 'clscope.host',
  range: 'clscope.range',
  wait: 'clscope.wait',
  header: 'clscope_header',
  untimedCommand: 'clscope_untimed_command',
  workGroups: 'clscope_work_groups',
} as const;

const HOST_PID = 1;

/** Exact, where dividing by 1000 would not be. */
function microseconds(ns: number): string {
  const fraction = ns % 1000;
  return `${(ns - fraction) / 1000}${fraction < 10 ? '.00' : fraction < 100 ? '.0' : '.'}${fraction}`;
}

function metadata(name: string, pid: number, tid: number, argsJson: string): string {
  return `{"ph":"M","name":"${name}","pid":${pid},"tid":${tid},"args":${argsJson}}`;
}

function* naming(
  scope: 'process' | 'thread',
  pid: number,
  tid: number,
  name: string,
): Generator<string> {
  yield metadata(`${scope}_name`, pid, tid, JSON.stringify({ name }));
  yield metadata(
    `${scope}_sort_index`,
    pid,
    tid,
    JSON.stringify({ sort_index: scope === 'process' ? pid : tid }),
  );
}

/** Where each lane goes: `places[lane number]` is the text of its pid and tid. */
function* nameLanes(
  lanes: Lanes,
  tracks: { pid: number; name: string }[],
  firstTid: number,
  places: string[],
): Generator<string> {
  for (const [track, { pid, name }] of tracks.entries()) {
    for (let lane = 0; lane < laneCount(lanes, track); lane++) {
      const tid = firstTid + places.length;
      places.push(`"pid":${pid},"tid":${tid}`);
      yield* naming('thread', pid, tid, lane === 0 ? name : `${name}, lane ${lane + 1}`);
    }
  }
}

function latestTime({ commands, hostCalls, ranges }: Trace): number {
  let latest = 0;
  for (const column of [commands.end, hostCalls.start, hostCalls.end, ranges.start, ranges.end])
    for (const time of column) if (time > latest) latest = time;
  return latest;
}

function* commandEvents(trace: Trace, rows: RowWriter, firstTid: number): Generator<string> {
  const lanes = packLanes(trace);
  const pids = new Map(trace.devices.map(({ id }, index) => [id, HOST_PID + 1 + index]));
  const tracks = trace.queues.map(({ id, device, name, outOfOrder, orderUnknown }) => ({
    pid: pids.get(device) ?? HOST_PID,
    name: `${name ?? `queue ${id}`} (${orderUnknown ? 'order unknown' : outOfOrder ? 'out of order' : 'in order'})`,
  }));
  const places: string[] = [];
  yield* nameLanes(lanes, [...tracks, { pid: HOST_PID, name: 'user events' }], firstTid, places);

  const { count, queue, name, start, end, waitsFor } = trace.commands;
  const placeAndStart = (row: number): string => {
    const track = queue[row] === NONE ? trace.queues.length : queue[row];
    return `${places[lanes.trackStarts[track] + lanes.lane[row]]},"ts":${microseconds(start[row])}`;
  };
  let flowId = 0;
  for (let row = 0; row < count; row++) {
    if (Number.isNaN(start[row])) {
      yield metadata(OWN.untimedCommand, HOST_PID, 0, rows.command(row));
      continue;
    }
    const here = placeAndStart(row);
    yield `{"ph":"X","cat":"${OWN.command}","name":${rows.quotedName(name[row])},${here},"dur":${microseconds(end[row] - start[row])},"args":${rows.command(row, true)}}`;
    for (let at = waitsFor.starts[row]; at < waitsFor.starts[row + 1]; at++) {
      const awaited = waitsFor.values[at];
      if (!(start[awaited] <= start[row])) continue;
      const flow = `"cat":"${OWN.wait}","name":"wait","id":${++flowId}`;
      yield `{"ph":"s",${flow},${placeAndStart(awaited)}}`;
      yield `{"ph":"f",${flow},${here},"bp":"e"}`;
    }
  }
}

function* threadEvents(
  trace: Trace,
  rows: RowWriter,
  kind: 'hostCall' | 'range',
  lanes: Lanes,
  firstTid: number,
): Generator<string> {
  const { count, thread, name, start, end } = kind === 'range' ? trace.ranges : trace.hostCalls;
  const places: string[] = [];
  const tracks = trace.threads.map((each) => ({
    pid: HOST_PID,
    name: kind === 'range' ? `${each.name}: ranges` : each.name,
  }));
  yield* nameLanes(lanes, tracks, firstTid, places);
  const latest = count > 0 ? latestTime(trace) : 0;
  for (let row = 0; row < count; row++) {
    const place = places[lanes.trackStarts[thread[row]] + lanes.lane[row]];
    const duration = (Number.isNaN(end[row]) ? latest : end[row]) - start[row];
    yield `{"ph":"X","cat":"${OWN[kind]}","name":${rows.quotedName(name[row])},${place},"ts":${microseconds(start[row])},"dur":${microseconds(duration)},"args":${rows[kind](row, true)}}`;
  }
}

function* events(trace: Trace): Generator<string> {
  const rows = new RowWriter(trace);
  yield metadata(OWN.header, HOST_PID, 0, JSON.stringify(fileHeader(trace)));
  yield* naming('process', HOST_PID, 0, 'Host');
  for (const [index, { name, timing }] of trace.devices.entries()) {
    yield* naming(
      'process',
      HOST_PID + 1 + index,
      0,
      timing === 'host' ? `${name} (timed by the host)` : name,
    );
  }

  const { ranges, threads } = trace;
  const rangeLanes = packSpans(ranges, { of: ranges.thread, count: threads.length });
  const callLanes = packCallLanes(trace);
  // A viewer takes a thread whose tid equals a pid for that process's main thread.
  const rangeTid = HOST_PID + trace.devices.length + 1;
  const callTid = rangeTid + rangeLanes.trackStarts[threads.length];
  yield* commandEvents(trace, rows, callTid + callLanes.trackStarts[threads.length]);
  yield* threadEvents(trace, rows, 'hostCall', callLanes, callTid);
  yield* threadEvents(trace, rows, 'range', rangeLanes, rangeTid);
  for (const times of trace.workGroups)
    yield metadata(OWN.workGroups, HOST_PID, 0, workGroupsJson(times));
}

export function* writeChrome(trace: Trace): Generator<string> {
  let separator = '{"traceEvents":[\n';
  for (const event of events(trace)) {
    yield separator + event;
    separator = ',\n';
  }
  yield '\n],"displayTimeUnit":"ns"}\n';
}
