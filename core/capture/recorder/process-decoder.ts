import { STAMPS_PER_COMMAND, type CallShape } from '../events.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import {
  HOST_CALL_KINDS,
  NONE,
  type TraceBuffer,
  type TraceDevice,
  type TraceProcess,
} from '../../trace/model.ts';
import type { Batches, HostCall } from './batches.ts';
import { Captured } from './captured.ts';
import { CommandNumbers } from './command-numbers.ts';
import { Kernels } from './kernels.ts';
import { HOST_RANGES_DROPPED, noticeOf } from './notices.ts';
import { DamagedRecord, entryOf, RecordKind, RecordReader } from './records.ts';
import { readCommandShape } from './shapes.ts';

const BUFFER_NAMES = ['buffer', 'image', 'SVM', 'USM'];
/** `kHostBuffer` in native/opencl/recorder/records.h. */
const HOST_BUFFER = 0xffff_ffff;
/** Each new address makes a shape, and a loop that fills an array must not use up the trace's. */
const MOST_SHAPES_WITH_HOST_RANGES = 250_000;
const NVIDIA_PLATFORM = 'NVIDIA CUDA';
const NVIDIA_CONNECTIONS = { usual: 8, most: 32 };
const REMEMBERED_SHAPES = 65_536;
const latin1 = new TextDecoder('latin1');

interface CommandSlot {
  index: number;
  call: string;
  isUserEvent: boolean;
}

function deviceType(bits: number): TraceDevice['type'] {
  if (bits & 4) return 'gpu';
  if (bits & 2) return 'cpu';
  return bits & 8 ? 'accelerator' : 'other';
}

