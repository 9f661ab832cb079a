import { sharedColumn } from '../trace/columns.ts';
import { listAt, type Trace } from '../trace/model.ts';
import { buildLayer, type Layer } from './detail.ts';
import { callTracks, commandTracks, type Lanes, type Spans } from '../trace/lanes.ts';
import { sortRows } from '../base/sorted-rows.ts';
import { trackOf, type Tracks } from '../trace/tracks.ts';

/** Some commands and calls in the lanes that they already have, to be drawn like any layer. */
export interface Highlight {
  commands: Layer;
  calls: Layer;
}

/** `spans` are the times by which the commands' lanes were packed. */
export function highlightOf(
  trace: Trace,
  lanes: { commands: Lanes; calls: Lanes },
  rows: ArrayLike<number>,
  calls: ArrayLike<number>,
  spans: Spans = trace.commands,
): Highlight {
  return {
    commands: subsetLayer(lanes.commands, spans, commandTracks(trace), rows),
    calls: subsetLayer(lanes.calls, trace.hostCalls, callTracks(trace), calls),
  };
}

export function subsetLayer(
  lanes: Lanes,
  spans: Spans,
  tracks: Tracks,
  chosen: ArrayLike<number>,
): Layer {
  const laneOf = (row: number): number => lanes.trackStarts[trackOf(tracks, row)] + lanes.lane[row];
  const starts = sharedColumn(Uint32Array, lanes.laneStarts.length);
  for (let at = 0; at < chosen.length; at++) {
    if (!Number.isNaN(spans.start[chosen[at]])) starts[laneOf(chosen[at]) + 1]++;
  }
  for (let lane = 1; lane < starts.length; lane++) starts[lane] += starts[lane - 1];

  const values = sharedColumn(Uint32Array, starts[starts.length - 1]);
  const next = starts.slice();
  for (let at = 0; at < chosen.length; at++) {
    if (!Number.isNaN(spans.start[chosen[at]])) values[next[laneOf(chosen[at])]++] = chosen[at];
  }
  for (let lane = 0; lane + 1 < starts.length; lane++) {
    if (starts[lane + 1] - starts[lane] < 2) continue;
    // By end first, which leaves an instant ahead of a span with the same start.
    sortRows(listAt({ starts, values }, lane), spans.end);
    sortRows(listAt({ starts, values }, lane), spans.start);
  }
  const { lane, trackStarts } = lanes;
  return buildLayer({ lane, trackStarts, laneStarts: starts, rows: values }, spans);
}
