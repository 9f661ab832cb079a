import { blankCommand, blankHostCall, TraceBuilder } from '../../trace/builder.ts';
import { itself, Numbering } from '../../trace/dictionary.ts';
import { NO_STACK } from '../../trace/host-model.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import {
  COMMAND_STATUSES,
  COMMAND_TYPES,
  CallCode,
  HOST_CALL_KINDS,
  NONE,
  StatusCode,
  TypeCode,
} from '../../trace/model.ts';
import * as Byte from '../json/bytes.ts';
import { MalformedJson, unescaped, type JsonCursor } from '../json/cursor.ts';
import { KeyTable } from '../json/key-table.ts';
import { TextCache } from '../json/text-cache.ts';
import { TRAIT_KEYS, TraitsReader } from './traits-reader.ts';

const keys = new KeyTable([
  ...TRAIT_KEYS,
  'id',
  'queue',
  'type',
  'name',
  'status',
  'bytes',
  'queued',
  'submit',
  'start',
  'end',
  'complete',
  'waitsFor',
  'kind',
  'thread',
  'command',
  'stack',
  'domain',
]);
const Key = keys.codes;

function oneOf(field: string, names: readonly string[]): TextCache<number> {
  return new TextCache((text) => {
    const code = names.indexOf(unescaped(text));
    if (code < 0)
      throw new MalformedJson(
        `"${field}" is ${JSON.stringify(text.slice(0, 40))}, which is not one of ${names.join(', ')}`,
      );
    return code;
  });
}

const types = oneOf('type', COMMAND_TYPES);
const statuses = oneOf('status', COMMAND_STATUSES);
const kinds = new TextCache((text) =>
  HOST_CALL_KINDS.includes(text as 'other') ? CallCode[text as 'other'] : CallCode.other,
);

/** What a Chrome event says about a row outside its `args`. */
export interface RowDefaults {
  name: number;
  start: number;
  end: number;
}

const NO_DEFAULTS: RowDefaults = { name: NONE, start: NaN, end: NaN };
/** Leaves 18 minutes of room below the first large time, and is exact as a double. */
const BASE_STEP = 2n ** 40n;

/** Reads commands and host calls, as they stand in a trace file, into a builder. */
export class RowReader {
  readonly builder = new TraceBuilder();
  readonly traits = new TraitsReader(this.builder.dictionary);
  /** Ids in the order met, since a file may list its queues after its commands. */
  readonly queues = new Numbering<number, number>(TRACE_LIMITS.queues, 'queues');
  readonly threads = new Numbering<number, number>(TRACE_LIMITS.threads, 'threads');
  /** Taken off every time, once one has been too large for a double. */
  timeBase = 0n;
  /** Whether times may not count from the earliest, and so need a new origin. */
  needsNewOrigin = false;
  zeroStampCount = 0;

  private readonly names = new TextCache(
    (text) => this.builder.dictionary.nameIndex(unescaped(text)),
    16384,
  );
  private readonly command = blankCommand();
  private readonly call = blankHostCall();
  private readonly waits: number[] = [];
  private waitCount = 0;
  private zeroStamps = 0;
  private timeBaseNs = 0;

  readCommand(cursor: JsonCursor, defaults = NO_DEFAULTS): void {
    const row = this.command;
    row.id = row.bytes = row.queued = row.submit = row.complete = NaN;
    row.name = defaults.name;
    row.start = defaults.start;
    row.end = defaults.end;
    row.type = NONE;
    row.status = StatusCode.complete;
    this.waitCount = this.zeroStamps = 0;
    const baseBefore = this.timeBaseNs;
    const from = cursor.at;
    let queue = NaN;
    let traits = this.traits.root;

    cursor.expect(Byte.openObject, 'a command');
    for (
      let more = cursor.hasFirst(Byte.closeObject);
      more;
      more = cursor.hasNext(Byte.closeObject)
    ) {
      const key = keys.read(cursor);
      if (key === Key.id) row.id = integer(cursor, 'id');
      else if (key === Key.queue) queue = integer(cursor, 'queue');
      else if (key === Key.type) row.type = cursor.string(types);
      else if (key === Key.name) row.name = cursor.takeNull() ? NONE : cursor.string(this.names);
      else if (key === Key.queued) row.queued = this.time(cursor);
      else if (key === Key.submit) row.submit = this.time(cursor);
      else if (key === Key.start) row.start = this.time(cursor);
      else if (key === Key.end) row.end = this.time(cursor);
      else if (key === Key.waitsFor) this.readWaits(cursor);
      else if (key === Key.bytes) row.bytes = integer(cursor, 'bytes');
      else if (key === Key.complete) row.complete = this.time(cursor);
      else if (key === Key.status)
        row.status = cursor.takeNull() ? StatusCode.complete : cursor.string(statuses);
      else if (key >= 0 && key < TRAIT_KEYS.length)
        traits = this.traits.follow(traits, key, cursor);
      else cursor.skipValue();
    }
    if (this.timeBaseNs !== baseBefore) {
      cursor.at = from;
      return this.readCommand(cursor, defaults);
    }

    if (Number.isNaN(row.id)) throw new MalformedJson('a command has no "id"');
    if (row.type === NONE) throw new MalformedJson(`command ${row.id} has no "type"`);
    if (row.bytes < 0) throw new MalformedJson(`command ${row.id} has negative "bytes"`);
    if (Number.isNaN(queue) && row.type !== TypeCode.user)
      throw new MalformedJson(`command ${row.id} has no "queue", which only a user event may lack`);
    row.traits = this.traits.indexOf(traits);
    row.queue = Number.isNaN(queue) ? NONE : this.queues.of(queue, itself);
    if (row.name === NONE) row.name = this.builder.dictionary.nameIndex(COMMAND_TYPES[row.type]);
    this.builder.addCommand(row);
    for (let i = 0; i < this.waitCount; i++) this.builder.addWait(this.waits[i]);
    this.zeroStampCount += this.zeroStamps;
  }

