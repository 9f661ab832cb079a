import { inputError } from '../../base/errors.ts';
import { sortRows } from '../../base/sorted-rows.ts';
import { suggest } from '../../base/suggest.ts';
import { countOf, formatDuration } from '../../base/units.ts';
import { NONE, type TimeSpan, type Trace } from '../../trace/model.ts';
import { appearedAt, doneAt } from '../commands.ts';
import { SpanSet } from '../spans.ts';
import { wholeSpan } from '../wall/whole-span.ts';
import { findIterations, type Iterations } from './iterations.ts';
import { rangeOfCommands } from './range-members.ts';
import { parseTimes, RANGE_FORMS } from './range-text.ts';

/** What a RANGE stands for in one trace. */
export interface ChosenRange {
  text: string;
  /** Its commands, in the order of enqueueing. */
  rows: Uint32Array;
  /** When it lasted, on the host or on a device. Never empty, in order, and apart. */
  spans: TimeSpan[];
  /** The share of that time in which other commands ran. */
  sharedWithOthers: number;
}

function rowsWhere({ commands }: Trace, holds: (row: number) => boolean): Uint32Array {
  const rows = new Uint32Array(commands.count);
  let size = 0;
  for (let row = 0; row < commands.count; row++) if (holds(row)) rows[size++] = row;
  return rows.slice(0, size);
}

function runningOf({ commands }: Trace, timed: Uint32Array): SpanSet {
  sortRows(timed, commands.start);
  const running = new SpanSet();
  for (const row of timed) running.add(commands.start[row], doneAt(commands, row));
  return running;
}

/** A command belongs to the range from when it was enqueued, or from when the others ahead of it had ended. */
function withDeviceTime(
  trace: Trace,
  text: string,
  onHost: TimeSpan[],
  isMember: (row: number) => boolean,
): ChosenRange {
  const { commands } = trace;
  const hasTimes = (row: number): boolean =>
    !Number.isNaN(commands.start[row]) && commands.queue[row] !== NONE;
  const others = runningOf(
    trace,
    rowsWhere(trace, (row) => hasTimes(row) && !isMember(row)),
  );
  const rows = rowsWhere(trace, isMember);
  const timed = rows.filter(hasTimes);
  const from = new Float64Array(commands.count);
  for (const row of timed)
    from[row] = Math.max(appearedAt(commands, row), others.lastCoveredBy(commands.start[row]));
  sortRows(timed, from);
  const [device, host] = [new SpanSet(), new SpanSet()];
  for (const row of timed) device.add(from[row], doneAt(commands, row));
  for (const [start, end] of onHost) host.add(start, end);
  const spans = host.union(device).list();
  const [totalNs, sharedNs] = spans.reduce(
    ([total, shared], [start, end]) => [total + end - start, shared + others.within(start, end)],
    [0, 0],
  );
  return { text, rows, spans, sharedWithOthers: sharedNs / totalNs || 0 };
}

function ofTimes(trace: Trace, text: string, [from, to]: TimeSpan): ChosenRange {
  const { commands } = trace;
  if (Number.isNaN(from + to))
    throw inputError(
      `Cannot read the times in "${text}".`,
      'Give each a unit, as in 1.5s..2s: ns, us, ms or s.',
    );
  if (to <= from) throw inputError(`The range ${text} does not end after it starts.`);
  const [first, last] = wholeSpan(trace) ?? [0, 0];
  if (from >= last || to <= first) {
    throw inputError(
      `The range ${text} lies outside the trace.`,
      `The trace reaches from ${formatDuration(first)} to ${formatDuration(last)}.`,
    );
  }
  const rows = rowsWhere(trace, (row) => {
    const start = Number.isNaN(commands.start[row]) ? commands.queued[row] : commands.start[row];
    return start < to && (start >= from || doneAt(commands, row) > from);
  });
  return { text, rows, spans: [[Math.max(from, first), Math.min(to, last)]], sharedWithOthers: 0 };
}

