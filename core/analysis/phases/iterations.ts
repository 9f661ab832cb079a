import { quantileInPlace } from '../../base/quantiles.ts';
import { sharedColumn } from '../../trace/columns.ts';
import { COMMAND_TYPES, isSynchronisation, NONE, type Trace, TypeCode } from '../../trace/model.ts';
import { appearedAt, doneAt } from '../commands.ts';
import { type HostActivity, readHostActivity } from '../host-waits.ts';
import { findProcesses, type Process } from '../processes.ts';
import { findLoop, type Sequence } from './repetition.ts';

/** The turns of a program's main loop, or the repeats of a run. */
export interface Iterations {
  count: number;
  /** The number of the first. It is 1, unless the trace was narrowed to later ones. */
  first: number;
  /** Iteration i has the commands on `queues` from row `firstRows[i]` up to `firstRows[i + 1]`. */
  firstRows: Uint32Array;
  /** For each of `Trace.queues`, 1 if the loop runs on it. */
  queues: Uint8Array;
  /**
   * Each ends when its commands have, and the host's wait for them. The next begins then, so that
   * their lengths give the program's pace even where the host enqueues far ahead.
   */
  start: Float64Array;
  end: Float64Array;
  /** How many at the start were much slower than the rest. */
  warmUpCount: number;
  /** Of those after the warm-up. */
  medianNs: number;
}

const TIMES_THE_USUAL = 1.5;
const FIRST_KERNEL = COMMAND_TYPES.length;

/** Turns tend to end with a download, and to begin with an upload. */
function fitOfCut(previous: number, next: number): number {
  if (previous === next) return -1;
  const isDownload = (symbol: number): boolean => symbol === TypeCode.read;
  return (
    2 * Number(isDownload(previous)) +
    Number(next === TypeCode.write) -
    2 * Number(isDownload(next))
  );
}

/** A kernel is known by its name, and a transfer only by its type: its buffer may be new each time. */
function sequenceOf(
  { commands, names }: Trace,
  given: Uint32Array,
): Sequence & { rows: Uint32Array } {
  const { type, name } = commands;
  const symbolOfName = new Uint32Array(names.length);
  const symbols = new Uint32Array(given.length);
  let rows = given;
  let [size, symbolCount] = [0, FIRST_KERNEL as number];
  for (let place = 0; place < given.length; place++) {
    const row = given[place];
    if (isSynchronisation(type[row])) {
      if (rows === given) rows = given.slice();
      continue;
    }
    if (rows !== given) rows[size] = row;
    symbols[size++] =
      type[row] === TypeCode.kernel ? (symbolOfName[name[row]] ||= symbolCount++) : type[row];
  }
  const firstWorker = symbolCount > FIRST_KERNEL ? FIRST_KERNEL : 0;
  return { rows, symbols: symbols.subarray(0, size), symbolCount, firstWorker, fitOfCut };
}

function loopAmong(trace: Trace, given: Uint32Array): Uint32Array | null {
  const { rows, ...sequence } = sequenceOf(trace, given);
  const bounds = findLoop(sequence);
  if (!bounds) return null;
  const firstRows = sharedColumn(Uint32Array, bounds.length);
  for (let at = 0; at + 1 < bounds.length; at++) firstRows[at] = rows[bounds[at]];
  firstRows[bounds.length - 1] = rows[bounds[bounds.length - 1] - 1] + 1;
  return firstRows;
}

/** The commands of the thread that enqueues most; null where no other enqueues any. */
function ofBusiestThread(
  { hostCalls, threads }: Trace,
  { callOf }: HostActivity,
  rows: Uint32Array,
) {
  if (threads.length < 2 || callOf.length === 0) return null;
  const counts = new Uint32Array(threads.length);
  for (const row of rows) if (callOf[row] !== NONE) counts[hostCalls.thread[callOf[row]]]++;
  const most = counts.reduce((a, b) => Math.max(a, b));
  const busiest = counts.indexOf(most);
  return most < rows.length
    ? rows.filter((row) => hostCalls.thread[callOf[row]] === busiest)
    : null;
}

function timesOf(trace: Trace, host: HostActivity, firstRows: Uint32Array, queues: Uint8Array) {
  const { commands } = trace;
  const { waits } = host;
  const count = firstRows.length - 1;
  const [start, end] = [0, 1].map(() => sharedColumn(Float64Array, count));
  const enqueuedAt = (row: number): number =>
    host.enqueuedAt.length > 0 ? host.enqueuedAt[row] : appearedAt(commands, row);
  const seenAt = new Float64Array(waits.count > 0 ? commands.count : 0);
  for (let wait = waits.count - 1; wait >= 0; wait--)
    seenAt[waits.last[wait]] = waits.returnedAt[wait];
  const isRepeated = host.repeatStarts.length > 0;
  let until = enqueuedAt(firstRows[0]) || 0;
  for (let turn = 0; turn < count; turn++) {
    const next = firstRows[turn + 1];
    const nextAt = turn + 1 < count ? enqueuedAt(next) : Infinity;
    if (isRepeated) until = Math.max(until, appearedAt(commands, firstRows[turn]) || 0);
    start[turn] = until;
    for (let row = firstRows[turn]; row < next; row++) {
      if (commands.queue[row] === NONE || queues[commands.queue[row]] === 0) continue;
      if (doneAt(commands, row) > until) until = doneAt(commands, row);
      if (waits.count > 0 && !isRepeated && seenAt[row] > until && seenAt[row] <= nextAt)
        until = seenAt[row];
    }
    end[turn] = until;
  }
  return { start, end };
}

