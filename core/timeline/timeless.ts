import { sharedColumn } from '../trace/columns.ts';
import { NONE, type Trace } from '../trace/model.ts';
import { buildLayer, type Layer } from './detail.ts';
import { packSpans, type Spans } from '../trace/lanes.ts';

/** Commands that have no running time, such as failed and unfinished ones, each shown as a mark. */
export interface Timeless {
  /** Rising. The layer and the spans count in positions of this list. */
  commands: Uint32Array;
  /** Instants: when each was queued, else its call's start, else the time of the one before it. */
  spans: Spans;
  layer: Layer;
}

export function findTimeless(trace: Trace, traceStart: number): Timeless {
  const { count, start, queued, queue } = trace.commands;
  let size = 0;
  for (let row = 0; row < count; row++) if (Number.isNaN(start[row])) size++;

  const commands = sharedColumn(Uint32Array, size);
  const time = sharedColumn(Float64Array, size);
  const track = new Int32Array(size);
  const called = size > 0 ? callStarts(trace) : new Float64Array(0);
  for (let row = 0, found = 0, latest = traceStart; found < size; row++) {
    if (!Number.isNaN(queued[row])) latest = queued[row];
    else if (!Number.isNaN(called[row])) latest = called[row];
    else if (!Number.isNaN(start[row])) latest = start[row];
    if (!Number.isNaN(start[row])) continue;
    commands[found] = row;
    time[found] = latest;
    track[found++] = queue[row];
  }
  const spans = { start: time, end: time };
  const lanes = packSpans(spans, { of: track, count: trace.queues.length + 1 });
  return { commands, spans, layer: buildLayer(lanes, spans) };
}

function callStarts({ commands, hostCalls }: Trace): Float64Array {
  const starts = new Float64Array(commands.count).fill(NaN);
  for (let call = 0; call < hostCalls.count; call++) {
    if (hostCalls.command[call] !== NONE) starts[hostCalls.command[call]] = hostCalls.start[call];
  }
  return starts;
}
