/** What a reader must know before comparing a trace's ranks. */
import { max, range } from 'd3';
import { formatDuration } from '../base/units.ts';
import type { ClockAlignment, Trace, Warning } from '../trace/model.ts';

const MOST_RUNS = 6;
/** A count beyond any real job's is a mistake in the file, and no list is made of it. */
const MOST_RANKS = 10_000_000;

/** Such as `rank 3`, or `ranks 1, 4–7`. */
export function listNumbers(noun: string, numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers.toSorted((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  const words = runs.slice(0, MOST_RUNS).map(([from, to]) => (from < to ? `${from}–${to}` : from));
  return `${noun}${numbers.length > 1 ? 's' : ''} ${words.join(', ')}${runs.length > MOST_RUNS ? ' and more' : ''}`;
}

function missingRanks({ processes }: Trace): Warning[] {
  const count = max(processes, ({ rankCount }) => rankCount) ?? 0;
  const present = new Set(processes.flatMap(({ rank }) => rank ?? []));
  const missing = range(Math.min(count, MOST_RANKS)).filter((rank) => !present.has(rank));
  if (missing.length === 0) return [];
  const message = `The job has ${count} ranks, and this trace lacks ${listNumbers('rank', missing)}. For ranks on several hosts, use \`mpirun clscope record -o run.%r.json -- PROGRAM\`, then \`clscope merge\`. A rank that never used a device is in no trace.`;
  return [{ code: 'missing-ranks', message }];
}

function describeAlignment({ method, errorNs }: ClockAlignment): string {
  if (method === 'start')
    return 'Not every trace tells the time of day, so those that do not were made to start with the first. Times cannot be compared between them.';
  if (errorNs === null)
    return 'The hosts’ clocks were aligned by the time of day. Not every host says that it keeps that in step, so the error is unknown.';
  const by = method === 'meetings' ? 'the calls in which all ranks meet' : 'the time of day';
  return `The hosts’ clocks were aligned by ${by}. Each is within ${formatDuration(errorNs, 2)} of the first’s.`;
}

export function rankWarnings(trace: Trace): Warning[] {
  const { alignment } = trace.meta;
  const aligned = alignment
    ? [{ code: 'clocks-aligned', message: describeAlignment(alignment) }]
    : [];
  return [...missingRanks(trace), ...aligned];
}
