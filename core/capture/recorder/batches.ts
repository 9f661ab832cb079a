import {
  STAMPS_PER_COMMAND,
  type CallShape,
  type CaptureEvent,
  type Changes,
  type CommandShape,
  type Description,
} from '../events.ts';
import type { HostClock, RowLists, Warning } from '../../trace/model.ts';
import { KernelNames } from './cuda/kernel-names.ts';
import type { RawStack } from './stack-frames.ts';

/** What an enqueue and any other call have in common, numbered as the trace numbers things. */
export interface HostCall {
  shape: number;
  thread: number;
  queue: number;
  start: number;
  end: number;
  stack: number;
  waitsFor: number[];
}

type Lists = Required<
  Pick<
    Description,
    | 'processes'
    | 'devices'
    | 'queues'
    | 'buffers'
    | 'threads'
    | 'commandShapes'
    | 'callShapes'
    | 'ranges'
    | 'builds'
  >
> & { warnings: Warning[] };

function emptyLists(): Lists {
  return {
    processes: [],
    devices: [],
    queues: [],
    buffers: [],
    threads: [],
    commandShapes: [],
    callShapes: [],
    ranges: [],
    builds: [],
    warnings: [],
  };
}

function columnsOf(calls: HostCall[]) {
  const count = calls.length;
  const shape = new Uint32Array(count);
  const thread = new Uint16Array(count);
  const queue = new Int32Array(count);
  const start = new Float64Array(count);
  const end = new Float64Array(count);
  const stack = new Uint32Array(count);
  const starts = new Uint32Array(count + 1);
  const values: number[] = [];
  for (let row = 0; row < count; row++) {
    const call = calls[row];
    shape[row] = call.shape;
    thread[row] = call.thread;
    queue[row] = call.queue;
    start[row] = call.start;
    end[row] = call.end;
    stack[row] = call.stack;
    for (const command of call.waitsFor) values.push(command);
    starts[row + 1] = values.length;
  }
  const waitsFor: RowLists = { starts, values: new Uint32Array(values) };
  return { shape, thread, queue, start, end, stack, waitsFor };
}

function emptyFinished() {
  return {
    command: [] as number[],
    status: [] as number[],
    seenAt: [] as number[],
    stampHalves: [] as number[],
  };
}

/** Gathers what all the processes of a recording did into one stream of capture events. */
export class Batches {
  readonly counts = {
    processes: 0,
    devices: 0,
    queues: 0,
    buffers: 0,
    threads: 0,
    commandShapes: 0,
    callShapes: 0,
    ranges: 0,
    builds: 0,
    warnings: 0,
    commands: 0,
  };
  /** Comes with the first process. */
  clock: HostClock | undefined;
  /** Calls name these by their place, from 1. */
  readonly stacks: RawStack[] = [];
  readonly warnedOf = new Set<string>();
  readonly kernelNames = new KernelNames();
  private lists = emptyLists();
  private changes: Changes = { processes: [], buffers: [] };
  private cpu: NonNullable<Description['cpu']> = { thread: [], at: [], ns: [] };
  private enqueued: HostCall[] = [];
  private blocking: number[] = [];
  private finished = emptyFinished();
  private calls: HostCall[] = [];
  private readonly callShapes = new Map<string, number>();
  private readonly warned = new Set<string>();
  private namedBuffers = 0;
  private hardwareQueues: number | undefined;

  /** The recorded part begins at `partStart`. */
  constructor(readonly partStart = 0) {}

  /** Gives the entry's number, which is also its `id` if it has one. */
  describe<List extends keyof Lists>(
    list: List,
    entryWith: (id: number) => Lists[List][number],
  ): number {
    const entries: Lists[List][number][] = this.lists[list];
    entries.push(entryWith(this.counts[list]));
    return this.counts[list]++;
  }

  change<List extends keyof Changes>(list: List, facts: Changes[List][number]): void {
    const changes: Changes[List][number][] = this.changes[list];
    changes.push(facts);
  }

  cpuReading(thread: number, at: number, ns: number): void {
    this.cpu.thread.push(thread);
    this.cpu.at.push(at);
    this.cpu.ns.push(ns);
  }

  /** Counts the program's own objects alone, so that `buffer 2` is the third that it made. */
  bufferName(kind: string): string {
    return `${kind} ${this.namedBuffers++}`;
  }

  commandShape(shape: CommandShape): number {
    return this.describe('commandShapes', () => shape);
  }

  callShape(shape: CallShape): number {
    const key = `${shape.kind} ${shape.name}`;
    const index = this.callShapes.get(key) ?? this.describe('callShapes', () => shape);
    this.callShapes.set(key, index);
    return index;
  }

  /** Comes with a device. Of several processes' limits the highest counts, which claims the least. */
  limitQueues(limit: number): void {
    this.hardwareQueues = Math.max(this.hardwareQueues ?? 0, limit);
  }

  warn(warning: Warning): void {
    if (!this.warned.has(warning.message)) this.describe('warnings', () => warning);
    this.warned.add(warning.message);
    this.warnedOf.add(warning.code);
  }

  /** Gives the command's number. */
  enqueue(call: HostCall, blocking: boolean): number {
    this.enqueued.push(call);
    this.blocking.push(blocking ? 1 : 0);
    return this.counts.commands++;
  }

  /** `stampHalves` holds the low and the high 32 bits of each stamp. */
  finish(command: number, status: number, seenAt: number, stampHalves?: Uint32Array): void {
    const { finished } = this;
    finished.command.push(command);
    finished.status.push(status);
    finished.seenAt.push(seenAt);
    for (let i = 0; i < 2 * STAMPS_PER_COMMAND; i++)
      finished.stampHalves.push(stampHalves?.[i] ?? 0);
  }

  call(call: HostCall): void {
    this.calls.push(call);
  }

  /** What has been gathered since the last time. No event refers to a later one. */
  take(): CaptureEvent[] {
    const events: CaptureEvent[] = [];
    const { hardwareQueues, clock, changes, cpu } = this;
    const lists = [...Object.values(this.lists), changes.processes, changes.buffers, cpu.at];
    if (lists.some((list) => list.length > 0))
      events.push({
        kind: 'describe',
        ...this.lists,
        changes,
        cpu,
        meta: { ...(hardwareQueues && { hardwareQueues }), ...(clock && { clock }) },
      });
    if (this.enqueued.length > 0) {
      const { start, end, ...columns } = columnsOf(this.enqueued);
      const blocking = new Uint8Array(this.blocking);
      events.push({ kind: 'enqueued', ...columns, blocking, callStart: start, callEnd: end });
    }
    if (this.finished.command.length > 0) {
      events.push({
        kind: 'finished',
        command: new Uint32Array(this.finished.command),
        status: new Int32Array(this.finished.status),
        seenAt: new Float64Array(this.finished.seenAt),
        stamps: new BigUint64Array(new Uint32Array(this.finished.stampHalves).buffer),
      });
    }
    if (this.calls.length > 0) events.push({ kind: 'calls', ...columnsOf(this.calls) });

    this.lists = emptyLists();
    this.changes = { processes: [], buffers: [] };
    this.cpu = { thread: [], at: [], ns: [] };
    this.enqueued = [];
    this.blocking = [];
    this.finished = emptyFinished();
    this.calls = [];
    return events;
  }
}
