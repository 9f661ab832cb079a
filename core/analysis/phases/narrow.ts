import { formatPercent } from '../../base/units.ts';
import { type Column, reordered, resized, sharedColumn } from '../../trace/columns.ts';
import { NONE, type RowLists, type Trace, type Warning } from '../../trace/model.ts';
import { SpanSet } from '../spans.ts';
import { findIterations, type Iterations, iterationsAmong } from './iterations.ts';
import { type ChosenRange, resolveRange } from './resolve-range.ts';

/** Stamps of neighbours cross a little, which is not worth a warning. */
const MOST_SHARED = 0.02;

function columnsAt<Table extends Record<keyof Table, Column>>(
  table: Table,
  rows: Uint32Array,
): Table {
  const entries = Object.entries<Column>(table).map(([key, column]) => [
    key,
    reordered(column, rows),
  ]);
  return Object.fromEntries(entries) as Table;
}

function placesOf(rows: Uint32Array, count: number): Int32Array {
  const places = new Int32Array(count).fill(NONE);
  for (let place = 0; place < rows.length; place++) places[rows[place]] = place;
  return places;
}

function listsAt({ starts, values }: RowLists, rows: Uint32Array, newRow: Int32Array): RowLists {
  const kept = new Uint32Array(values.length);
  const keptStarts = sharedColumn(Uint32Array, rows.length + 1);
  let size = 0;
  for (let place = 0; place < rows.length; place++) {
    for (let at = starts[rows[place]]; at < starts[rows[place] + 1]; at++)
      if (newRow[values[at]] !== NONE) kept[size++] = newRow[values[at]];
    keptStarts[place + 1] = size;
  }
  return { starts: keptStarts, values: resized(kept, size) };
}

function renumber(column: Int32Array, places: Int32Array): void {
  for (let at = 0; at < column.length; at++)
    if (column[at] !== NONE) column[at] = places[column[at]];
}

function indicesWhere(count: number, holds: (index: number) => boolean): Uint32Array {
  return new Uint32Array(count).map((_, index) => index).filter(holds);
}

/** A trace of the range alone. Its commands keep their ids and stamps, and `meta.part` says what it is. */
export function narrowTrace(
  trace: Trace,
  { text, rows, spans, sharedWithOthers }: ChosenRange,
): Trace {
  const during = SpanSet.of(spans);
  const touches = (start: number, end: number): boolean =>
    during.within(start, Number.isNaN(end) ? Number.MAX_SAFE_INTEGER : Math.max(end, start + 1)) >
    0;

  const { count, waitsFor, ...ofCommands } = trace.commands;
  const newRow = placesOf(rows, count);
  const commands = {
    count: rows.length,
    ...columnsAt(ofCommands, rows),
    waitsFor: listsAt(waitsFor, rows, newRow),
  };

  const { count: callCount, waitsFor: awaited, ...ofCalls } = trace.hostCalls;
  const calls = indicesWhere(
    callCount,
    (call) =>
      (ofCalls.command[call] !== NONE && newRow[ofCalls.command[call]] !== NONE) ||
      touches(ofCalls.start[call], ofCalls.end[call]),
  );
  const hostCalls = {
    count: calls.length,
    ...columnsAt(ofCalls, calls),
    waitsFor: listsAt(awaited, calls, newRow),
  };
  renumber(hostCalls.command, newRow);

  const { count: rangeCount, ...ofRanges } = trace.ranges;
  const named = indicesWhere(rangeCount, (at) => touches(ofRanges.start[at], ofRanges.end[at]));
  const ranges = { count: named.length, ...columnsAt(ofRanges, named) };
  renumber(ranges.parent, placesOf(named, rangeCount));

  const shared: Warning = {
    code: 'range-shares-time',
    message: `Commands that are not part of ${text} ran during ${formatPercent(sharedWithOthers)} of it, and their time shows as idle.`,
  };
  const { cutShortAtNs = 0 } = trace.meta;
  return {
    ...trace,
    commands,
    hostCalls,
    ranges,
    builds: trace.builds.filter(({ start }) => touches(start, start)),
    workGroups: trace.workGroups.filter(({ command }) => commands.id.includes(command)),
    warnings: sharedWithOthers > MOST_SHARED ? [...trace.warnings, shared] : trace.warnings,
    meta: {
      ...trace.meta,
      repeatsNs: undefined,
      cutShortAtNs:
        cutShortAtNs > 0 && touches(cutShortAtNs - 1, cutShortAtNs) ? cutShortAtNs : undefined,
      part: { range: text, spans },
    },
  };
}

export interface Narrowed {
  trace: Trace;
  /** Its rows are those of the whole trace. */
  range: ChosenRange;
  /** For `analyse`, so that they keep their numbers. */
  iterations: Iterations | null;
}

export function narrowTo(whole: Trace, text: string, all = findIterations(whole)): Narrowed {
  const range = resolveRange(whole, text, all);
  return { trace: narrowTrace(whole, range), range, iterations: iterationsAmong(all, range.rows) };
}
