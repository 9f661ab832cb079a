import { inputError } from '../../base/errors.ts';
import type { Contents, MemoryRange, MemorySpec } from '../plan/model.ts';
import { IMAGE_TYPES, imageFormat } from '../plan/images.ts';
import { builtinLayout, vectorLayout } from '../program/layout.ts';
import type { TypeLayout } from '../program/model.ts';
import { encodeValue } from '../program/values.ts';
import { formatCount } from '../../base/units.ts';
import type { Environment } from './environment.ts';
import { inField } from './field-error.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import type { Expectation } from '../plan/workload.ts';
import { pathBeside } from './paths.ts';
import type { WrittenBuffer, WrittenContents, WrittenImage, WrittenValue } from './schema.ts';
import { elementCount, type Scope } from './scope.ts';
import { productOf } from './sizes.ts';

export type BufferSpec = Exclude<MemorySpec, { kind: 'image' }>;

const SLICE = /^\s*(\w+)\s*(?:\[(.*)\])?\s*$/;
const IMAGE_TYPE_BY_DIMENSIONS = ['image1d', 'image2d', 'image3d'] as const;

export function fieldNamesOf(value: WrittenValue | undefined): string[] | undefined {
  const isStruct = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isStruct ? Object.keys(value) : undefined;
}

export function isHostOnly(memory: MemorySpec): boolean {
  return memory.kind === 'buffer' && memory.host !== undefined;
}

export function wholeOf({ name, bytes }: MemorySpec): MemoryRange {
  return { memory: name, offset: 0, bytes };
}

export function elementOf(memory: MemorySpec): TypeLayout {
  return memory.kind === 'image' ? imageFormat(memory).pixel : memory.element;
}

/** Each buffer gets numbers of its own, and keeps them when others are added or renamed. */
function seedOf(name: string): number {
  return Array.from(name).reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 1);
}

/** The colon of `a[start:end]` is the first that does not belong to a `?`. */
function splitBounds(bounds: string): [string, string] {
  let open = 0;
  for (let at = 0; at < bounds.length; at++) {
    if (bounds[at] === '?') open++;
    if (bounds[at] === ':' && open-- === 0) return [bounds.slice(0, at), bounds.slice(at + 1)];
  }
  return [bounds, `(${bounds}) + 1`];
}

/** Makes a workload's buffers, sub-buffers and images. */
export class MemoryTable {
  readonly expectations: Expectation[] = [];
  readonly byName = new Map<string, MemorySpec>();
  private readonly environment: Environment;
  private readonly workloadPath: string;

  constructor(environment: Environment, workloadPath: string) {
    this.environment = environment;
    this.workloadPath = workloadPath;
  }

  /** `suffix` tells one chunk's buffers from another's. */
  declareBuffers(buffers: Record<string, WrittenBuffer>, scope: Scope, suffix = ''): void {
    const wholeFirst = Object.entries(buffers).sort(
      ([, a], [, b]) => Number('part' in a) - Number('part' in b),
    );
    for (const [name, written] of wholeFirst) {
      inField(name, () => {
        const memory =
          'part' in written
            ? inField('part', () => this.subBuffer(this.slice(written.part, scope), name + suffix))
            : this.add(this.buffer(name + suffix, written, scope));
        scope.defineMemory(name, memory);
        this.expect(memory, written, scope);
      });
    }
  }

  declareImages(images: Record<string, WrittenImage>, scope: Scope): void {
    for (const [name, written] of Object.entries(images)) {
      inField(name, () => {
        const memory = this.add(this.image(name, written, scope));
        scope.defineMemory(name, memory);
        this.expect(memory, written, scope);
      });
    }
  }

  /** `a`, `a[start:end]` or `a[index]`, in elements. */
  slice(
    text: string,
    scope: Scope,
    side: 'device' | 'host' = 'device',
  ): { memory: MemorySpec; range: MemoryRange } {
    const match = SLICE.exec(text);
    if (!match) throw inputError(`"${text}" names no buffer.`, 'Write "a" or "a[0:n/2]".');
    const memory = scope.memory(match[1]);
    if (isHostOnly(memory) !== (side === 'host')) {
      throw side === 'host'
        ? inputError(`"${match[1]}" lies on the device.`, 'Name a buffer with "host": "pageable".')
        : inputError(`"${match[1]}" lies on the host alone.`, 'Use it as "from" or "into".');
    }
    const bounds = match.at(2);
    if (bounds === undefined) return { memory, range: wholeOf(memory) };
    if (memory.kind === 'image') throw inputError('An image can only be used whole.');

    const count = elementCount(memory);
    const [from, to] = splitBounds(bounds);
    const start = scope.whole(from.trim() || 0, 0);
    const end = scope.whole(to.trim() || count, 0);
    if (end <= start || end > count) {
      const fault =
        end <= start ? 'is empty' : `passes the end of its ${formatCount(count)} elements`;
      throw inputError(`${match[1]}[${start}:${end}] ${fault}.`);
    }
    const { bytes } = memory.element;
    return {
      memory,
      range: { memory: memory.name, offset: start * bytes, bytes: (end - start) * bytes },
    };
  }