  readHostCall(cursor: JsonCursor, defaults = NO_DEFAULTS): void {
    const row = this.call;
    row.name = defaults.name;
    row.start = defaults.start;
    row.end = defaults.end;
    row.command = NaN;
    row.kind = CallCode.other;
    row.stack = NO_STACK;
    this.waitCount = 0;
    let thread = 0;
    let queue = NaN;

    cursor.expect(Byte.openObject, 'a host call');
    for (
      let more = cursor.hasFirst(Byte.closeObject);
      more;
      more = cursor.hasNext(Byte.closeObject)
    ) {
      const key = keys.read(cursor);
      if (key === Key.name) row.name = cursor.string(this.names);
      else if (key === Key.kind) row.kind = cursor.string(kinds);
      else if (key === Key.thread) thread = integer(cursor, 'thread') || 0;
      else if (key === Key.start) row.start = this.time(cursor);
      else if (key === Key.end) row.end = this.time(cursor);
      else if (key === Key.stack) row.stack = integer(cursor, 'stack') || NO_STACK;
      else if (key === Key.command) row.command = integer(cursor, 'command');
      else if (key === Key.queue) queue = integer(cursor, 'queue');
      else if (key === Key.waitsFor) this.readWaits(cursor);
      else cursor.skipValue();
    }
    if (row.name === NONE || Number.isNaN(row.start))
      throw new MalformedJson('a host call lacks its "name" or its "start"');
    row.thread = this.threads.of(thread, itself);
    row.queue = Number.isNaN(queue) ? NONE : this.queues.of(queue, itself);
    this.builder.addHostCall(row);
    for (let i = 0; i < this.waitCount; i++) this.builder.addHostWait(this.waits[i]);
  }

  readRange(cursor: JsonCursor, defaults = NO_DEFAULTS): void {
    const row = { ...defaults, domain: NONE, thread: 0 };
    cursor.expect(Byte.openObject, 'a range');
    for (
      let more = cursor.hasFirst(Byte.closeObject);
      more;
      more = cursor.hasNext(Byte.closeObject)
    ) {
      const key = keys.read(cursor);
      if (key === Key.name) row.name = cursor.string(this.names);
      else if (key === Key.thread) row.thread = integer(cursor, 'thread') || 0;
      else if (key === Key.start) row.start = this.time(cursor);
      else if (key === Key.end) row.end = this.time(cursor);
      else if (key === Key.domain)
        row.domain = cursor.takeNull() ? NONE : cursor.string(this.names);
      else cursor.skipValue();
    }
    if (row.name === NONE || Number.isNaN(row.start))
      throw new MalformedJson('a range lacks its "name" or its "start"');
    row.thread = this.threads.of(row.thread, itself);
    this.builder.ranges.add(row);
  }

  private readWaits(cursor: JsonCursor): void {
    this.waitCount = 0;
    if (cursor.takeNull()) return;
    cursor.expect(Byte.openList, 'a list of ids for "waitsFor"');
    for (let more = cursor.hasFirst(Byte.closeList); more; more = cursor.hasNext(Byte.closeList)) {
      this.waits[this.waitCount++] = integer(cursor, 'waitsFor');
    }
  }

  private time(cursor: JsonCursor): number {
    const value = cursor.number();
    if (value >= 0 && this.timeBaseNs === 0 && Number.isSafeInteger(value)) return value;
    return Number.isNaN(value) ? value : this.unusualTime(value, cursor.longNumber);
  }

  /** Some files hold a driver's raw stamps, in which 0 means that it gave none. */
  private unusualTime(value: number, text: string): number {
    if (!Number.isInteger(value) || Math.abs(value) > 2 ** 64)
      throw new MalformedJson(
        `the time ${text} is not a whole number of nanoseconds within 64 bits`,
      );
    this.needsNewOrigin = true;
    if (value === 0 && this.timeBaseNs !== 0) {
      this.zeroStamps++;
      return NaN;
    }
    if (Number.isSafeInteger(value)) return value - this.timeBaseNs;
    const exact = /^-?\d+$/.test(text) ? BigInt(text) : BigInt(value);
    if (this.timeBaseNs === 0) this.moveBase((exact / BASE_STEP - 1n) * BASE_STEP);
    return Number(exact - this.timeBase);
  }

  private moveBase(base: bigint): void {
    this.timeBase = base;
    this.timeBaseNs = Number(base);
    const { commands, hostCalls, ranges } = this.builder;
    const { queued, submit, start, end, complete } = commands.columns;
    for (const column of [queued, submit, start, end, complete]) {
      for (let row = 0; row < commands.count; row++) {
        if (column[row] === 0) this.zeroStampCount++;
        column[row] = column[row] === 0 ? NaN : column[row] - this.timeBaseNs;
      }
    }
    for (const { columns, count } of [hostCalls, ranges.table]) {
      for (const column of [columns.start, columns.end])
        for (let row = 0; row < count; row++) column[row] -= this.timeBaseNs;
    }
  }
}

/** NaN for null. */
function integer(cursor: JsonCursor, field: string): number {
  const value = cursor.number();
  if (Number.isSafeInteger(value) || Number.isNaN(value)) return value;
  throw new MalformedJson(
    `"${field}" is ${cursor.longNumber}, which is not a whole number below 2^53`,
  );
}
