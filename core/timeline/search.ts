import { sharedColumn } from '../trace/columns.ts';
import { COMMAND_STATUSES, COMMAND_TYPES, type Trace } from '../trace/model.ts';
import { sortRows } from '../base/sorted-rows.ts';

export interface SearchResult {
  /** Earliest first; commands that never ran come last. */
  commands: Uint32Array;
  /** Rows of `Trace.hostCalls`, earliest first. */
  calls: Uint32Array;
}

/**
 * Finds commands and host calls whose name holds the text, in any case. A whole type or status
 * (`kernel`, `failed`) also finds those commands, and `#12` finds the command with that id.
 */
export function searchTrace(trace: Trace, query: string): SearchResult {
  const text = query.trim().toLowerCase();
  const { commands, hostCalls } = trace;
  const named = new Uint8Array(trace.names.length);
  if (text) trace.names.forEach((name, at) => (named[at] = +name.toLowerCase().includes(text)));
  const type = COMMAND_TYPES.findIndex((name) => name === text);
  const status = COMMAND_STATUSES.findIndex((name) => name === text);
  const id = /^#\d+$/.test(text) ? Number(text.slice(1)) : NaN;

  const timed = new Uint32Array(commands.count);
  const timeless: number[] = [];
  let found = 0;
  for (let row = 0; row < commands.count; row++) {
    const matches =
      named[commands.name[row]] === 1 ||
      commands.type[row] === type ||
      commands.status[row] === status ||
      commands.id[row] === id;
    if (!matches) continue;
    if (Number.isNaN(commands.start[row])) timeless.push(row);
    else timed[found++] = row;
  }
  const rows = sharedColumn(Uint32Array, found + timeless.length);
  rows.set(timed.subarray(0, found));
  rows.set(timeless, found);
  sortRows(rows.subarray(0, found), commands.start);

  let callCount = 0;
  for (let call = 0; call < hostCalls.count; call++) callCount += named[hostCalls.name[call]];
  const calls = sharedColumn(Uint32Array, callCount);
  for (let call = 0, at = 0; at < callCount; call++) {
    if (named[hostCalls.name[call]]) calls[at++] = call;
  }
  return { commands: rows, calls };
}
