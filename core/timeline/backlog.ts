import { sharedColumn } from '../trace/columns.ts';
import { listAt, type CommandTable, type RowLists, type Trace } from '../trace/model.ts';
import { commandTracks } from './lanes.ts';
import { sortRows } from './sorted-rows.ts';
import { rowsByTrack } from './tracks.ts';

/** How many of a queue's commands wait at any moment: those that entered a stage, less those that left. */
export interface Backlog {
  /** For each track, the rows that waited, in the order of each stamp. Equal orders are shared. */
  byQueued: RowLists;
  bySubmit: RowLists;
  byStart: RowLists;
  /** Those of `byStart` that have a submit stamp. */
  submittedByStart: RowLists;
  /** For each track, the most that ever waited at once. */
  peak: Uint32Array;
}

export interface Waiting {
  queued: number;
  submitted: number;
}

export function buildBacklog(trace: Trace): Backlog {
  const { queued, submit, start } = trace.commands;
  const byStart = having(rowsByTrack(commandTracks(trace), start), queued);
  const submittedByStart = having(byStart, submit);
  const byQueued = resorted(byStart, queued);
  const peak = sharedColumn(Uint32Array, byStart.starts.length - 1);
  for (let track = 0; track < peak.length; track++) {
    const entering = listAt(byQueued, track);
    const leaving = listAt(byStart, track);
    for (let entered = 1, left = 0; entered <= entering.length; entered++) {
      while (left < entered && start[leaving[left]] <= queued[entering[entered - 1]]) left++;
      if (entered - left > peak[track]) peak[track] = entered - left;
    }
  }
  return {
    byQueued,
    bySubmit: resorted(submittedByStart === byStart ? byQueued : submittedByStart, submit),
    byStart,
    submittedByStart,
    peak,
  };
}

function having(lists: RowLists, stamp: Float64Array): RowLists {
  let size = 0;
  for (let at = 0; at < lists.values.length; at++) {
    if (!Number.isNaN(stamp[lists.values[at]])) size++;
  }
  if (size === lists.values.length) return lists;

  const starts = sharedColumn(Uint32Array, lists.starts.length);
  const values = sharedColumn(Uint32Array, size);
  for (let track = 0, kept = 0; track + 1 < starts.length; track++) {
    for (let at = lists.starts[track]; at < lists.starts[track + 1]; at++) {
      if (!Number.isNaN(stamp[lists.values[at]])) values[kept++] = lists.values[at];
    }
    starts[track + 1] = kept;
  }
  return { starts, values };
}

function resorted(lists: RowLists, stamp: Float64Array): RowLists {
  let result = lists;
  for (let track = 0; track + 1 < lists.starts.length; track++) {
    const rows = listAt(lists, track);
    let at = 1;
    while (at < rows.length && stamp[rows[at - 1]] <= stamp[rows[at]]) at++;
    if (at >= rows.length) continue;
    if (result === lists) {
      result = { starts: lists.starts, values: sharedColumn(Uint32Array, lists.values.length) };
      result.values.set(lists.values);
    }
    sortRows(listAt(result, track), stamp);
  }
  return result;
}

/** Counts the stamps up to each of a rising series of times, by galloping from the last answer. */
function counter(rows: Uint32Array, stamp: Float64Array): (time: number) => number {
  let count = 0;
  return (time) => {
    let step = 1;
    for (; count + step <= rows.length && stamp[rows[count + step - 1]] <= time; step *= 2) {
      count += step;
    }
    for (step >>= 1; step > 0; step >>= 1) {
      if (count + step <= rows.length && stamp[rows[count + step - 1]] <= time) count += step;
    }
    return count;
  };
}

/** A function that tells a track's waiting commands at a time. Times must not fall between calls. */
export function backlogReader(
  backlog: Backlog,
  commands: CommandTable,
  track: number,
): (time: number) => Waiting {
  const queued = counter(listAt(backlog.byQueued, track), commands.queued);
  const started = counter(listAt(backlog.byStart, track), commands.start);
  const submitted = counter(listAt(backlog.bySubmit, track), commands.submit);
  const submittedAndStarted =
    backlog.submittedByStart === backlog.byStart
      ? started
      : counter(listAt(backlog.submittedByStart, track), commands.start);
  return (time) => {
    const withDevice = submitted(time) - submittedAndStarted(time);
    return { queued: queued(time) - started(time) - withDevice, submitted: withDevice };
  };
}
