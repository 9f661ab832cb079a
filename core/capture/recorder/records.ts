/**
 * The records that the recorder writes. Each is a kind (u8), the length of its fields (u32),
 * and the fields. A list or a text begins with its length (u32); times are f64.
 */
export const RecordKind = {
  /** pid u32, name, host, rank and their count (texts, as the environment gave them), a `HostClock`'s boot, wallOffset, error (0 if unknown), start */
  process: 1,
  /** tid u32, name */
  thread: 2,
  /** name, platform, driver, cl_device_type u32, compute units u32, unified memory u8, CUDA_DEVICE_MAX_CONNECTIONS */
  device: 3,
  /** device u32, out of order u8, out of order asked u8 */
  queue: 4,
  /** kind u8, bytes u64, shared with the host u8, created, stack u32 */
  buffer: 5,
  /** slot u16, and what shapes.ts reads */
  commandShape: 6,
  /** slot u16, kind u8, name */
  callShape: 7,
  /** slot u16, tid u32, queue i32, start, end (NaN before a blocking call), stack u32, commands waited for */
  enqueued: 8,
  /** Of a blocking enqueue: command u32, status i32, end */
  returned: 9,
  /** status i32, seen at, five stamps' high halves u32; then for each command: u32, and the low halves */
  finished: 10,
  /** As `enqueued`, then status i32. A long call comes twice, first with no end. */
  call: 11,
  /** code u8, detail */
  notice: 12,
  /** What captured.ts reads */
  launch: 13,
  /** text, build options */
  source: 14,
  /** name, its pointer arguments' names (empty for the others), has qualifiers u8, the sources of its program */
  kernel: 15,
  /** The process has loaded OpenCL or CUDA. No fields. */
  loaded: 16,
  /** path */
  module: 17,
  /** A list of module u32 and offset u64, then Python's frames to the end: function, file, line i32 */
  stack: 18,
  /** tid u32, time, the thread's CPU time */
  cpu: 19,
  /** time, the process's CPU time */
  exit: 20,
  /** buffer u32, time */
  released: 21,
  /** tid u32, start, status i32, form u8, digest u64, options, log */
  build: 22,
  /** id u64, tid u32, start, domain, name */
  rangeBegin: 23,
  /** id u64, end */
  rangeEnd: 24,
  /** How many commands came before the recorded part, u64 */
  commandsBefore: 25,
  /** number u16, role u8, name */
  cudaFunction: 26,
  /** id u32, device u32, its default stream u32 */
  cudaContext: 27,
  /** stream u32, context u32 */
  cudaBlockingStream: 28,
  /** To the end, what cuda/calls.ts reads */
  cudaCalls: 29,
  /** The demangled name. They are numbered from 0. */
  cudaKernelName: 30,
  /** seen at, then to the end what cuda/work.ts reads */
  cudaWork: 31,
} as const;

/** The records lie in the recorded program's memory, where a stray write can reach them. */
export class DamagedRecord extends Error {}

export function entryOf<T>(list: ArrayLike<T | undefined>, index: number): T {
  const entry = list[index];
  if (entry === undefined) throw new DamagedRecord();
  return entry;
}

const utf8 = new TextDecoder();

/** Steps through whole records, and through the fields of each. */
export class RecordReader {
  private readonly data: Uint8Array;
  private readonly view: DataView;
  private at = 0;
  private end = 0;

  constructor(data: Uint8Array) {
    this.data = data;
    this.view = new DataView(data.buffer, data.byteOffset, data.byteLength);
  }

  /** Moves to the next record and gives its kind; null after the last. */
  next(): number | null {
    this.at = this.end;
    if (this.at === this.data.length) return null;
    this.end = this.data.length;
    const kind = this.u8();
    const length = this.u32();
    if (length > this.end - this.at) throw new DamagedRecord();
    this.end = this.at + length;
    return kind;
  }

  private take(bytes: number): number {
    const { at } = this;
    if (bytes > this.end - at) throw new DamagedRecord();
    this.at += bytes;
    return at;
  }

  hasMore(): boolean {
    return this.at < this.end;
  }

  skip(bytes: number): void {
    this.take(bytes);
  }

  u8(): number {
    return this.data[this.take(1)];
  }

  flag(): boolean {
    return this.u8() !== 0;
  }

  u16(): number {
    return this.view.getUint16(this.take(2), true);
  }

  u32(): number {
    return this.view.getUint32(this.take(4), true);
  }

  i32(): number {
    return this.view.getInt32(this.take(4), true);
  }

  /** A size, which is exact below 2^53. */
  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }

  /** NaN only where `mayBeMissing`. */
  time(mayBeMissing = false): number {
    const time = this.view.getFloat64(this.take(8), true);
    if ((time >= 0 && time <= Number.MAX_SAFE_INTEGER) || (mayBeMissing && Number.isNaN(time)))
      return time;
    throw new DamagedRecord();
  }

  /** A view of the reader's own memory. */
  bytes(): Uint8Array {
    const length = this.u32();
    return this.data.subarray(this.take(length), this.at);
  }

  text(): string {
    return utf8.decode(this.bytes());
  }

  list<T>(readEntry: () => T): T[] {
    const entries: T[] = [];
    for (let left = this.u32(); left > 0; left--) entries.push(readEntry());
    return entries;
  }

  /** The fields that have not been read, without reading them. */
  rest(): Uint8Array {
    return this.data.subarray(this.at, this.end);
  }
}
