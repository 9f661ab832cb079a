import { STAMPS_PER_COMMAND, type CallShape } from '../events.ts';
import {
  CUDA_PLATFORM,
  HOST_CALL_KINDS,
  NONE,
  type HostCallKind,
  type TraceBuffer,
  type TraceDevice,
} from '../../trace/model.ts';
import { Admission } from './admission.ts';
import type { Batches, HostCall } from './batches.ts';
import { Buffers } from './buffers.ts';
import { Captured } from './captured.ts';
import { CommandNumbers } from './command-numbers.ts';
import { CudaDecoder } from './cuda/decoder.ts';
import { HostRecords, wholeNumber } from './host-records.ts';
import { Kernels } from './kernels.ts';
import { HOST_RANGES_DROPPED, noticeOf } from './notices.ts';
import { DamagedRecord, entryOf, RecordKind, RecordReader } from './records.ts';
import { readCommandShape } from './shapes.ts';

/** `kHostBuffer` in native/shared/recorder/records.h. */
const HOST_BUFFER = 0xffff_ffff;
/** Each new address makes a shape, and a loop that fills an array must not use up the trace's. */
const MOST_SHAPES_WITH_HOST_RANGES = 250_000;
const NVIDIA_PLATFORMS = ['NVIDIA CUDA', CUDA_PLATFORM];
const NVIDIA_CONNECTIONS = { usual: 8, most: 32 };
const REMEMBERED_SHAPES = 65_536;
const ORDERING_KINDS: HostCallKind[] = ['finish', 'wait', 'flush'];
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

/** Decodes the records of one process, and renumbers what they name as the whole trace does. */
export class ProcessDecoder {
  readonly captured = new Captured();
  readonly kernelNames = new Set<string>();

