import { timesAsText } from '#core/analysis/phases/range-text.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { placeOf, placeOfCall } from '#core/timeline/neighbours.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';

export type Selection =
  | { kind: 'command'; row: CommandRow }
  | { kind: 'call'; call: number }
  | { kind: 'commands'; rows: CommandRow[]; title: string }
  /** An iteration or a named range has a `name`, which is its RANGE. */
  | { kind: 'range'; range: TimeRange; name?: string };

/** The RANGE that stands for a selected range. */
export function rangeText({ range, name }: Selection & { kind: 'range' }): string {
  return name ?? timesAsText(range.start, range.end);
}

export function rangeOfSelection(
  trace: Trace,
  index: TimelineIndex,
  selection: Selection,
): TimeRange {
  switch (selection.kind) {
    case 'command':
      return placeOf(trace, index, selection.row);
    case 'call':
      return placeOfCall(trace, index, selection.call);
    case 'range':
      return selection.range;
    case 'commands':
      return selection.rows
        .map((row) => placeOf(trace, index, row))
        .reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }));
  }
}

/** A growing trace may renumber its rows, as commands arrive that were enqueued earlier. */
export function carriedOver(selection: Selection, before: Trace, after: Trace): Selection | null {
  if (selection.kind === 'range') return selection;
  if (selection.kind === 'commands') return null;
  if (selection.kind === 'command') {
    const id = before.commands.id[selection.row];
    if (after.commands.id[selection.row] === id) return selection;
    const row = after.commands.id.indexOf(id);
    return row < 0 ? null : { kind: 'command', row };
  }
  const start = before.hostCalls.start[selection.call] + Number(before.origin - after.origin);
  if (after.hostCalls.start[selection.call] === start) return selection;
  const call = after.hostCalls.start.indexOf(start);
  return call < 0 ? null : { kind: 'call', call };
}
