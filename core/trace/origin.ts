import type { Trace } from './model.ts';

/** Moves the origin to the earliest time, in place, so that no time is negative or needlessly large. */
export function moveOriginToStart(trace: Trace): void {
  const { commands, hostCalls } = trace;
  const columns = [
    commands.queued,
    commands.submit,
    commands.start,
    commands.end,
    commands.complete,
    hostCalls.start,
    hostCalls.end,
  ];
  let earliest = Infinity;
  for (const column of columns)
    for (let row = 0; row < column.length; row++)
      if (column[row] < earliest) earliest = column[row];
  if (!Number.isFinite(earliest)) return;
  for (const column of columns)
    for (let row = 0; row < column.length; row++) column[row] -= earliest;
  trace.origin += BigInt(earliest);
}
