import { resized, sharedColumn } from '../trace/columns.ts';
import { listAt, type CommandTable, type RowLists } from '../trace/model.ts';
import type { TimeRange } from './detail.ts';
import { isSorted, sortRows } from '../base/sorted-rows.ts';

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
  /** For each long track, readings taken ahead: far apart, each would cost a hundred cache misses. */
  samples: (Samples | null)[];
}

interface Samples {
  start: number;
  stepNs: number;
  /** Queued and submitted, in turn. */
  counts: Uint32Array;
}

const ROWS_PER_SAMPLE = 128;
const FEWEST_SAMPLES = 512;

export interface Waiting {
  queued: number;
  submitted: number;
}

/** `timed` holds each track's rows by start. */
export function buildBacklog(commands: CommandTable, timed: RowLists, extent: TimeRange): Backlog {
  const { queued, submit } = commands;
  const byStart = having(timed, queued);
  const submittedByStart = having(byStart, submit);
  const byQueued = resorted(byStart, queued);
  const bySubmit = resorted(submittedByStart === byStart ? byQueued : submittedByStart, submit);
  const peak = new Uint32Array(byStart.starts.length - 1).map((_, track) =>
    peakOf(commands, listAt(byQueued, track), listAt(byStart, track)),
  );
  const exact = { byQueued, bySubmit, byStart, submittedByStart, peak, samples: [] };
  return {
    ...exact,
    samples: Array.from(peak, (_, track) => sample(exact, commands, track, extent)),
  };
}

function peakOf(
  { queued, start }: CommandTable,
  entering: Uint32Array,
  leaving: Uint32Array,
): number {
  let peak = 0;
  for (let at = 0; at < entering.length; at++) {
    // The peak grows only if the command that many places earlier has not yet left.
    if (start[leaving[at - peak]] > queued[entering[at]]) peak++;
  }
  return peak;
}

function sample(
  backlog: Backlog,
  commands: CommandTable,
  track: number,
  { start, end }: TimeRange,
): Samples | null {
  const length = Math.floor(listAt(backlog.byStart, track).length / ROWS_PER_SAMPLE);
  if (length < FEWEST_SAMPLES) return null;
  const stepNs = (end - start) / length;
  const counts = sharedColumn(Uint32Array, 2 * length);
  const waitingAt = backlogReader(backlog, commands, track);
  for (let at = 0; at < length; at++) {
    const { queued, submitted } = waitingAt(start + (at + 0.5) * stepNs);
    counts[2 * at] = queued;
    counts[2 * at + 1] = submitted;
  }
  return { start, stepNs, counts };
}

function having(lists: RowLists, stamp: Float64Array): RowLists {
  if (!stamp.includes(NaN)) return lists;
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
    if (isSorted(rows, stamp)) continue;
    if (result === lists) result = { ...lists, values: resized(lists.values, lists.values.length) };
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

/**
 * A function that tells a track's waiting commands at a time, or at one within `toleranceNs` of it.
 * Times must not fall between calls.
 */
export function backlogReader(
  backlog: Backlog,
  commands: CommandTable,
  track: number,
  toleranceNs = 0,
): (time: number) => Waiting {
  const samples = backlog.samples.at(track);
  if (samples && samples.stepNs <= 2 * toleranceNs) {
    const { start, stepNs, counts } = samples;
    return (time) => {
      const at = 2 * Math.floor((time - start) / stepNs);
      const isInside = at >= 0 && at < counts.length;
      return { queued: isInside ? counts[at] : 0, submitted: isInside ? counts[at + 1] : 0 };
    };
  }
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
