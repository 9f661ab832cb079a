import type { Batches } from '../batches.ts';
import type { HostRecords } from '../host-records.ts';
import { DamagedRecord, entryOf, RecordKind, type RecordReader } from '../records.ts';
import { readFunction, readStreamCall, type DriverFunction } from './calls.ts';
import { Commands } from './commands.ts';
import { Pairing } from './pairing.ts';
import { Streams } from './streams.ts';
import { WorkReader } from './work.ts';

/** Decodes what native/cuda/recorder/ writes for one process. */
export class CudaDecoder {
  private readonly functions: (DriverFunction | undefined)[] = [];
  private readonly work = new WorkReader();
  private readonly streams: Streams;
  private readonly commands: Commands;
  private readonly pairing = new Pairing((call) => {
    // Without a context, the driver refused the call.
    if (this.streams.hasContext) this.commands.add(call);
  });

  /** `devices` leads from the process's numbers to the trace's. */
  constructor(
    private readonly batches: Batches,
    private readonly host: HostRecords,
    private readonly devices: readonly number[],
  ) {
    this.streams = new Streams(batches, () => host.process());
    this.commands = new Commands(batches, this.streams);
  }

  get hasWork(): boolean {
    return this.streams.hasContext;
  }

  read(kind: number, fields: RecordReader): void {
    const { streams, pairing } = this;
    switch (kind) {
      case RecordKind.cudaFunction: {
        const number = fields.u16();
        this.functions[number] = readFunction(fields);
        return;
      }
      case RecordKind.cudaContext:
        return streams.addContext(fields.u32(), entryOf(this.devices, fields.u32()), fields.u32());
      case RecordKind.cudaBlockingStream:
        return streams.addBlocking(fields.u32(), fields.u32());
      case RecordKind.cudaKernelName:
        this.work.kernelNames.push(this.batches.kernelNames.nameOf(fields.text()));
        return;
      case RecordKind.cudaCalls:
        while (fields.hasMore()) pairing.addCall(readStreamCall(fields, this.functions, this.host));
        return pairing.release();
      case RecordKind.cudaWork: {
        const seenAt = fields.time();
        while (fields.hasMore()) pairing.addWork(this.work.read(fields, seenAt));
        pairing.noteDelivery(seenAt);
        return pairing.release();
      }
      default:
        throw new DamagedRecord();
    }
  }

  noteQuiet(): void {
    this.pairing.noteQuiet();
    this.pairing.release();
  }

  end(): void {
    this.pairing.release(true);
    if (this.streams.hasContext) this.commands.end(this.pairing.takeUnclaimed());
  }
}
