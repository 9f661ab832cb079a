import { cleanTimes } from './clean-times.ts';
import { reorderedLists, resized, sharedColumn } from './columns.ts';
import { Dictionary } from './dictionary.ts';
import { GrowingTable, reorderedColumns } from './growing-table.ts';
import { earliestHeaderTime, mapHeaderTimes } from './header-times.ts';
import { NO_STACK } from './host-model.ts';
import { idLookup } from './id-lookup.ts';
import { checkLimit, TRACE_LIMITS } from './limits.ts';
import { NONE, type CommandTable, type HostCallTable, type RowLists, type Trace } from './model.ts';
import { NamedRangeBuilder } from './named-ranges.ts';
import { enqueueOrder, sortedOrder } from './row-order.ts';
import { noStacks } from './stacks.ts';
import { distinctWarnings, WarningTally } from './warnings.ts';

export type TraceHeader = Omit<Trace, 'names' | 'traits' | 'commands' | 'hostCalls' | 'ranges'>;

/** One row's values. The builder copies them, so a caller can reuse one record for every row. */
export type CommandRecord = Record<
  Exclude<keyof CommandTable, 'count' | 'stack' | 'waitsFor'>,
  number
>;

/** As a row of the table, except that `command` is a command's id, or NaN. */
export type HostCallRecord = Record<Exclude<keyof HostCallTable, 'count' | 'waitsFor'>, number>;

export function blankCommand(): CommandRecord {
  return {
    id: NaN,
    queue: NONE,
    type: 0,
    status: 0,
    name: 0,
    traits: 0,
    bytes: NaN,
    queued: NaN,
    submit: NaN,
    start: NaN,
    end: NaN,
    complete: NaN,
  };
}

export function blankHostCall(): HostCallRecord {
  return {
    thread: 0,
    kind: 0,
    name: 0,
    start: NaN,
    end: NaN,
    command: NaN,
    queue: NONE,
    stack: NO_STACK,
  };
}

export function blankHeader(): TraceHeader {
  return {
    origin: 0n,
    processes: [],
    devices: [],
    queues: [],
    buffers: [],
    threads: [],
    ...noStacks(),
    builds: [],
    workGroups: [],
    warnings: [],
    meta: {},
  };
}

/** Rewrites `starts` in place. `convert` gives NONE for an entry to leave out. */
function convertedLists(
  starts: Uint32Array,
  source: ArrayLike<number>,
  convert: (value: number, row: number) => number,
): RowLists {
  const values = sharedColumn(Uint32Array, source.length);
  let size = 0;
  for (let row = 0, at = 0; row < starts.length - 1; row++) {
    for (const end = starts[row + 1]; at < end; at++) {
      const converted = convert(source[at], row);
      if (converted !== NONE) values[size++] = converted;
    }
    starts[row + 1] = size;
  }
  return { starts, values: size === values.length ? values : resized(values, size) };
}

function sortCommands(
  commands: CommandTable,
  hostCalls: HostCallTable,
  order: Uint32Array,
  tally: WarningTally,
): CommandTable {
  const { count, waitsFor, ...columns } = commands;
  const newRow = new Uint32Array(count);
  for (let row = 0; row < count; row++) newRow[order[row]] = row;
  const { command } = hostCalls;
  for (let call = 0; call < hostCalls.count; call++)
    if (command[call] !== NONE) command[call] = newRow[command[call]];
  hostCalls.waitsFor.values.forEach((row, at, values) => (values[at] = newRow[row]));

  const sorted = reorderedColumns(columns, order);
  const { starts, values } = reorderedLists(waitsFor, order);
  const earlierRow = (awaited: number, row: number): number => {
    if (newRow[awaited] < row) return newRow[awaited];
    tally.note(
      'wait-cycle',
      'Commands waited for each other in a circle, so one wait was dropped',
      () => `command ${sorted.id[row]}`,
    );
    return NONE;
  };
  return { count, ...sorted, waitsFor: convertedLists(starts, values, earlierRow) };
}

function sortHostCalls(hostCalls: HostCallTable): HostCallTable {
  const order = sortedOrder(hostCalls.start);
  if (!order) return hostCalls;
  const { count, waitsFor, ...columns } = hostCalls;
  return { count, ...reorderedColumns(columns, order), waitsFor: reorderedLists(waitsFor, order) };
}

/** Gives each command the stack of its call. A stack that the table lacks is no stack. */
function linkStacks({ commands, hostCalls, stacks, buffers }: Trace): void {
  const { command, stack } = hostCalls;
  for (let call = 0; call < hostCalls.count; call++) {
    if (stack[call] === NO_STACK) continue;
    if (stack[call] >= stacks.frame.length) stack[call] = NO_STACK;
    if (command[call] !== NONE) commands.stack[command[call]] = stack[call];
  }
  for (const buffer of buffers)
    if ((buffer.stack ?? NO_STACK) >= stacks.frame.length) delete buffer.stack;
}

/** Moves the origin to the earliest time, in place, so that no time is negative or needlessly large. */
function moveOriginToStart(trace: Trace): void {
  const { commands, hostCalls, ranges } = trace;
  const columns = [
    commands.queued,
    commands.submit,
    commands.start,
    commands.end,
    commands.complete,
    hostCalls.start,
    hostCalls.end,
    ranges.start,
    ranges.end,
  ];
  let earliest = earliestHeaderTime(trace);
  for (const column of columns)
    for (let row = 0; row < column.length; row++)
      if (column[row] < earliest) earliest = column[row];
  if (!Number.isFinite(earliest)) return;
  for (const column of columns)
    for (let row = 0; row < column.length; row++) column[row] -= earliest;
  Object.assign(
    trace,
    mapHeaderTimes(trace, (time) => time - earliest),
  );
  trace.origin += BigInt(earliest);
}