export function durationsOf(
  { start, end }: Pick<Iterations, 'start' | 'end'>,
  from: number,
): Float64Array {
  const durations = new Float64Array(start.length - from);
  for (let at = from; at < start.length; at++) durations[at - from] = end[at] - start[at];
  return durations;
}

function warmUpOf(times: Pick<Iterations, 'start' | 'end'>): number {
  const { start, end } = times;
  const later = durationsOf(times, start.length >>> 1);
  const [low, usual, high] = [0.25, 0.5, 0.75].map((share) => quantileInPlace(later, share));
  const slowNs = Math.max(usual * TIMES_THE_USUAL, high + 3 * (high - low));
  let count = 0;
  while (count < start.length >>> 1 && end[count] - start[count] > slowNs) count++;
  return count;
}

/** Of several processes, the one with most commands sets the iterations. */
export function iterationsOf(
  trace: Trace,
  processes: Process[],
  host: HostActivity,
): Iterations | null {
  const { commands } = trace;
  let { rows } = processes.reduce((a, b) => (b.rows.length > a.rows.length ? b : a));
  let firstRows =
    host.repeatStarts.length > 0
      ? Uint32Array.from([0, ...host.repeatStarts, commands.count])
      : loopAmong(trace, rows);
  if (!firstRows) {
    // Threads that each run a loop interleave their commands at random.
    const own = ofBusiestThread(trace, host, rows);
    firstRows = own && loopAmong(trace, (rows = own));
  }
  if (!firstRows) return null;
  const queues = new Uint8Array(trace.queues.length);
  if (rows.length === commands.count) queues.fill(1);
  else for (const row of rows) if (commands.queue[row] !== NONE) queues[commands.queue[row]] = 1;
  const times = timesOf(trace, host, firstRows, queues);
  const count = firstRows.length - 1;
  if (!(times.end[count - 1] > times.start[0])) return null;
  const warmUpCount = warmUpOf(times);
  const medianNs = quantileInPlace(durationsOf(times, warmUpCount), 0.5);
  return { count, first: 1, firstRows, queues, ...times, warmUpCount, medianNs };
}

/** The same as `Analysis.iterations`, without the rest of the analysis. */
export function findIterations(trace: Trace): Iterations | null {
  const { list } = findProcesses(trace);
  return iterationsOf(trace, list, readHostActivity(trace, list));
}

/** Those whose commands are all among `rows`, for the trace that has only these. They keep their numbers. */
export function iterationsAmong(all: Iterations | null, rows: Uint32Array): Iterations | null {
  if (!all) return null;
  const places = new Uint32Array(all.count + 1);
  for (let turn = 0, place = 0; turn <= all.count; turn++) {
    while (place < rows.length && rows[place] < all.firstRows[turn]) place++;
    places[turn] = place;
  }
  const isWhole = (turn: number): boolean =>
    places[turn + 1] - places[turn] === all.firstRows[turn + 1] - all.firstRows[turn] ||
    (all.queues.includes(0) && rows[places[turn]] === all.firstRows[turn]);
  let from = 0;
  while (from < all.count && !isWhole(from)) from++;
  let to = from;
  while (to < all.count && isWhole(to)) to++;
  if (to === from) return null;
  const times = { start: all.start.slice(from, to), end: all.end.slice(from, to) };
  const warmUpCount = Math.max(0, Math.min(to, all.warmUpCount) - from);
  return {
    count: to - from,
    first: all.first + from,
    firstRows: places.slice(from, to + 1),
    queues: all.queues,
    ...times,
    warmUpCount,
    medianNs: quantileInPlace(durationsOf(times, warmUpCount % (to - from)), 0.5),
  };
}

/** How long the commands ran of the iterations from index `from` up to `to`. */
export function deviceTimeOf(
  { commands }: Trace,
  { firstRows, queues }: Iterations,
  from: number,
  to: number,
): number {
  let ns = 0;
  for (let row = firstRows[from]; row < firstRows[to]; row++) {
    if (!isSynchronisation(commands.type[row]) && queues[commands.queue[row]])
      ns += doneAt(commands, row) - commands.start[row] || 0;
  }
  return ns;
}
