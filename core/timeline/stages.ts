import type { CommandRow, CommandTable, Trace } from '../trace/model.ts';
import { buildLayer, type Layer, type TimeRange } from './detail.ts';
import { commandTracks, packSpans, type Spans } from '../trace/lanes.ts';

export interface Stage extends TimeRange {
  name: 'queued' | 'submitted' | 'running' | 'children';
}

/** The stages for which the driver gave both ends. Without SUBMIT, all the wait counts as queued. */
export function stagesOf(commands: CommandTable, row: CommandRow): Stage[] {
  const { queued, submit, start, end, complete } = commands;
  const stages: Stage[] = [
    {
      name: 'queued',
      start: queued[row],
      end: Number.isNaN(submit[row]) ? start[row] : submit[row],
    },
    { name: 'submitted', start: submit[row], end: start[row] },
    { name: 'running', start: start[row], end: end[row] },
    { name: 'children', start: end[row], end: complete[row] },
  ];
  return stages.filter((stage) => stage.start <= stage.end);
}

/** Lanes that give each command room for its waiting too, from its first stamp to its end. */
export function stagedLayer(trace: Trace): { layer: Layer; spans: Spans } {
  const { queued, submit, start, end } = trace.commands;
  const first = start.map((time, row) => {
    if (queued[row] <= time) return queued[row];
    return submit[row] <= time ? submit[row] : time;
  });
  const spans = { start: first, end };
  return { layer: buildLayer(packSpans(spans, commandTracks(trace)), spans), spans };
}
