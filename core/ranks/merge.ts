/** Makes one trace of several, such as those of a job's ranks. */
import { min, sum } from 'd3';
import { inputError } from '../base/errors.ts';
import { formatDuration } from '../base/units.ts';
import { sharedColumn } from '../trace/columns.ts';
import { idLookup } from '../trace/id-lookup.ts';
import { checkLimit, TRACE_LIMITS } from '../trace/limits.ts';
import { CallCode, HOST_CALL_KINDS, NONE, type Trace } from '../trace/model.ts';
import { NamedRangeBuilder } from '../trace/named-ranges.ts';
import { alignClocks } from './align.ts';
import { Joining } from './joining.ts';
import {
  HeaderMerger,
  mergedWarnings,
  ranksOf,
  refuseDoubles,
  type NamedTrace,
  type Renumbering,
} from './merge-headers.ts';

/** Times are doubles, which hold whole nanoseconds for 104 days. */
const MOST_APART_NS = 30 * 24 * 3600e9;
/** One trace's pause between two repeats is no pause of the others. */
const MERGED_KINDS = HOST_CALL_KINDS.map((kind) => CallCode[kind === 'untimed' ? 'other' : kind]);

type Part = Renumbering & { trace: Trace; shiftNs: number };

function mergedTables(parts: Part[]) {
  const same = (): number => 0;
  const later = (at: number): number => parts[at].shiftNs;
  const by = (list: keyof Renumbering) => (at: number) => parts[at][list];
  const commandTables = parts.map(({ trace }) => trace.commands);
  const callTables = parts.map(({ trace }) => trace.hostCalls);
  // Each process is analysed apart, which takes twice as long where its commands lie among others'.
  const rows = new Joining(commandTables.map(({ count }) => count));
  const calls = new Joining(
    callTables.map(({ count }) => count),
    { times: callTables.map(({ start }) => start), shiftOf: later },
  );
  const newRow = (at: number) => ({ rowsBefore: rows.firsts[at] });
  const id = sharedColumn(Float64Array, rows.count);
  for (let row = 0; row < rows.count; row++) id[row] = row;

  const commands = {
    count: rows.count,
    id,
    ...rows.columns(commandTables, {
      ...{ type: same, status: same, bytes: same },
      ...{ queue: by('queues'), name: by('names'), traits: by('traits'), stack: by('stacks') },
      ...{ queued: later, submit: later, start: later, end: later, complete: later },
    }),
    waitsFor: rows.lists(
      commandTables.map(({ waitsFor }) => waitsFor),
      newRow,
    ),
  };
  const hostCalls = {
    count: calls.count,
    ...calls.columns(callTables, {
      ...{ thread: by('threads'), name: by('names'), queue: by('queues'), stack: by('stacks') },
      ...{ kind: () => MERGED_KINDS, start: later, end: later, command: newRow },
    }),
    waitsFor: calls.lists(
      callTables.map(({ waitsFor }) => waitsFor),
      newRow,
    ),
  };
  const workGroups = parts.flatMap(({ trace }, at) =>
    trace.workGroups.map((times) => {
      const row = idLookup(trace.commands.id)(times.command);
      return { ...times, command: row >= 0 ? rows.firsts[at] + row : NONE };
    }),
  );
  return { commands, hostCalls, workGroups };
}

function mergedRanges(parts: Part[]): Trace['ranges'] {
  const merged = new NamedRangeBuilder();
  for (const { trace, shiftNs, names, threads } of parts) {
    const { count, thread, name, domain, start, end } = trace.ranges;
    for (let row = 0; row < count; row++) {
      merged.add({
        thread: threads[thread[row]],
        name: names[name[row]],
        domain: names[domain[row]] ?? NONE,
        start: start[row] + shiftNs,
        end: end[row] + shiftNs,
      });
    }
  }
  return merged.take(false);
}

/** The processes come in the order of their ranks, on the clock of the first. Commands get new ids. */
export function mergeTraces(given: NamedTrace[]): Trace {
  refuseDoubles(given);
  const firstRank = ({ trace }: NamedTrace): number => min(ranksOf(trace)) ?? Number.MAX_VALUE;
  const named = given.toSorted((a, b) => firstRank(a) - firstRank(b));
  const traces = named.map(({ trace }) => trace);
  const commandCount = sum(traces, ({ commands }) => commands.count);
  checkLimit(commandCount, TRACE_LIMITS.commands, 'commands');

  const { origins, alignment } = alignClocks(traces);
  const origin = origins.reduce((a, b) => (b < a ? b : a));
  const headers = new HeaderMerger();
  const parts = named.map((each, at): Part => {
    const shiftNs = Number(origins[at] - origin);
    if (shiftNs > MOST_APART_NS) {
      throw inputError(
        `${each.name} began ${formatDuration(shiftNs)} after ${named[origins.indexOf(origin)].name}, so they are not of one run.`,
        '`clscope compare` sets two runs side by side.',
      );
    }
    return { ...headers.add(each, shiftNs), trace: each.trace, shiftNs };
  });
  const header = headers.header();
  return {
    ...header,
    ...mergedTables(parts),
    origin,
    names: headers.dictionary.names,
    traits: headers.dictionary.traits,
    ranges: mergedRanges(parts),
    warnings: mergedWarnings(named),
    meta: { ...header.meta, ...(alignment && { alignment }) },
  };
}