  /** A memory object for just that range. OpenCL has no sub-buffers of sub-buffers. */
  subBuffer(slice: { memory: MemorySpec; range: MemoryRange }, name?: string): MemorySpec {
    const { memory, range } = slice;
    if (name === undefined && range.bytes === memory.bytes) return memory;
    if (memory.kind === 'image') throw inputError('An image has no sub-buffers.');
    const { element } = memory;
    const [parent, base] =
      memory.kind === 'sub-buffer' ? [memory.parent, memory.offset] : [memory.name, 0];
    const offset = base + range.offset;
    const spec = { kind: 'sub-buffer', parent, offset, element, bytes: range.bytes } as const;
    if (name !== undefined) return this.add({ ...spec, name });
    const label = `${parent}[${offset / element.bytes}:${(offset + range.bytes) / element.bytes}]`;
    return this.byName.get(label) ?? this.add({ ...spec, name: label });
  }

  private add(memory: MemorySpec): MemorySpec {
    if (this.byName.has(memory.name)) throw inputError(`The name "${memory.name}" is used twice.`);
    if (this.byName.size === WORKLOAD_LIMITS.memories) {
      const limit = formatCount(WORKLOAD_LIMITS.memories);
      throw inputError(`A workload may have at most ${limit} buffers and images.`);
    }
    this.byName.set(memory.name, memory);
    return memory;
  }

  private buffer(
    name: string,
    written: Extract<WrittenBuffer, { type: string }>,
    scope: Scope,
  ): BufferSpec {
    const { type, bytes, host } = written;
    const first = Array.isArray(written.contents) ? written.contents[0] : undefined;
    const programs = this.environment.programs?.map((program) => program.name) ?? [];
    const stated = inField(
      'type',
      () => builtinLayout(type) ?? this.environment.layoutOf(programs, type, fieldNamesOf(first)),
    );
    const element = (bytes ?? 0) % stated.bytes === 0 ? stated : vectorLayout('uchar');
    const count = written.count ?? (bytes && bytes / element.bytes);
    const contents = inField('contents', () =>
      this.contents(name, written.contents, scope, element),
    );
    const elements =
      count === undefined
        ? this.impliedCount(contents, element)
        : inField('count', () => scope.whole(count, 1));
    if (contents.kind === 'values' && contents.values.length > elements) {
      throw inputError(
        `The list has ${contents.values.length} elements, and the buffer ${elements}.`,
      );
    }
    return {
      kind: 'buffer',
      name,
      element,
      contents,
      bytes: elements * element.bytes,
      ...(host && { host }),
    };
  }

  private impliedCount(contents: Contents, element: TypeLayout): number {
    if (contents.kind === 'values') return contents.values.length;
    if (contents.kind !== 'file') throw inputError('The field "count" is missing.');
    return this.environment.dataFile(contents.path, contents).countOf(element);
  }

  private image(name: string, written: WrittenImage, scope: Scope): MemorySpec {
    const { order = 'rgba', channelType = 'unorm_int8', size: writtenSize } = written;
    const contents = inField('contents', () => this.contents(name, written.contents, scope));
    const size =
      writtenSize === undefined
        ? contents.kind === 'file' && this.environment.dataFile(contents.path, contents).size
        : inField('size', () => scope.sizes(writtenSize, 1));
    if (!size) throw inputError('The size is missing, and only a PNG file gives its own.');
    const type = written.type ?? IMAGE_TYPE_BY_DIMENSIONS[size.length - 1];
    if (size.length !== IMAGE_TYPES[type].dimensions) {
      throw inputError(`An ${type} has ${IMAGE_TYPES[type].dimensions} sizes, not ${size.length}.`);
    }
    const bytes = productOf(size) * imageFormat({ order, channelType }).pixel.bytes;
    return { kind: 'image', name, type, size, order, channelType, contents, bytes };
  }

  private contents(
    name: string,
    written: WrittenContents | undefined = 'zeros',
    scope: Scope,
    element?: TypeLayout,
  ): Contents {
    if (written === 'random') return { kind: 'random', seed: seedOf(name) };
    if (typeof written === 'string') return { kind: written };
    if (Array.isArray(written)) {
      const values = written.map((item, index) =>
        inField(index, () => {
          const value = scope.literal(item);
          if (element && !this.environment.approximate) encodeValue(element, value);
          return value;
        }),
      );
      return { kind: 'values', values };
    }
    if ('file' in written) {
      const path = pathBeside(this.workloadPath, written.file);
      const choice = { array: written.array, memory: name.replace(/\.\d+$/, '') };
      const { array } = inField('file', () => this.environment.dataFile(path, choice));
      return { kind: 'file', path, array };
    }
    const seed = inField('seed', () => scope.whole(written.seed ?? seedOf(name), 0));
    if (!written.random) return { kind: 'random', seed };
    const [min, max] = written.random.map((bound) => inField('random', () => scope.number(bound)));
    if (min > max) throw inputError(`The least value, ${min}, is above the greatest, ${max}.`);
    return { kind: 'random', seed, min, max };
  }

  private expect(memory: MemorySpec, written: WrittenBuffer | WrittenImage, scope: Scope): void {
    if (written.expect === undefined) return;
    const element = memory.kind === 'image' ? undefined : memory.element;
    this.expectations.push({
      memory: memory.name,
      contents: inField('expect', () => this.contents(memory.name, written.expect, scope, element)),
      tolerance: written.tolerance ?? 0,
    });
  }
}
