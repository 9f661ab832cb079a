import { inputError } from '../../base/errors.ts';
import { countOf } from '../../base/units.ts';
import { mapHeaderTimes } from '../../trace/header-times.ts';
import { checkLimit, TRACE_LIMITS } from '../../trace/limits.ts';
import {
  NONE,
  type HostThread,
  type Trace,
  type TraceBuffer,
  type TraceQueue,
  type Warning,
  type WorkGroupTimes,
} from '../../trace/model.ts';
import type { JsonCursor } from '../json/cursor.ts';
import type { Section } from '../json/document.ts';
import type { Completeness, FormatReader } from '../reader.ts';
import { stacksFromFile } from './host-tables.ts';
import { RowReader } from './row-reader.ts';
import {
  checked,
  FORMAT_NAME,
  FORMAT_VERSION,
  headerFields,
  headerSchema,
  workGroupsSchema,
  type FileHeader,
} from './schema.ts';

/** The declared entries, then one for each id that is used without being declared. */
function withUndeclared<Entry extends { id: number }>(
  what: string,
  declared: Entry[],
  usedIds: number[],
  standIn: (id: number) => Entry,
): { entries: Entry[]; indices: number[] } {
  const entries = [...declared];
  const indexOf = new Map(declared.map(({ id }, index) => [id, index]));
  if (indexOf.size < declared.length) throw inputError(`Two ${what} have the same id.`);
  const indices = usedIds.map((id) => {
    const index = indexOf.get(id) ?? entries.push(standIn(id)) - 1;
    indexOf.set(id, index);
    return index;
  });
  return { entries, indices };
}

function renumber(column: Int32Array | Uint16Array, indices: number[]): void {
  if (indices.every((index, slot) => index === slot)) return;
  for (let row = 0; row < column.length; row++)
    if (column[row] !== NONE) column[row] = indices[column[row]];
}

/** Lines lengthen with their ids and times, so this many tell the count with a few percent to spare. */
const SAMPLED_COMMANDS = 100_000;

export class ClscopeReader implements FormatReader {
  readonly rows = new RowReader();
  readonly sections: Record<string, Section>;
  private header: FileHeader = {};
  private readonly workGroups: WorkGroupTimes[] = [];
  private readonly warnings: Warning[] = [];
  private sawCommands = false;
  private hasRoom = false;
  /** Other formats use these keys too, so a bad value counts only once the file proves to be ours. */
  private readonly unchecked = new Map<string, unknown>();

  constructor() {
    const headerSections = Object.keys(headerFields).map((key): [string, Section] => [
      key,
      {
        read: (cursor) =>
          this.addHeader({ [key]: key === 'origin' ? readOrigin(cursor) : cursor.value() }),
      },
    ]);
    this.sections = {
      ...Object.fromEntries(headerSections),
      commands: {
        readEntry: (cursor) => this.rows.readCommand(cursor),
        onOpen: () => (this.sawCommands = true),
      },
      hostCalls: { readEntry: (cursor) => this.rows.readHostCall(cursor) },
      ranges: { readEntry: (cursor) => this.rows.readRange(cursor) },
      workGroups: { readEntry: (cursor) => this.addWorkGroups(cursor.value()) },
    };
  }

  recognised(): boolean {
    return this.header.format === FORMAT_NAME;
  }

  addHeader(fields: Record<string, unknown>): void {
    for (const [key, value] of Object.entries(fields)) this.unchecked.set(key, value);
    if (!this.recognised() && this.unchecked.get('format') !== FORMAT_NAME) return;
    const version = this.unchecked.get('version');
    if (typeof version === 'number' && version > FORMAT_VERSION) {
      throw inputError(
        `This trace is in version ${version} of the format, and this clscope reads up to version ${FORMAT_VERSION}.`,
        'Open it with a newer clscope.',
      );
    }
    const added = checked(headerSchema, Object.fromEntries(this.unchecked), '');
    this.unchecked.clear();
    this.header = { ...this.header, ...added };
    if (added.counts) {
      this.hasRoom = true;
      // Pages that are never touched cost nothing, so a false count does no harm.
      this.rows.builder.commands.reserve(Math.min(added.counts.commands, TRACE_LIMITS.commands));
      this.rows.builder.hostCalls.reserve(Math.min(added.counts.hostCalls, TRACE_LIMITS.commands));
    }
  }

  /** Growing by doubling would leave as much memory behind as the table takes. */
  makeRoom(shareRead: number): void {
    const { commands } = this.rows.builder;
    if (this.hasRoom || commands.count < SAMPLED_COMMANDS) return;
    this.hasRoom = true;
    commands.reserve(Math.min(Math.ceil(commands.count / shareRead), TRACE_LIMITS.commands));
  }

