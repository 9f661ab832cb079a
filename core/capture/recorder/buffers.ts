import type { TraceBuffer } from '../../trace/model.ts';
import type { Batches } from './batches.ts';
import { DamagedRecord, entryOf, type RecordReader } from './records.ts';

const KINDS = ['buffer', 'image', 'SVM', 'USM'];

interface Name {
  argument: string;
  /** 1 for the first of the living buffers that were passed as this argument. */
  count: number;
}

/** A name returns when its buffer is released, so one that is made anew in each turn keeps it. */
class Names {
  private readonly uses = new Map<string, { highest: number; free: number[] }>();

  take(argument: string): Name {
    const use = this.uses.get(argument) ?? { highest: 0, free: [] };
    this.uses.set(argument, use);
    return { argument, count: use.free.shift() ?? ++use.highest };
  }

  giveBack({ argument, count }: Name): void {
    const free = this.uses.get(argument)?.free ?? [];
    free.splice(free.findLastIndex((other) => other < count) + 1, 0, count);
  }
}

/** The buffers of one process, by its own numbers for them. */
export class Buffers {
  private count = 0;
  private readonly described = new Map<number, TraceBuffer>();
  /** Made before the recorded part. Those that do not live to see it stay out of the trace. */
  private readonly early = new Map<number, Omit<TraceBuffer, 'id'>>();
  private readonly names = new Names();
  private readonly namesById = new Map<number, Name>();
  private host: TraceBuffer | undefined;

  constructor(
    private readonly batches: Batches,
    private readonly process: () => number,
  ) {}

  read(fields: RecordReader, stackOf: (number: number) => number): void {
    const kind = entryOf(KINDS, fields.u8());
    const [bytes, shared, created] = [fields.u64(), fields.flag(), fields.time()];
    const stack = stackOf(fields.u32());
    const name = this.batches.bufferName(kind);
    const facts = { name, bytes, created, ...(shared && { shared }), ...(stack && { stack }) };
    this.early.set(this.count++, facts);
    if (created >= this.batches.partStart) this.get(this.count - 1);
  }

  readRelease(fields: RecordReader): void {
    const [number, released] = [fields.u32(), fields.time()];
    if (released < this.batches.partStart && this.early.delete(number)) return;
    const { id } = this.get(number);
    this.batches.change('buffers', { id, released });
    const name = this.namesById.get(id);
    if (name) this.names.giveBack(name);
  }

  get(number: number): TraceBuffer {
    const known = this.described.get(number);
    if (known) return known;
    const facts = this.early.get(number);
    if (!facts) throw new DamagedRecord();
    const buffer = this.describe({ ...facts, process: this.process() });
    this.early.delete(number);
    this.described.set(number, buffer);
    return buffer;
  }

  hostMemory(): TraceBuffer {
    return (this.host ??= this.describe({ name: 'host memory', host: true }));
  }

  /** The first argument that a buffer is launched as names it. */
  nameAfter({ id }: TraceBuffer, argument: string): void {
    if (this.namesById.has(id)) return;
    const name = this.names.take(argument);
    this.namesById.set(id, name);
    this.batches.change('buffers', {
      id,
      name: name.count > 1 ? `${argument} (${name.count})` : argument,
    });
  }

  end(): void {
    for (const number of [...this.early.keys()]) this.get(number);
  }

  private describe(facts: Omit<TraceBuffer, 'id'>): TraceBuffer {
    const buffer = { id: this.batches.counts.buffers, ...facts };
    this.batches.describe('buffers', () => buffer);
    return buffer;
  }
}