function wholeNumber(text: string): number | undefined {
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** Decodes the records of one process, and renumbers what they name as the whole trace does. */
export class ProcessDecoder {
  readonly captured = new Captured();
  readonly kernelNames = new Set<string>();

  private readonly batches: Batches;
  private facts: Omit<TraceProcess, 'id'> | null = null;
  private id: number | undefined;
  private isDamaged = false;
  private readonly threads = new Map<number, number>();
  private readonly devices: number[] = [];
  private readonly queues: number[] = [];
  private readonly buffers: TraceBuffer[] = [];
  private hostBuffer: TraceBuffer | undefined;
  private readonly kernels = new Kernels();
  private readonly commands = new CommandNumbers();
  private readonly commandSlots: (CommandSlot | undefined)[] = [];
  private readonly callSlots: ((CallShape & { index: number }) | undefined)[] = [];
  /** Two shapes that share a slot are written again at each turn. */
  private readonly knownShapes = new Map<string, CommandSlot>();
  /** The latest command, if its call is blocking: the driver may yet refuse it. */
  private held: { call: HostCall; name: string } | null = null;
  private readonly openCalls: HostCall[] = [];
  private readonly stampHalves = new Uint32Array(2 * STAMPS_PER_COMMAND);

  constructor(batches: Batches) {
    this.batches = batches;
  }

  /** Takes whole records. From the first that is damaged, the rest is ignored, with a warning. */
  read(records: Uint8Array): void {
    if (this.isDamaged) return;
    const reader = new RecordReader(records);
    try {
      for (let kind = reader.next(); kind !== null; kind = reader.next())
        this.readRecord(kind, reader);
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      this.giveUp();
    }
  }

  giveUp(): void {
    this.isDamaged = true;
    const label = this.facts ? `${this.facts.name} (process ${this.facts.pid})` : 'a process';
    this.batches.warn({
      code: 'damaged-records',
      message: `The records of ${label} are damaged, perhaps by a stray write in the program. What it did after that point is missing.`,
    });
  }

  /** The calls that are still open never returned. */
  end(): void {
    this.releaseHeld();
    for (const call of this.openCalls.splice(0)) this.batches.call(call);
  }

  private readRecord(kind: number, fields: RecordReader): void {
    switch (kind) {
      case RecordKind.enqueued:
        return this.readEnqueued(fields);
      case RecordKind.finished:
        return this.readFinished(fields);
      case RecordKind.returned:
        return this.readReturned(fields);
      case RecordKind.call:
        return this.readCall(fields);
      case RecordKind.commandShape:
        return this.readCommandSlot(fields);
      case RecordKind.callShape:
        return this.readCallSlot(fields);
      case RecordKind.process:
        return this.readProcess(fields);
      case RecordKind.thread:
        return this.readThread(fields);
      case RecordKind.device:
        return this.readDevice(fields);
      case RecordKind.queue:
        return this.readQueue(fields);
      case RecordKind.buffer:
        return this.readBuffer(fields);
      case RecordKind.source:
        return this.kernels.readSource(fields);
      case RecordKind.kernel:
        return this.kernels.readKernel(fields);
      case RecordKind.notice:
        return this.batches.warn(noticeOf(fields.u8(), fields.text()));
      case RecordKind.launch:
        return this.captured.read(fields);
      default:
        throw new DamagedRecord();
    }
  }

  private readProcess(fields: RecordReader): void {
    const [pid, name, host] = [fields.u32(), fields.text(), fields.text()];
    const [rank, rankCount] = [wholeNumber(fields.text()), wholeNumber(fields.text())];
    const place = rank !== undefined && { rank, ...(rankCount && { rankCount }) };
    this.facts = { name, pid, ...place, ...(host && { host }) };
    const [boot, wallOffset, errorNs] = [fields.text(), fields.text(), fields.time()];
    if (!/^-?\d+$/.test(wallOffset)) throw new DamagedRecord();
    this.batches.clock ??= { boot, wallOffset, ...(errorNs > 0 && { errorNs }) };
  }

  /** Its number in the trace. One that only lists the devices never gets one. */
  private process(): number {
    const { facts } = this;
    if (!facts) throw new DamagedRecord();
    return (this.id ??= this.batches.describe('processes', (id) => ({ id, ...facts })));
  }

  private readThread(fields: RecordReader): void {
    const tid = fields.u32();
    const name = `${fields.text()} ${tid}`;
    const last = TRACE_LIMITS.threads - 1;
    const { threads } = this.batches.counts;
    const thread = threads < last ? { name, process: this.process() } : { name: 'later threads' };
    if (threads <= last) this.batches.describe('threads', (id) => ({ id, ...thread }));
    this.threads.set(tid, Math.min(threads, last));
  }

  private readDevice(fields: RecordReader): void {
    const device = {
      name: fields.text(),
      platform: fields.text(),
      driver: fields.text(),
      type: deviceType(fields.u32()),
      computeUnits: fields.u32(),
      unifiedMemory: fields.flag(),
    };
    const connections = wholeNumber(fields.text()) || NVIDIA_CONNECTIONS.usual;
    if (device.platform === NVIDIA_PLATFORM)
      this.batches.limitQueues(Math.min(connections, NVIDIA_CONNECTIONS.most));
    this.devices.push(this.batches.describe('devices', (id) => ({ id, ...device })));
  }

  private readQueue(fields: RecordReader): void {
    const queue = {
      device: entryOf(this.devices, fields.u32()),
      outOfOrder: fields.flag(),
      outOfOrderAsked: fields.flag(),
      process: this.process(),
    };
    this.queues.push(this.batches.describe('queues', (id) => ({ id, ...queue })));
  }

  private readBuffer(fields: RecordReader): void {
    const name = this.batches.bufferName(entryOf(BUFFER_NAMES, fields.u8()));
    this.buffers.push(this.describeBuffer({ name, bytes: fields.u64() }));
  }

  private describeBuffer(facts: Omit<TraceBuffer, 'id'>): TraceBuffer {
    const buffer = { id: this.batches.counts.buffers, ...facts };
    this.batches.describe('buffers', () => buffer);
    return buffer;
  }

  private bufferOf(number: number, keepsHostRanges: boolean): TraceBuffer | null {
    if (number !== HOST_BUFFER) return entryOf(this.buffers, number);
    if (keepsHostRanges)
      return (this.hostBuffer ??= this.describeBuffer({ name: 'host memory', host: true }));
    this.batches.warn(HOST_RANGES_DROPPED);
    return null;
  }

  private readCommandSlot(fields: RecordReader): void {
    const slot = fields.u16();
    const keepsHostRanges = this.batches.counts.commandShapes < MOST_SHAPES_WITH_HOST_RANGES;
    const read = () =>
      readCommandShape(fields, this.kernels, (number) => this.bufferOf(number, keepsHostRanges));
    // Without their host ranges, shapes whose bytes differ can be the same.
    const stripped = keepsHostRanges ? null : read();
    const key = stripped ? JSON.stringify(stripped) : latin1.decode(fields.rest());
    let known = this.knownShapes.get(key);
    if (!known) {
      const shape = stripped ?? read();
      const index = this.batches.commandShape(shape);
      known = { index, call: shape.call, isUserEvent: shape.type === 'user' };
      if (shape.type === 'kernel') this.kernelNames.add(shape.name);
      if (this.knownShapes.size === REMEMBERED_SHAPES) this.knownShapes.clear();
      this.knownShapes.set(key, known);
    }
    this.commandSlots[slot] = known;
  }

  private readCallSlot(fields: RecordReader): void {
    const slot = fields.u16();
    const shape = { kind: entryOf(HOST_CALL_KINDS, fields.u8()), name: fields.text() };
    this.callSlots[slot] = { ...shape, index: this.batches.callShape(shape) };
  }

  private readHostCall(fields: RecordReader, shape: number): HostCall {
    const thread = this.threads.get(fields.u32());
    const ownQueue = fields.i32();
    const queue = ownQueue === NONE ? NONE : entryOf(this.queues, ownQueue);
    const start = fields.time();
    const end = fields.time(true);
    if (thread === undefined || end < start) throw new DamagedRecord();
    const waitsFor: number[] = [];
    for (let left = fields.u32(); left > 0; left--)
      waitsFor.push(this.commands.inTrace(fields.u32()));
    return { shape, thread, queue, start, end, waitsFor };
  }

  private readEnqueued(fields: RecordReader): void {
    this.releaseHeld();
    const slot = entryOf(this.commandSlots, fields.u16());
    const call = this.readHostCall(fields, slot.index);
    if (slot.isUserEvent !== (call.queue === NONE)) throw new DamagedRecord();
    if (Number.isNaN(call.end)) this.held = { call, name: slot.call };
    else this.commands.add(this.batches.enqueue(call, false));
  }

  /** For when the process has been quiet for a while: a call that blocks that long was accepted. */
  releaseHeld(): void {
    if (this.held) this.commands.add(this.batches.enqueue(this.held.call, true));
    this.held = null;
  }

  private readReturned(fields: RecordReader): void {
    const [command, status, end] = [fields.u32(), fields.i32(), fields.time()];
    if (!this.held || command !== this.commands.count) {
      if (status < 0) this.batches.finish(this.commands.inTrace(command), status, end);
      return;
    }
    const { call, name } = this.held;
    if (end < call.start) throw new DamagedRecord();
    call.end = end;
    if (status === 0) return this.releaseHeld();
    this.batches.call({ ...call, shape: this.failedShape({ name, kind: 'other' }, status) });
    this.commands.add(NONE);
    this.held = null;
  }

  private readFinished(fields: RecordReader): void {
    const command = fields.u32();
    const status = fields.i32();
    const seenAt = fields.time();
    for (let i = 0; i < this.stampHalves.length; i++) this.stampHalves[i] = fields.u32();
    this.batches.finish(this.commands.inTrace(command), status, seenAt, this.stampHalves);
    this.captured.noteFinished(command, status);
  }

  private readCall(fields: RecordReader): void {
    const slot = entryOf(this.callSlots, fields.u16());
    const call = this.readHostCall(fields, slot.index);
    const status = fields.i32();
    if (Number.isNaN(call.end)) {
      this.openCalls.push(call);
      return;
    }
    const open = this.openCalls.findLastIndex(
      ({ thread, start }) => thread === call.thread && start === call.start,
    );
    if (open >= 0) this.openCalls.splice(open, 1);
    if (status !== 0) call.shape = this.failedShape(slot, status);
    this.batches.call(call);
  }

  /** A wait that failed orders nothing. */
  private failedShape({ name, kind }: CallShape, status: number): number {
    return this.batches.callShape({
      name: `${name} (error ${status})`,
      kind: kind === 'build' ? kind : 'other',
    });
  }
}
