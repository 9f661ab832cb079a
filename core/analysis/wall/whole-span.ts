import type { TimeSpan, Trace } from '../../trace/model.ts';

function earliest(column: Float64Array): number {
  let least = Infinity;
  for (let row = 0; row < column.length; row++) if (column[row] < least) least = column[row];
  return least;
}

function latest(column: Float64Array): number {
  let most = -Infinity;
  for (let row = 0; row < column.length; row++) if (column[row] > most) most = column[row];
  return most;
}

/** Whether it tells when a program began or ended, so that the run is longer than its commands. */
export function isOfProgram({ meta, processes }: Trace): boolean {
  return meta.programEndNs !== undefined || processes.some(({ start }) => start !== undefined);
}

/**
 * From the start of the first process to the end of the last. Where the trace does not tell those,
 * from its first time to its last. `ofCommands` saves a pass where the caller knows it.
 */
export function wholeSpan(trace: Trace, ofCommands?: TimeSpan): TimeSpan | null {
  const { commands, hostCalls, ranges, processes, meta } = trace;
  let [start, end] = ofCommands ?? [
    Math.min(earliest(commands.queued), earliest(commands.start)),
    Math.max(latest(commands.end), latest(commands.complete)),
  ];
  for (const table of [hostCalls, ranges]) {
    if (table.count === 0) continue;
    start = Math.min(start, table.start[0]);
    end = Math.max(end, table.start[table.count - 1], latest(table.end));
  }
  for (const process of processes) {
    start = Math.min(start, process.start ?? Infinity);
    end = Math.max(end, process.end ?? -Infinity);
  }
  if (meta.programEndNs !== undefined) start = 0;
  end = Math.max(end, meta.cutShortAtNs ?? -Infinity, meta.programEndNs ?? -Infinity);
  return end >= start ? [start, end] : null;
}