/** What is left out is blank. With `anyOrigin`, times may count from anywhere, and the earliest becomes 0. */
export type GivenHeader = Partial<TraceHeader> & { anyOrigin?: boolean };

/**
 * Takes commands and host calls in any order, naming commands by id, and gives a Trace that keeps
 * the model's promises: sorted rows, wait lists that point back, and times that agree.
 */
export class TraceBuilder {
  readonly dictionary: Dictionary;
  readonly commands = new GrowingTable(
    {
      id: Float64Array,
      queue: Int32Array,
      type: Uint8Array,
      status: Uint8Array,
      name: Uint32Array,
      traits: Uint32Array,
      bytes: Float64Array,
      queued: Float64Array,
      submit: Float64Array,
      start: Float64Array,
      end: Float64Array,
      complete: Float64Array,
    },
    Float64Array,
  );
  readonly hostCalls = new GrowingTable(
    {
      thread: Uint16Array,
      kind: Uint8Array,
      name: Uint32Array,
      start: Float64Array,
      end: Float64Array,
      command: Float64Array,
      queue: Int32Array,
      stack: Uint32Array,
    },
    Float64Array,
  );
  readonly ranges = new NamedRangeBuilder();

  constructor(dictionary = new Dictionary()) {
    this.dictionary = dictionary;
  }

  addCommand(record: CommandRecord): void {
    checkLimit(this.commands.count + 1, TRACE_LIMITS.commands, 'commands');
    const row = this.commands.addRow();
    const { columns } = this.commands;
    columns.id[row] = record.id;
    columns.queue[row] = record.queue;
    columns.type[row] = record.type;
    columns.status[row] = record.status;
    columns.name[row] = record.name;
    columns.traits[row] = record.traits;
    columns.bytes[row] = record.bytes;
    columns.queued[row] = record.queued;
    columns.submit[row] = record.submit;
    columns.start[row] = record.start;
    columns.end[row] = record.end;
    columns.complete[row] = record.complete;
  }

  /** Adds to the wait list of the last command. */
  addWait(id: number): void {
    checkLimit(this.commands.listSize + 1, TRACE_LIMITS.waits, 'wait-list entries');
    this.commands.addToList(id);
  }

  addHostCall(record: HostCallRecord): void {
    checkLimit(this.hostCalls.count + 1, TRACE_LIMITS.hostCalls, 'host calls');
    const row = this.hostCalls.addRow();
    const { columns } = this.hostCalls;
    columns.thread[row] = record.thread;
    columns.kind[row] = record.kind;
    columns.name[row] = record.name;
    columns.start[row] = record.start;
    columns.end[row] = record.end >= record.start ? record.end : NaN;
    columns.command[row] = record.command;
    columns.stack[row] = record.stack;
    columns.queue[row] = record.queue;
  }

  /** Adds to the commands that the last host call waited for. */
  addHostWait(id: number): void {
    checkLimit(this.hostCalls.listSize + 1, TRACE_LIMITS.waits, 'wait-list entries');
    this.hostCalls.addToList(id);
  }

  /** What there is so far. The builder can go on. */
  snapshot(header: GivenHeader): Trace {
    return this.build(header, true);
  }

  /** The whole trace, in the builder's own memory: add nothing afterwards. */
  finish(header: GivenHeader): Trace {
    return this.build(header, false);
  }

  private build({ anyOrigin, ...header }: GivenHeader, partial: boolean): Trace {
    const tally = new WarningTally();
    const taken = this.commands.take(partial);
    const rowOf = idLookup(taken.columns.id);
    const awaitedRow = (id: number, row: number): number => {
      const awaited = rowOf(id);
      if (awaited === NONE && !partial) {
        tally.note(
          'unknown-wait',
          'A wait list named a command that is not in the trace, and that wait was dropped',
          () => `command ${taken.columns.id[row]}`,
        );
      }
      return awaited;
    };
    let commands: CommandTable = {
      count: this.commands.count,
      ...taken.columns,
      stack: sharedColumn(Uint32Array, this.commands.count),
      waitsFor: convertedLists(taken.listStarts, taken.listValues, awaitedRow),
    };
    cleanTimes(commands, tally);

    const hostCalls = this.linkedHostCalls(rowOf, partial);
    const order = enqueueOrder(commands, hostCalls);
    if (order) commands = sortCommands(commands, hostCalls, order, tally);

    const { names, traits } = this.dictionary;
    const trace = {
      ...blankHeader(),
      ...header,
      names: names.slice(),
      traits: traits.slice(),
      commands,
      hostCalls: sortHostCalls(hostCalls),
      ranges: this.ranges.take(partial),
      warnings: distinctWarnings([...(header.warnings ?? []), ...tally.list()]),
    };
    linkStacks(trace);
    if (anyOrigin) moveOriginToStart(trace);
    return trace;
  }

  private linkedHostCalls(rowOf: (id: number) => number, partial: boolean): HostCallTable {
    const { count } = this.hostCalls;
    const { columns, listStarts, listValues } = this.hostCalls.take(partial);
    const command = sharedColumn(Int32Array, count);
    for (let call = 0; call < count; call++) {
      const id = columns.command[call];
      command[call] = Number.isNaN(id) ? NONE : rowOf(id);
    }
    return { count, ...columns, command, waitsFor: convertedLists(listStarts, listValues, rowOf) };
  }
}