  addWorkGroups(value: unknown): void {
    const times = checked(workGroupsSchema, value, 'workGroups');
    const groupCount = times.shape[0] * times.shape[1] * times.shape[2];
    if (
      [times.start, times.duration, times.observed, times.unit].every(
        (list) => !list || list.length === groupCount,
      )
    )
      this.workGroups.push(times);
    else
      this.warnings.push({
        code: 'work-groups-mismatch',
        message: `The work-group times of command ${times.command} do not have one entry for each of its ${countOf(groupCount, 'group')}, and were left out.`,
      });
  }

  /** In a Chrome export the commands have no list of their own. */
  expectNoCommandList(): void {
    this.sawCommands = true;
  }

  /** `timeBase` has been taken off every time before it came here. */
  build(completeness: Completeness, damage: Warning[], timeBase = 0n): Trace {
    const { header, rows } = this;
    const whole = completeness === 'whole';
    if (whole && header.version === undefined) throw inputError('The trace has no "version".');
    if (whole && !this.sawCommands) throw inputError('The trace has no "commands".');
    const missing =
      <Entry>(what: string, entry: (id: number) => Entry) =>
      (id: number): Entry => {
        if (whole)
          throw inputError(`The trace uses ${what} ${id}, which is not in its "${what}s".`);
        return entry(id);
      };
    const queues = withUndeclared<TraceQueue>(
      'queues',
      (header.queues ?? []).map((queue) =>
        queue.orderUnknown ? { ...queue, outOfOrder: true } : queue,
      ),
      rows.queues.entries,
      missing('queue', (id) => ({ id, device: 0, outOfOrder: true, orderUnknown: true })),
    );
    const devices = withUndeclared(
      'devices',
      header.devices ?? [],
      queues.entries.map(({ device }) => device),
      missing('device', (id) => ({ id, name: `device ${id}`, timing: 'device' as const })),
    );
    const threads = withUndeclared<HostThread>(
      'threads',
      header.threads ?? [],
      rows.threads.entries,
      (id) => ({
        id,
        name: `thread ${id}`,
      }),
    );
    const processes = withUndeclared(
      'processes',
      header.processes ?? [],
      [...queues.entries, ...threads.entries].flatMap(({ process }) => process ?? []),
      (id) => ({ id, name: `process ${id}` }),
    );
    checkLimit(threads.entries.length, TRACE_LIMITS.threads, 'threads');
    const warnings = [...(header.warnings ?? []), ...this.warnings, ...damage];
    if (rows.zeroStampCount > 0)
      warnings.push({
        code: 'zero-stamps',
        message: `Among a driver’s raw timestamps, ${countOf(rows.zeroStampCount, 'was 0 and was', 'were 0 and were')} dropped.`,
      });

    const stacks = stacksFromFile(header, warnings);
    const timed = {
      processes: processes.entries,
      buffers: this.buffers(),
      threads: threads.entries,
      builds: header.builds ?? [],
      meta: header.meta ?? {},
    };
    const base = Number(rows.timeBase + timeBase);
    const trace = rows.builder[completeness === 'partial' ? 'snapshot' : 'finish']({
      origin: (header.origin ?? 0n) + rows.timeBase + timeBase,
      anyOrigin: rows.needsNewOrigin || timeBase !== 0n,
      ...(base === 0 ? timed : mapHeaderTimes(timed, (time) => (time < base ? time : time - base))),
      ...stacks,
      devices: devices.entries,
      queues: queues.entries,
      workGroups: [...this.workGroups],
      warnings,
    });
    renumber(trace.commands.queue, queues.indices);
    renumber(trace.hostCalls.queue, queues.indices);
    renumber(trace.hostCalls.thread, threads.indices);
    renumber(trace.ranges.thread, threads.indices);
    return trace;
  }

  private buffers(): TraceBuffer[] {
    const { traits } = this.rows;
    const declared = (this.header.buffers ?? []).map((buffer) => ({
      ...buffer,
      id: traits.bufferId(buffer.id),
      name: buffer.name ?? (typeof buffer.id === 'string' ? buffer.id : `buffer ${buffer.id}`),
    }));
    const ids = new Set(declared.map(({ id }) => id));
    return [...declared, ...traits.buffersKnownByName().filter(({ id }) => !ids.has(id))];
  }
}

/** Its digits are kept even where a writer left the quotes off. */
function readOrigin(cursor: JsonCursor): unknown {
  const from = cursor.skipValue();
  const text = cursor.text(from, cursor.at);
  if (/^-?\d+$/.test(text)) return text;
  cursor.at = from;
  return cursor.value();
}
