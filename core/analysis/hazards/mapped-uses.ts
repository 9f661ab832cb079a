import { type CommandRow, NONE, StatusCode, type Trace, TypeCode } from '../../trace/model.ts';
import { doneAt } from '../commands.ts';
import type { AccessTable } from './accesses.ts';

export interface Mapping {
  row: CommandRow;
  /** Its entry in the AccessTable. */
  access: number;
  forWriting: boolean;
  /** The row of its unmap, or NONE. */
  unmap: CommandRow;
}

/** As for conflicts, an allowance that grows with the trace keeps the time linear. */
const STEPS_AT_FIRST = 4_000_000;
const STEPS_PER_ROW = 32;

/** By the row of the map. An unmap closes the oldest map of just its range. */
function pairMappings(
  { commands, traits, buffers }: Trace,
  table: AccessTable,
): Map<CommandRow, Mapping[]> {
  const mappings = new Map<CommandRow, Mapping[]>();
  const openByRange = new Map<number, Mapping[]>();
  const hostMemory = new Set(buffers.filter(({ host }) => host).map(({ id }) => id));
  const sharedMemory = new Set(
    buffers.filter(({ name }) => /^SVM /.test(name)).map(({ id }) => id),
  );
  for (let row = 0; row < commands.count; row++) {
    const type = commands.type[row];
    if (type !== TypeCode.map && type !== TypeCode.unmap) continue;
    if (commands.status[row] === StatusCode.failed) continue;
    // A range that is both read and written has two entries.
    const ranges = new Map<number, Mapping>();
    const entry = commands.traits[row];
    const { mapAccess } = traits[entry];
    for (let access = table.starts[entry]; access < table.starts[entry + 1]; access++) {
      const { buffer } = table.source[access];
      // A mapped pointer may serve a transfer as host memory, and fine-grained SVM is free to use.
      if (hostMemory.has(buffer) || (!mapAccess && sharedMemory.has(buffer))) continue;
      const forWriting = mapAccess ? mapAccess === 'write' : table.writes[access] === 1;
      const range = table.from[access] * table.pieceCount + table.to[access];
      ranges.set(range, { row, access, forWriting, unmap: NONE });
    }
    if (type === TypeCode.map) mappings.set(row, [...ranges.values()]);
    for (const [range, mapping] of ranges) {
      const open = openByRange.get(range) ?? [];
      openByRange.set(range, open);
      if (type === TypeCode.map) open.push(mapping);
      const closed = type === TypeCode.unmap ? open.shift() : undefined;
      if (!closed) continue;
      closed.unmap = row;
      closed.forWriting ||= mapping.forWriting;
      // Most maps are closed at once, and need not be kept.
      if (closed.row === row - 1) mappings.delete(closed.row);
    }
  }
  return mappings;
}

/**
 * Visits each write to a range between its map and its unmap, and each read of one that is mapped for
 * writing. Returns the number of rows that were covered.
 */
export function forEachMappedUse(
  trace: Trace,
  table: AccessTable,
  visit: (mapping: Mapping, row: CommandRow, access: number) => void,
): number {
  const { commands } = trace;
  const { starts, source, writes, from, to } = table;
  const mappings = pairMappings(trace, table);
  const openByBuffer = new Map<number, Set<Mapping>>();
  let steps = STEPS_AT_FIRST;
  for (let row = 0; row < commands.count && mappings.size > 0; row++) {
    if ((steps += STEPS_PER_ROW) <= 0) return row;
    const type = commands.type[row];
    for (const mapping of (type === TypeCode.map && mappings.get(row)) || []) {
      const { buffer } = source[mapping.access];
      openByBuffer.set(buffer, (openByBuffer.get(buffer) ?? new Set()).add(mapping));
    }
    if (type >= TypeCode.map || commands.status[row] === StatusCode.failed) continue;
    const entry = commands.traits[row];
    for (let access = starts[entry]; access < starts[entry + 1]; access++) {
      const open = openByBuffer.get(source[access].buffer);
      if (!open) continue;
      for (const mapping of open) {
        const { unmap } = mapping;
        steps--;
        if (unmap !== NONE && unmap < row) open.delete(mapping);
        else if (
          (writes[access] || mapping.forWriting) &&
          from[access] < to[mapping.access] &&
          from[mapping.access] < to[access] &&
          // A user event can hold a command back until after the unmap, or the map until after it.
          !(unmap !== NONE && commands.end[unmap] < commands.start[row]) &&
          !(doneAt(commands, row) < commands.start[mapping.row])
        )
          visit(mapping, row, access);
      }
    }
  }
  return commands.count;
}