function ofIterations(
  trace: Trace,
  text: string,
  all: Iterations | null,
  number?: number,
): ChosenRange {
  if (!all) {
    throw inputError(
      'No iterations were found: no sequence of commands repeats for most of this trace.',
      'Give a named range, or times as in 1.5s..2s.',
    );
  }
  const from = number === undefined ? all.warmUpCount : number - all.first;
  const to = number === undefined ? all.count : from + 1;
  if (from < 0 || to > all.count)
    throw inputError(
      `There is no iteration ${number}.`,
      `Choose from ${all.first} to ${all.first + all.count - 1}.`,
    );
  const { queue, start } = trace.commands;
  const span: TimeSpan = [all.start[from], all.end[to - 1]];
  return withDeviceTime(trace, text, [span], (row) =>
    queue[row] === NONE || all.queues[queue[row]]
      ? row >= all.firstRows[from] && row < all.firstRows[to]
      : start[row] >= span[0] && start[row] < span[1],
  );
}

/** The rows of the ranges with this name. With a `number`, the one of each process that has it. */
function instancesOf({ ranges, names, threads }: Trace, name: string, number?: number): number[] {
  const index = names.indexOf(name);
  const counts = new Map<number | undefined, number>();
  const instances: number[] = [];
  for (let range = 0; range < ranges.count; range++) {
    if (ranges.name[range] !== index) continue;
    const { process } = threads[ranges.thread[range]];
    counts.set(process, (counts.get(process) ?? 0) + 1);
    if (number === undefined || number === counts.get(process)) instances.push(range);
  }
  if (counts.size > 0 && instances.length === 0) {
    const most = Math.max(...counts.values());
    throw inputError(
      `There is no ${name}:${number}.`,
      `"${name}" comes ${countOf(most, 'time')}, counted from 1.`,
    );
  }
  return instances;
}

function ofInstances(trace: Trace, text: string, instances: number[]): ChosenRange {
  const { start, end } = trace.ranges;
  const wanted = new Set(instances);
  const rangeOf = rangeOfCommands(trace, (range) => wanted.has(range));
  const [, last] = wholeSpan(trace) ?? [0, 0];
  const onHost = instances.map((range): TimeSpan => [
    start[range],
    Number.isNaN(end[range]) ? last : end[range],
  ]);
  return withDeviceTime(trace, text, onHost, (row) => rangeOf[row] !== NONE);
}

/**
 * A name without a number stands for every range of that name. The program's own names come first.
 * Throws an input error that says what there is to choose from.
 */
export function resolveRange(
  trace: Trace,
  text: string,
  iterations?: Iterations | null,
): ChosenRange {
  const [, name = text, digits] = /^(.*):(\d+)$/s.exec(text) ?? [];
  const number = digits ? Number(digits) : undefined;
  let instances = instancesOf(trace, text);
  if (instances.length === 0) instances = instancesOf(trace, name, number);
  if (instances.length > 0) return ofInstances(trace, text, instances);

  if (text === 'steady' || (name === 'iteration' && number !== undefined))
    return ofIterations(
      trace,
      text,
      iterations === undefined ? findIterations(trace) : iterations,
      number,
    );
  const times = parseTimes(text);
  if (times) return ofTimes(trace, text, times);
  const known = Array.from(new Set(trace.ranges.name), (index) => trace.names[index]);
  throw inputError(
    `The trace has no range named "${name}".`,
    [suggest(name, known), `A range is ${RANGE_FORMS}.`].filter(Boolean).join(' '),
  );
}

/** The RANGE that stands for one row of `Trace.ranges`. */
export function textOfRange({ ranges, names, threads }: Trace, range: number): string {
  const { process } = threads[ranges.thread[range]];
  let number = 0;
  for (let other = 0; other <= range; other++)
    if (
      ranges.name[other] === ranges.name[range] &&
      threads[ranges.thread[other]].process === process
    )
      number++;
  return `${names[ranges.name[range]]}:${number}`;
}
