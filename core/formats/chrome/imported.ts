import { blankCommand, blankHostCall, TraceBuilder } from '../../trace/builder.ts';
import { Numbering } from '../../trace/dictionary.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import {
  CallCode,
  StatusCode,
  TypeCode,
  type CommandTraits,
  type CommandType,
  type HostCallKind,
  type HostThread,
  type Trace,
  type TraceDevice,
  type TraceQueue,
  type Warning,
} from '../../trace/model.ts';
import { sortedOrder } from '../../trace/row-order.ts';
import { trackKey, type Slices } from './slices.ts';

/** One way of writing Chrome trace JSON. */
export interface Dialect {
  recognises(slices: Slices): boolean;
  convert(slices: Slices, into: Imported): void;
}

export interface CommandKind extends CommandTraits {
  type: CommandType;
  name: string;
  bytes?: number;
}

export interface ImportedCommand {
  /** The slice in which it ran. */
  slice: number;
  kind: CommandKind;
  queue: number;
  queued?: number;
  submit?: number;
  /** The slice of the host call that enqueued it. */
  call?: number;
}

export interface ImportedCall {
  slice: number;
  name: string;
  kind: HostCallKind;
}

/** What a dialect has made of the slices. */
export class Imported {
  readonly commands: ImportedCommand[] = [];
  readonly calls: ImportedCall[] = [];
  /** Set where the durations in the file are known to be false. */
  untimed = false;
  private readonly warnings: Warning[] = [];
  private readonly devices = new Numbering<string, TraceDevice>(TRACE_LIMITS.queues, 'devices');
  private readonly queues = new Numbering<string, TraceQueue>(TRACE_LIMITS.queues, 'queues');
  private readonly threads = new Numbering<number, HostThread>(TRACE_LIMITS.threads, 'threads');

  constructor(private readonly slices: Slices) {}

  device(key: string, describe: () => Omit<TraceDevice, 'id' | 'timing'>): number {
    return this.devices.of(key, (_, id) => ({ id, timing: 'device', ...describe() }));
  }

  queue(key: string, describe: () => Omit<TraceQueue, 'id'>): number {
    return this.queues.of(key, (_, id) => ({ id, ...describe() }));
  }

  warn(code: string, message: string): void {
    this.warnings.push({ code, message });
  }

  build(origin: bigint, warnings: Warning[]): Trace {
    const builder = new TraceBuilder();
    this.addCalls(builder, this.addCommands(builder));
    return builder.finish({
      origin,
      anyOrigin: true,
      devices: this.devices.entries,
      queues: this.queues.entries,
      threads: this.threads.entries,
      warnings: [...this.warnings, ...warnings],
      meta: { dependenciesUnknown: true },
    });
  }

  /** Numbers the commands in the order of their enqueues where the file tells it, else of their starts. */
  private addCommands(builder: TraceBuilder): Float64Array {
    const { start, end, bytes } = this.slices.table.columns;
    const enqueuedAt = ({ call, queued }: ImportedCommand): number | undefined =>
      call === undefined ? queued : start[call];
    const allKnown = this.commands.every((command) => enqueuedAt(command) !== undefined);
    const order = sortedOrder(
      Float64Array.from(
        this.commands,
        (command) => (allKnown ? enqueuedAt(command) : undefined) ?? start[command.slice],
      ),
    );
    const commandOfCall = new Float64Array(this.slices.table.count).fill(NaN);
    const traitsOfKind = new Map<CommandKind, number>();
    const record = blankCommand();
    builder.commands.reserve(this.commands.length);
    for (let id = 0; id < this.commands.length; id++) {
      const {
        slice,
        kind,
        queue,
        queued = NaN,
        submit = NaN,
        call,
      } = this.commands[order ? order[id] : id];
      const timed = this.untimed ? NaN : 0;
      record.id = id;
      record.queue = queue;
      record.type = TypeCode[kind.type];
      record.status = Number.isNaN(end[slice]) ? StatusCode.unfinished : StatusCode.complete;
      record.name = builder.dictionary.nameIndex(kind.name);
      record.traits = traitsOfKind.get(kind) ?? builder.dictionary.traitsIndex(kind);
      traitsOfKind.set(kind, record.traits);
      record.bytes = kind.bytes ?? bytes[slice];
      // Without this, the analysis would blame the driver for a host that was late.
      const calledAt = call !== undefined && start[call] <= start[slice] ? start[call] : NaN;
      record.queued = (Number.isNaN(queued) ? calledAt : queued) + timed;
      record.submit = submit + timed;
      record.start = start[slice] + timed;
      record.end = end[slice] + timed;
      builder.addCommand(record);
      if (call !== undefined && Number.isNaN(commandOfCall[call])) commandOfCall[call] = id;
    }
    return commandOfCall;
  }

  private addCalls(builder: TraceBuilder, commandOfCall: Float64Array): void {
    const { track, start, end } = this.slices.table.columns;
    const describeThread = (index: number, id: number): HostThread => {
      const place = this.slices.tracks[index];
      return { id, name: this.slices.threadNames.get(trackKey(place)) ?? `thread ${place.tid}` };
    };
    const record = blankHostCall();
    builder.hostCalls.reserve(this.calls.length);
    for (const { slice, name, kind } of this.calls) {
      record.thread = this.threads.of(track[slice], describeThread);
      record.command = commandOfCall[slice];
      const enqueues = !Number.isNaN(record.command);
      if (kind === 'blocking-enqueue') record.kind = enqueues ? CallCode[kind] : CallCode.other;
      else record.kind = enqueues ? CallCode.enqueue : CallCode[kind];
      record.name = builder.dictionary.nameIndex(name);
      record.start = start[slice];
      record.end = end[slice];
      builder.addHostCall(record);
    }
  }
}

/** Slices by the id that joins a host call to its command. Each process counts on its own. */
export class SlicesByLink {
  private readonly byScope = new Map<string, Map<number, number>>();

  set(scope: string, link: number, slice: number): void {
    if (Number.isNaN(link)) return;
    const slices = this.byScope.get(scope) ?? new Map<number, number>();
    this.byScope.set(scope, slices.set(link, slice));
  }

  get(scope: string, link: number): number | undefined {
    return this.byScope.get(scope)?.get(link);
  }
}
