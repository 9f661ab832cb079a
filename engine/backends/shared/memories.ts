import type { DeviceInfo } from '#core/workload/device/model.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { Contents, MemoryRange, MemorySpec } from '#core/workload/plan/model.ts';
import { generateContents, type Elements, type Pattern } from '#core/workload/plan/contents.ts';
import { imageRegion } from '#core/workload/plan/images.ts';
import { countOf } from '#core/base/units.ts';
import { addon, type BufferFunctions, type Handle, type NativePlace } from './addon.ts';
import { readContents } from '#system/data-files/read.ts';
import { explained, type CallExplainer } from './call-failure.ts';
import { sizeProblem } from './room.ts';

export type SpecOf<Kind> = Extract<MemorySpec, { kind: Kind }>;

export interface Memory {
  spec: MemorySpec;
  handle: Handle<'memory'>;
  /** The memory that holds its bytes, and where in it they begin. */
  root: MemorySpec;
  offset: number;
}

/** One API's ways to make memory. */
export interface Allocator {
  functions: BufferFunctions;
  createImage(spec: SpecOf<'image'>): Promise<Handle<'memory'>>;
  callError: CallExplainer;
}

const READ_PIECE_BYTES = 16 * 1024 ** 2;

export function patternOf(contents: Contents, elements: Elements, channels?: string): Pattern {
  return contents.kind === 'file'
    ? readContents(contents, elements, channels)
    : generateContents(contents, elements);
}

export async function fill(
  handle: Handle<'memory'>,
  pieces: Iterable<Uint8Array>,
): Promise<Handle<'memory'>> {
  try {
    let offset = 0;
    for (const piece of pieces) {
      addon().setContents(handle, offset, piece);
      offset += piece.length;
    }
    await addon().uploadContents(handle);
    return handle;
  } catch (error) {
    addon().release(handle);
    throw error;
  }
}

/** A context's buffers and images, by name. */
export class Memories {
  private readonly byName = new Map<string, Memory>();
  private scratch = new Uint8Array();

  constructor(
    private readonly context: Handle<'context'>,
    private readonly devices: DeviceInfo[],
    private readonly allocator: Allocator,
  ) {}

  get(name: string): Memory {
    const memory = this.byName.get(name);
    if (!memory) throw inputError(`There is no buffer or image named "${name}".`);
    return memory;
  }

  async allocate(spec: MemorySpec): Promise<void> {
    const problem = sizeProblem(spec, this.devices);
    if (problem) throw problem;
    this.free(spec.name);
    try {
      if (spec.kind === 'sub-buffer') {
        this.byName.set(spec.name, this.createSubBuffer(spec));
      } else {
        const handle = await (spec.kind === 'image'
          ? this.allocator.createImage(spec)
          : this.createBuffer(spec));
        this.byName.set(spec.name, { spec, handle, root: spec, offset: 0 });
      }
    } catch (error) {
      if (!(error instanceof ClscopeError))
        throw explained(error, this.allocator.callError, `${spec.kind} "${spec.name}"`);
      throw new ClscopeError({ ...error.failure, message: `"${spec.name}": ${error.message}` });
    }
  }

  free(name: string): void {
    const memory = this.byName.get(name);
    if (memory) addon().release(memory.handle);
    this.byName.delete(name);
  }

  freeAll(): void {
    for (const name of this.byName.keys()) this.free(name);
  }

  place(range: MemoryRange): NativePlace {
    const { spec, handle } = this.get(range.memory);
    const { offset, bytes } = range;
    if (offset < 0 || bytes < 1 || offset + bytes > spec.bytes) {
      throw inputError(
        `Bytes ${offset} to ${offset + bytes} are not a part of "${spec.name}", which has ${spec.bytes}.`,
      );
    }
    return {
      memory: handle,
      offset,
      bytes,
      ...(spec.kind === 'image' && imageRegion(spec, range)),
    };
  }

  *read(name: string, side: 'device' | 'host'): Iterable<Uint8Array> {
    const { spec } = this.get(name);
    // Pieces end on whole elements, so that each can be decoded alone.
    const step =
      spec.kind === 'image'
        ? spec.bytes
        : Math.ceil(READ_PIECE_BYTES / spec.element.bytes) * spec.element.bytes;
    for (let offset = 0; offset < spec.bytes; offset += step) {
      yield this.readInto(new Uint8Array(Math.min(step, spec.bytes - offset)), name, side, offset);
    }
  }

  stillHolds(name: string, side: 'device' | 'host', pieces: Uint8Array[]): boolean {
    let offset = 0;
    for (const piece of pieces) {
      if (this.scratch.length < piece.length) this.scratch = new Uint8Array(piece.length);
      const now = this.readInto(this.scratch.subarray(0, piece.length), name, side, offset);
      if (Buffer.compare(piece, now) !== 0) return false;
      offset += piece.length;
    }
    return offset === this.get(name).spec.bytes;
  }

  private readInto(piece: Uint8Array, name: string, side: 'device' | 'host', offset: number) {
    const { handle } = this.get(name);
    try {
      addon().readMemory(handle, side, offset, piece);
    } catch (error) {
      throw explained(error, this.allocator.callError, `"${name}"`);
    }
    return piece;
  }

  private createBuffer({
    bytes,
    element,
    contents,
    host,
  }: SpecOf<'buffer'>): Promise<Handle<'memory'>> {
    if (bytes % element.bytes !== 0) {
      throw inputError(`${countOf(bytes, 'byte')} are not a whole number of ${element.name}.`);
    }
    const pattern = patternOf(contents, { layout: element, count: bytes / element.bytes });
    const handle = this.allocator.functions.createBuffer(this.context, bytes, pattern.bytes, host);
    return fill(handle, pattern.pieces);
  }

  private createSubBuffer(spec: SpecOf<'sub-buffer'>): Memory {
    const parent = this.get(spec.parent);
    if (parent.spec.kind !== 'buffer')
      throw inputError(`Its parent "${spec.parent}" is not a whole buffer.`);
    this.place({ memory: spec.parent, offset: spec.offset, bytes: spec.bytes });
    const alignment = Math.max(1, ...this.devices.map((device) => device.alignmentBytes));
    if (spec.offset % alignment !== 0) {
      const below = spec.offset - (spec.offset % alignment);
      throw inputError(
        `A sub-buffer on this device must start at a multiple of ${alignment} bytes, not at ${spec.offset}.`,
        `Start it at byte ${below} or ${below + alignment}.`,
      );
    }
    const handle = this.allocator.functions.createSubBuffer(parent.handle, spec.offset, spec.bytes);
    return { spec, handle, root: parent.spec, offset: spec.offset };
  }
}
