import {
  COMMAND_STATUSES,
  COMMAND_TYPES,
  HOST_CALL_KINDS,
  NONE,
  StatusCode,
  type CommandTraits,
  type RowLists,
  type Trace,
  type WorkGroupTimes,
} from '../../trace/model.ts';
import { NO_STACK } from '../../trace/host-model.ts';
import { callSiteOf, describeFrame } from '../../trace/stacks.ts';
import { rememberedTexts } from '../pieces.ts';
import { stacksForFile } from './host-tables.ts';
import { FORMAT_NAME, FORMAT_VERSION, headerSchema, workGroupsSchema } from './schema.ts';

function orNull(value: number): number | 'null' {
  return Number.isNaN(value) ? 'null' : value;
}

function traitFields({ range, ...rest }: CommandTraits): string {
  const fields = JSON.stringify({ ...range, ...rest }).slice(1, -1);
  return fields && `,${fields}`;
}

/** The schema puts keys in one order, so that a trace is written the same wherever it came from. */
export function fileHeader(trace: Trace): Record<string, unknown> {
  const { processes, devices, queues, buffers, threads, builds, warnings, meta } = trace;
  const counts = { commands: trace.commands.count, hostCalls: trace.hostCalls.count };
  return {
    format: FORMAT_NAME,
    version: FORMAT_VERSION,
    origin: String(trace.origin),
    ...headerSchema.parse({
      meta,
      ...(processes.length > 0 && { processes }),
      devices,
      queues,
      buffers,
      threads,
      ...stacksForFile(trace),
      ...(builds.length > 0 && { builds }),
      warnings,
      counts,
    }),
  };
}

export function workGroupsJson(times: WorkGroupTimes): string {
  const fields = workGroupsSchema.keyof().options.map((key) => [key, times[key]]);
  return JSON.stringify(Object.fromEntries(fields), (_key, value: unknown) =>
    value instanceof Float64Array ? Array.from(value) : value,
  );
}

/** Rows as JSON objects. A `bare` one leaves out the name, start and end, which a Chrome event has. */
export class RowWriter {
  readonly quotedName: (index: number) => string;
  private readonly traitFields: (index: number) => string;
  private readonly quotedSite: (stack: number) => string;

  constructor(private readonly trace: Trace) {
    this.quotedName = rememberedTexts(trace.names, (name) => JSON.stringify(name));
    this.traitFields = rememberedTexts(trace.traits, traitFields);
    this.quotedSite = rememberedTexts([...trace.stacks.frame.keys()], (stack) =>
      JSON.stringify(describeFrame(callSiteOf(trace, stack) ?? {})),
    );
  }

  command(row: number, bare = false): string {
    const {
      id,
      queue,
      type,
      name,
      status,
      bytes,
      traits,
      queued,
      submit,
      start,
      end,
      complete,
      waitsFor,
    } = this.trace.commands;
    let text = `{"id":${id[row]},"queue":${queue[row] === NONE ? 'null' : this.trace.queues[queue[row]].id},"type":"${COMMAND_TYPES[type[row]]}"`;
    if (!bare) text += `,"name":${this.quotedName(name[row])}`;
    if (status[row] !== StatusCode.complete) text += `,"status":"${COMMAND_STATUSES[status[row]]}"`;
    if (!Number.isNaN(bytes[row])) text += `,"bytes":${bytes[row]}`;
    text += `${this.traitFields(traits[row])},"queued":${orNull(queued[row])},"submit":${orNull(submit[row])}`;
    if (!bare) text += `,"start":${orNull(start[row])},"end":${orNull(end[row])}`;
    if (!Number.isNaN(complete[row])) text += `,"complete":${complete[row]}`;
    return `${text},"waitsFor":[${this.ids(waitsFor, row)}]}`;
  }

  hostCall(row: number, bare = false): string {
    const { name, kind, thread, start, end, command, queue, stack, waitsFor } =
      this.trace.hostCalls;
    let text = bare ? '{' : `{"name":${this.quotedName(name[row])},`;
    text += `"kind":"${HOST_CALL_KINDS[kind[row]]}","thread":${this.trace.threads[thread[row]].id}`;
    if (!bare) text += `,"start":${start[row]}`;
    if (!bare || Number.isNaN(end[row])) text += `,"end":${orNull(end[row])}`;
    if (command[row] !== NONE) text += `,"command":${this.trace.commands.id[command[row]]}`;
    if (queue[row] !== NONE) text += `,"queue":${this.trace.queues[queue[row]].id}`;
    if (stack[row] !== NO_STACK) text += `,"stack":${stack[row]}`;
    // For other viewers, which cannot read the table.
    if (bare && stack[row] !== NO_STACK) text += `,"site":${this.quotedSite(stack[row])}`;
    if (waitsFor.starts[row + 1] > waitsFor.starts[row])
      text += `,"waitsFor":[${this.ids(waitsFor, row)}]`;
    return `${text}}`;
  }

  range(row: number, bare = false): string {
    const { name, domain, thread, start, end } = this.trace.ranges;
    let text = bare ? '{' : `{"name":${this.quotedName(name[row])},`;
    text += `"thread":${this.trace.threads[thread[row]].id}`;
    if (domain[row] !== NONE) text += `,"domain":${this.quotedName(domain[row])}`;
    if (!bare) text += `,"start":${start[row]}`;
    if (!bare || Number.isNaN(end[row])) text += `,"end":${orNull(end[row])}`;
    return `${text}}`;
  }

  private ids({ starts, values }: RowLists, row: number): string {
    const { id } = this.trace.commands;
    let text = '';
    for (let at = starts[row]; at < starts[row + 1]; at++)
      text += at > starts[row] ? `,${id[values[at]]}` : id[values[at]];
    return text;
  }
}

function* list(key: string, count: number, entry: (index: number) => string): Generator<string> {
  yield ` "${key}":[`;
  for (let index = 0; index < count; index++) yield (index > 0 ? ',\n' : '\n') + entry(index);
  yield count > 0 ? '\n ]' : ']';
}

/** The header comes first, so that a file which is cut off still opens as far as it goes. */
export function* writeClscope(trace: Trace): Generator<string> {
  const rows = new RowWriter(trace);
  const { format, version, origin, ...rest } = fileHeader(trace);
  yield `${JSON.stringify({ format, version, origin }).slice(0, -1)},\n`;
  for (const [key, value] of Object.entries(rest)) yield ` "${key}":${JSON.stringify(value)},\n`;
  yield* list('commands', trace.commands.count, (row) => rows.command(row));
  yield ',\n';
  yield* list('hostCalls', trace.hostCalls.count, (row) => rows.hostCall(row));
  yield ',\n';
  if (trace.ranges.count > 0) {
    yield* list('ranges', trace.ranges.count, (row) => rows.range(row));
    yield ',\n';
  }
  yield* list('workGroups', trace.workGroups.length, (index) =>
    workGroupsJson(trace.workGroups[index]),
  );
  yield '}\n';
}
