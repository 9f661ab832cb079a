import { toFailure } from '../base/errors.ts';
import {
  blankCommand,
  blankHeader,
  blankHostCall,
  TraceBuilder,
  type TraceHeader,
} from '../trace/builder.ts';
import type { CaptureEvent, Description } from './events.ts';
import { mapHeaderTimes } from '../trace/header-times.ts';
import { ProgramFacts } from './program-facts.ts';
import { RawTables } from './raw-tables.ts';
import { judgeClocks, type DeviceClock, type Shapes } from './clock-trust.ts';
import { CommandTiming } from './command-timing.ts';
import { Dictionary } from '../trace/dictionary.ts';
import { falselyFailedRows } from './device-faults.ts';
import { Finishes } from './finishes.ts';
import { CallCode, NONE, StatusCode, TypeCode, type Trace, type Warning } from '../trace/model.ts';
import { sortedOrder } from '../trace/row-order.ts';
import { WarningTally } from '../trace/warnings.ts';

function append<T>(list: T[], more: T[] = []): void {
  for (const entry of more) list.push(entry);
}

function clockWarnings(clock: DeviceClock, device: string): Warning[] {
  if (!clock.trusted) {
    return [
      {
        code: 'false-timestamps',
        message: `The timestamps of ${device} are unusable: ${clock.reason}. The host’s clock stands in, so durations are rough: they include the driver’s overhead, and the host’s delay in noticing each end.`,
      },
    ];
  }
  if (!clock.fit || clock.fit.rate === 1) return [];
  const partsPerMillion = (Math.abs(clock.fit.rate - 1) * 1e6).toFixed(1);
  return [
    {
      code: 'clock-drift',
      message: `The clock of ${device} drifted ${partsPerMillion} parts in a million from the host’s, and its times were scaled to match.`,
    },
  ];
}

/** One capture, from its first event. */
class Assembly {
  private readonly header = blankHeader();
  private readonly captured = new RawTables();
  private readonly dictionary = new Dictionary();
  private readonly program = new ProgramFacts(this.header, this.dictionary);
  private readonly shapes: Shapes = { commands: [], calls: [] };
  /** For each shape, its columns' values. */
  private readonly commandCodes: {
    type: number;
    traits: number;
    bytes: number;
    call: number;
  }[] = [];
  private readonly callCodes: { kind: number; name: number }[] = [];
  private isFull = false;
  private beginsAtOrigin = false;
  private hostEnd: bigint | undefined;

  get commandCount(): number {
    return this.captured.commands.count;
  }

  /** A program that outgrows a trace keeps running, and its beginning is kept. */
  add(event: CaptureEvent): void {
    // Stacks come last, and are still of use to a trace that was cut short.
    if (this.isFull && !(event.kind === 'describe' && event.stacks)) return;
    try {
      if (event.kind === 'describe') this.describe(event);
      else if (event.kind === 'enqueued') this.captured.addEnqueued(event);
      else if (event.kind === 'finished') this.captured.addFinished(event);
      else this.captured.addCalls(event);
    } catch (error) {
      this.isFull = true;
      const message = `The recording stopped early. ${toFailure(error).message}`;
      this.header.warnings.push({ code: 'recording-stopped', message });
    }
  }

  private describe(event: Description): void {
    const { header, dictionary } = this;
    header.origin = event.hostOrigin ?? header.origin;
    this.hostEnd ??= event.hostEnd;
    this.beginsAtOrigin ||= event.beginsAtOrigin === true;
    append(
      header.devices,
      event.devices?.map((device) => ({ ...device, timing: 'device' })),
    );
    append(header.processes, event.processes);
    append(this.captured.queues, event.queues);
    append(header.buffers, event.buffers);
    append(header.threads, event.threads);
    append(header.workGroups, event.workGroups);
    append(header.warnings, event.warnings);
    header.meta = { ...header.meta, ...event.meta };
    this.program.describe(event);
    append(this.shapes.commands, event.commandShapes);
    append(this.shapes.calls, event.callShapes);
    for (const shape of event.commandShapes ?? []) {
      this.commandCodes.push({
        type: TypeCode[shape.type],
        traits: dictionary.traitsIndex(shape),
        bytes: shape.bytes ?? NaN,
        call: dictionary.nameIndex(shape.call),
      });
    }
    for (const { kind, name } of event.callShapes ?? [])
      this.callCodes.push({ kind: CallCode[kind], name: dictionary.nameIndex(name) });
  }

  build(ended: boolean): Trace {
    const builder = new TraceBuilder(this.dictionary);
    const tally = new WarningTally();
    const clocks = judgeClocks(this.captured, this.shapes, this.header.devices.length);
    const originNs = this.beginsAtOrigin ? 0 : this.earliestHostTime();
    this.addCommands(
      builder,
      new CommandTiming(
        this.captured,
        clocks,
        new Finishes(this.captured, this.shapes.calls),
        falselyFailedRows(this.captured, this.shapes.commands, this.header.devices),
        originNs,
        tally,
      ),
      ended ? tally : null,
    );
    this.addHostCalls(builder, originNs);
    this.program.addRanges(builder, originNs);
    return builder.finish(this.finishedHeader(clocks, originNs, tally));
  }

  private earliestHostTime(): number {
    const { commands, calls } = this.captured;
    let earliest = Infinity;
    for (let row = 0; row < commands.count; row++)
      earliest = Math.min(earliest, commands.columns.callStart[row]);
    for (let row = 0; row < calls.count; row++)
      earliest = Math.min(earliest, calls.columns.start[row]);
    return Number.isFinite(earliest) ? Math.floor(earliest) : 0;
  }

