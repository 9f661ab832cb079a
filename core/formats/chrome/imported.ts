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
  type TraceProcess,
  type TraceQueue,
  type Warning,
} from '../../trace/model.ts';
import { listIn, trackKey, type Slices } from './slices.ts';
import { resolveWaits, type PlacedCommand, type WaitingCall } from './waits.ts';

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

/** `from` and `to` are the letters that tools use: D for the device, H and M for the host's memory. */
export function copyKind(name: string, from: string, to: string): CommandKind {
  const direction = `${from}${to}`;
  // A is a CUDA array, which is on the device.
  return {
    name,
    type: /^[HM][DA]$/.test(direction) ? 'write' : /^[DA][HM]$/.test(direction) ? 'read' : 'copy',
  };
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

export interface ImportedCall extends WaitingCall {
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
  private readonly processes = new Numbering<string, TraceProcess>(
    TRACE_LIMITS.queues,
    'processes',
  );
  private readonly devices = new Numbering<string, TraceDevice>(TRACE_LIMITS.queues, 'devices');
  private readonly queues = new Numbering<string, TraceQueue>(TRACE_LIMITS.queues, 'queues');
  private readonly threads = new Numbering<number, HostThread>(TRACE_LIMITS.threads, 'threads');

  constructor(private readonly slices: Slices) {}

  /** Only for a pid that stands for a process: some tools number their devices by pids too. */
  process(pid: string): number {
    return this.processes.of(pid, (_, id) => ({
      id,
      name: this.slices.processNames.get(pid) ?? `process ${pid}`.trim(),
      pid: /^\d{1,15}$/.test(pid) ? Number(pid) : undefined,
    }));
  }

  device(key: string, describe: () => Omit<TraceDevice, 'id' | 'timing'>): number {
    return this.devices.of(key, (_, id) => ({ id, timing: 'device', ...describe() }));
  }

  queue(key: string, describe: (id: number) => Omit<TraceQueue, 'id'>): number {
    return this.queues.of(key, (_, id) => ({ id, ...describe(id) }));
  }

  warn(code: string, message: string): void {
    this.warnings.push({ code, message });
  }

  build(origin: bigint, warnings: Warning[]): Trace {
    const builder = new TraceBuilder();
    const commands = this.inEnqueueOrder();
    this.linkWaits(commands);
    this.addCalls(builder, this.addCommands(builder, commands));
    const processes = this.processes.entries;
    if (processes.length === 1) Object.assign(processes[0], this.slices.writer);
    return builder.finish({
      origin,
      anyOrigin: true,
      processes,
      devices: this.devices.entries,
      queues: this.queues.entries,
      threads: this.threads.entries,
      warnings: [...this.warnings, ...warnings],
      meta: { dependenciesUnknown: true },
    });
  }

  private inEnqueueOrder(): (ImportedCommand & PlacedCommand)[] {
    const { start } = this.slices.table.columns;
    const placed = this.commands
      .map((command) => Object.assign(command, { id: 0, enqueuedAt: NaN }))
      .sort((a, b) => start[a.slice] - start[b.slice]);
    // One that was launched before the recording began still precedes its queue's later commands.
    const nextOnQueue = this.queues.entries.map(() => Infinity);
    for (const command of placed.toReversed()) {
      const { slice, queue, call, queued } = command;
      const known = call === undefined ? queued : start[call];
      nextOnQueue[queue] = command.enqueuedAt = known ?? Math.min(start[slice], nextOnQueue[queue]);
    }
    placed.sort((a, b) => a.enqueuedAt - b.enqueuedAt).forEach((command, id) => (command.id = id));
    return placed;
  }

  private linkWaits(commands: PlacedCommand[]): void {
    const { columns } = this.slices.table;
    const commandsOf = new Map<number | undefined, PlacedCommand[]>();
    const callsOf = new Map<number, ImportedCall[]>();
    for (const call of this.untimed ? [] : this.calls) {
      if (call.sync)
        listIn(callsOf, this.process(this.slices.tracks[columns.track[call.slice]].pid)).push(call);
    }
    for (const command of callsOf.size > 0 ? commands : [])
      listIn(commandsOf, this.queues.entries[command.queue].process).push(command);
    for (const [process, calls] of callsOf)
      resolveWaits(commandsOf.get(process) ?? [], calls, columns);
  }

  /** Gives, for each slice that is a call, the id of the first command that it enqueued. */
  private addCommands(
    builder: TraceBuilder,
    commands: (ImportedCommand & PlacedCommand)[],
  ): Float64Array {
    const { start, end, bytes } = this.slices.table.columns;
    const commandOfCall = new Float64Array(this.slices.table.count).fill(NaN);
    const traitsOfKind = new Map<CommandKind, number>();
    const record = blankCommand();
    builder.commands.reserve(this.commands.length);
    for (const { id, slice, kind, queue, queued = NaN, submit = NaN, call, waitsFor } of commands) {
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
      for (const awaited of waitsFor ?? []) builder.addWait(awaited.id);
      if (call !== undefined && Number.isNaN(commandOfCall[call])) commandOfCall[call] = id;
    }
    return commandOfCall;
  }

  private addCalls(builder: TraceBuilder, commandOfCall: Float64Array): void {
    const { track, start, end } = this.slices.table.columns;
    const describeThread = (index: number, id: number): HostThread => {
      const place = this.slices.tracks[index];
      return {
        id,
        name: this.slices.threadNames.get(trackKey(place)) ?? `thread ${place.tid}`,
        process: this.process(place.pid),
      };
    };
    const record = blankHostCall();
    builder.hostCalls.reserve(this.calls.length);
    for (const { slice, name, kind, waitsFor = [] } of this.calls) {
      record.thread = this.threads.of(track[slice], describeThread);
      record.command = commandOfCall[slice];
      const enqueues = !Number.isNaN(record.command);
      if (kind === 'blocking-enqueue') record.kind = enqueues ? CallCode[kind] : CallCode.other;
      else
        record.kind = enqueues ? CallCode.enqueue : CallCode[waitsFor.length > 0 ? 'wait' : kind];
      record.name = builder.dictionary.nameIndex(name);
      record.start = start[slice];
      record.end = end[slice];
      builder.addHostCall(record);
      for (const awaited of waitsFor) builder.addHostWait(awaited.id);
    }
  }
}