  private readonly batches: Batches;
  private readonly admission = new Admission();
  private readonly host: HostRecords;
  private isDamaged = false;
  private readonly devices: number[] = [];
  private readonly queues: number[] = [];
  private readonly buffers: Buffers;
  private readonly cuda: CudaDecoder;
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
    this.host = new HostRecords(batches);
    this.buffers = new Buffers(batches, () => this.host.process());
    this.cuda = new CudaDecoder(batches, this.host, this.devices);
  }

  get hasLoadedDriver(): boolean {
    return !this.admission.lacksDriver;
  }

  get hasCudaWork(): boolean {
    return this.cuda.hasWork;
  }

  /** Takes whole records. From the first that is damaged, the rest is ignored, with a warning. */
  read(records: Uint8Array): void {
    if (this.isDamaged) return;
    try {
      for (const admitted of this.admission.pass(records)) {
        const reader = new RecordReader(admitted);
        for (let kind = reader.next(); kind !== null; kind = reader.next())
          this.readRecord(kind, reader);
      }
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      this.giveUp();
    }
  }

  giveUp(): void {
    this.isDamaged = true;
    const { facts } = this.host;
    const label = facts ? `${facts.name} (process ${facts.pid})` : 'a process';
    this.batches.warn({
      code: 'damaged-records',
      message: `The records of ${label} are damaged, perhaps by a stray write in the program. What it did after that point is missing.`,
    });
  }

  /** The calls that are still open never returned. `endedAt` is the process's end, if that is known. */
  end(endedAt?: number): void {
    this.cuda.end();
    this.buffers.end();
    this.host.end(endedAt);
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
        return this.host.readProcess(fields);
      case RecordKind.thread:
        return this.host.readThread(fields);
      case RecordKind.device:
        return this.readDevice(fields);
      case RecordKind.queue:
        return this.readQueue(fields);
      case RecordKind.buffer:
        return this.buffers.read(fields, (number) => this.host.stack(number));
      case RecordKind.released:
        return this.buffers.readRelease(fields);
      case RecordKind.cpu:
        return this.host.readCpu(fields);
      case RecordKind.rangeBegin:
        return this.host.readRangeBegin(fields);
      case RecordKind.rangeEnd:
        return this.host.readRangeEnd(fields);
      case RecordKind.module:
        return this.host.readModule(fields);
      case RecordKind.stack:
        return this.host.readStack(fields);
      case RecordKind.build:
        return this.host.readBuild(fields);
      case RecordKind.exit:
        return this.host.readExit(fields);
      case RecordKind.commandsBefore:
        return this.host.readCommandsBefore(fields);
      case RecordKind.loaded:
        return;
      case RecordKind.source:
        return this.kernels.readSource(fields);
      case RecordKind.kernel:
        return this.kernels.readKernel(fields);
      case RecordKind.notice:
        return this.batches.warn(noticeOf(fields.u8(), fields.text()));
      case RecordKind.launch:
        return this.captured.read(fields);
      default:
        return this.cuda.read(kind, fields);
    }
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
    if (NVIDIA_PLATFORMS.includes(device.platform))
      this.batches.limitQueues(Math.min(connections, NVIDIA_CONNECTIONS.most));
    this.devices.push(this.batches.describe('devices', (id) => ({ id, ...device })));
  }

  private readQueue(fields: RecordReader): void {
    const queue = {
      device: entryOf(this.devices, fields.u32()),
      outOfOrder: fields.flag(),
      outOfOrderAsked: fields.flag(),
      process: this.host.process(),
    };
    this.queues.push(this.batches.describe('queues', (id) => ({ id, ...queue })));
  }

  private bufferOf(number: number, keepsHostRanges: boolean): TraceBuffer | null {
    if (number !== HOST_BUFFER) return this.buffers.get(number);
    if (keepsHostRanges) return this.buffers.hostMemory();
    this.batches.warn(HOST_RANGES_DROPPED);
    return null;
  }

  private readCommandSlot(fields: RecordReader): void {
    const slot = fields.u16();
    const keepsHostRanges = this.batches.counts.commandShapes < MOST_SHAPES_WITH_HOST_RANGES;
    const read = () =>
      readCommandShape(
        fields,
        this.kernels,
        (number) => this.bufferOf(number, keepsHostRanges),
        (buffer, argument) => this.buffers.nameAfter(buffer, argument),
      );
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
    const thread = this.host.thread(fields.u32());
    const ownQueue = fields.i32();
    const queue = ownQueue === NONE ? NONE : entryOf(this.queues, ownQueue);
    const start = fields.time();
    const end = fields.time(true);
    const stack = this.host.stack(fields.u32());
    if (end < start) throw new DamagedRecord();
    const waitsFor: number[] = [];
    for (let left = fields.u32(); left > 0; left--)
      waitsFor.push(this.commands.inTrace(fields.u32()));
    return { shape, thread, queue, start, end, stack, waitsFor };
  }

  private readEnqueued(fields: RecordReader): void {
    this.releaseHeld();
    const slot = entryOf(this.commandSlots, fields.u16());
    const call = this.readHostCall(fields, slot.index);
    if (slot.isUserEvent !== (call.queue === NONE)) throw new DamagedRecord();
    if (Number.isNaN(call.end)) this.held = { call, name: slot.call };
    else this.commands.add(this.batches.enqueue(call, false));
  }

  /** A call that blocks for a while was accepted, and CUPTI has delivered what was complete. */
  noteQuiet(): void {
    this.releaseHeld();
    this.cuda.noteQuiet();
  }

  private releaseHeld(): void {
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
    const halves = this.stampHalves;
    const status = fields.i32();
    const seenAt = fields.time();
    for (let high = 1; high < halves.length; high += 2) halves[high] = fields.u32();
    while (fields.hasMore()) {
      const command = fields.u32();
      for (let low = 0; low < halves.length; low += 2) halves[low] = fields.u32();
      this.batches.finish(this.commands.inTrace(command), status, seenAt, halves);
      this.captured.noteFinished(command, status);
    }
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
      kind: ORDERING_KINDS.includes(kind) ? 'other' : kind,
    });
  }
}