  /** For each shape. A buffer may get its name after the commands that are named after it. */
  private commandNames(): number[] {
    const { buffers } = this.header;
    return this.shapes.commands.map(({ name, namedAfter }) =>
      this.dictionary.nameIndex(namedAfter?.map((id) => buffers[id].name).join(' → ') ?? name),
    );
  }

  private addCommands(
    builder: TraceBuilder,
    timing: CommandTiming,
    tally: WarningTally | null,
  ): void {
    const { count, columns, listStarts, listValues } = this.captured.commands;
    const record = blankCommand();
    const where = (): string => `command ${record.id}`;
    const names = this.commandNames();
    builder.commands.reserve(count);
    for (let row = 0; row < count; row++) {
      const codes = this.commandCodes[columns.shape[row]];
      record.id = row;
      record.queue = columns.queue[row];
      record.type = codes.type;
      record.name = names[columns.shape[row]];
      record.traits = codes.traits;
      record.bytes = codes.bytes;
      timing.fill(record, row);
      if (record.status === StatusCode.unfinished)
        tally?.note(
          'unfinished',
          'The capture ended before every command was seen to finish',
          where,
        );
      if (record.status === StatusCode.failed)
        tally?.note(
          'failed',
          `A command failed with status ${this.captured.firstError?.status}, and it and those that wait for it have no times`,
          where,
        );
      builder.addCommand(record);
      for (let at = listStarts[row]; at < listStarts[row + 1]; at++)
        builder.addWait(listValues[at]);
    }
  }

  /** Merges the two lists by start, so that a single thread's calls need no sorting afterwards. */
  private addHostCalls(builder: TraceBuilder, originNs: number): void {
    const { commands, calls } = this.captured;
    const record = blankHostCall();
    const add = (start: number, end: number): void => {
      record.start = Math.round(start - originNs);
      record.end = Math.round(end - originNs);
      builder.addHostCall(record);
    };
    builder.hostCalls.reserve(commands.count + calls.count);

    let row = 0;
    const addEnqueuesUntil = (time: number): void => {
      const { shape, thread, blocking, callStart, callEnd, stack } = commands.columns;
      for (; row < commands.count && callStart[row] <= time; row++) {
        record.thread = thread[row];
        record.kind = blocking[row] ? CallCode['blocking-enqueue'] : CallCode.enqueue;
        record.name = this.commandCodes[shape[row]].call;
        record.command = row;
        record.queue = NONE;
        record.stack = this.program.stack(stack[row]);
        add(callStart[row], callEnd[row]);
      }
    };
    const { shape, thread, queue, start, end, stack } = calls.columns;
    const order = sortedOrder(start.subarray(0, calls.count));
    for (let i = 0; i < calls.count; i++) {
      const call = order ? order[i] : i;
      addEnqueuesUntil(start[call]);
      record.thread = thread[call];
      record.kind = this.callCodes[shape[call]].kind;
      record.name = this.callCodes[shape[call]].name;
      record.command = NaN;
      record.queue = queue[call];
      record.stack = this.program.stack(stack[call]);
      add(start[call], end[call]);
      for (let at = calls.listStarts[call]; at < calls.listStarts[call + 1]; at++)
        builder.addHostWait(calls.listValues[at]);
    }
    addEnqueuesUntil(Infinity);
  }

  private finishedHeader(
    clocks: DeviceClock[],
    originNs: number,
    tally: WarningTally,
  ): TraceHeader {
    const { header, hostEnd } = this;
    const origin = header.origin + BigInt(originNs);
    const warnings = tally.list();
    const wasCut = hostEnd !== undefined && warnings.some(({ code }) => code === 'unfinished');
    const facts = { ...header, ...this.program.tables() };
    const { meta, ...timed } = mapHeaderTimes(facts, (time) => time - originNs);
    return {
      ...facts,
      ...timed,
      origin,
      devices: header.devices.map((device, index) => ({
        ...device,
        timing: clocks[index].trusted ? 'device' : 'host',
      })),
      queues: [...this.captured.queues],
      workGroups: [...header.workGroups],
      warnings: [
        ...header.warnings,
        ...clocks.flatMap((clock, index) => clockWarnings(clock, header.devices[index].name)),
        ...warnings,
      ],
      meta: wasCut ? { ...meta, cutShortAtNs: Number(hostEnd - origin) } : meta,
    };
  }
}

/** Turns a stream of capture events into a Trace whose times are clean and on the host's clock. */
export class TraceCollector {
  private assembly = new Assembly();

  get commandCount(): number {
    return this.assembly.commandCount;
  }

  add(event: CaptureEvent): void {
    if (event.kind === 'describe' && event.hostOrigin !== undefined) this.assembly = new Assembly();
    this.assembly.add(event);
  }

  /** The trace so far, at a cost that grows with its length. Later stamps may move its times. */
  snapshot(): Trace {
    return this.assembly.build(false);
  }

  finish(): Trace {
    return this.assembly.build(true);
  }
}

/** The traces of one job, which numbers them from 0. */
export class JobTraces {
  private readonly collectors: (TraceCollector | undefined)[] = [];

  add({ trace, event }: { trace: number; event: CaptureEvent }): void {
    (this.collectors[trace] ??= new TraceCollector()).add(event);
  }

  snapshot(trace: number): Trace | null {
    return this.collectors[trace]?.snapshot() ?? null;
  }

  /** Null for a number that the job passed over. */
  finish(): (Trace | null)[] {
    return Array.from(this.collectors, (collector) => collector?.finish() ?? null);
  }
}
