import { NO_VALUE } from '../../base/units.ts';
import type { MemorySpec } from '../plan/model.ts';
import { imageFormat } from '../plan/images.ts';
import { SCALAR_BYTES, scalarsOf } from '../program/layout.ts';
import type { TypeLayout } from '../program/model.ts';
import { formatScalar, SCALAR_ACCESS, viewOf } from '../program/scalars.ts';
import { elementOf } from './memories.ts';
import { elementCount } from './scope.ts';

export interface BufferPreview {
  name: string;
  typeName: string;
  count: number;
  /** Set where no kernel, copy or fill writes it. */
  isInput?: boolean;
  /** The first elements, as text. */
  head: string[];
  /** More of the first elements, for `previewValues` to format on demand. */
  kept?: { element: TypeLayout; bytes: Uint8Array };
  /** Over the whole buffer; null for structs. */
  summary: {
    min: number;
    max: number;
    mean: number;
    nanCount: number;
    /** For `long` and `ulong`, whose `min` and `max` may be rounded: all the digits. */
    exactMin?: string;
    exactMax?: string;
  } | null;
  /** Where the buffer has a picture's shape: RGBA bytes, scaled down to fit 1024 by 1024 or less. */
  picture?: { width: number; height: number; pixels: Uint8ClampedArray };
}

export interface PreviewOptions {
  /** The memory's shape, where it makes a picture, and the longest side that the picture may have. */
  picture?: { size: number[]; side: number };
  /** The room for `kept`. */
  keptBytes?: number;
}

const HEAD_ELEMENTS = 16;

function formatValue(layout: TypeLayout, view: DataView, at: number): string {
  const list = (length: number, item: (index: number) => string): string =>
    `[${Array.from({ length }, (_, index) => item(index)).join(', ')}]`;
  switch (layout.kind) {
    case 'vector': {
      const { scalar, lanes } = layout;
      const lane = (index: number) => formatScalar(view, at + index * SCALAR_BYTES[scalar], scalar);
      return lanes === 1 ? lane(0) : list(lanes, lane);
    }
    case 'array': {
      const { element, length } = layout;
      return list(length, (index) => formatValue(element, view, at + index * element.bytes));
    }
    case 'struct':
      return `{${layout.fields.map((field) => `${field.name}: ${formatValue(field.layout, view, at + field.offset)}`).join(', ')}}`;
  }
}

export function formatElement(element: TypeLayout, bytes: Uint8Array, offset: number): string {
  return formatValue(element, viewOf(bytes), offset);
}

/** A least, greatest or mean value. */
export function formatFigure(value = NaN): string {
  if (Number.isNaN(value)) return NO_VALUE;
  if (Number.isSafeInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(6));
  // Trailing zeros would pass for digits.
  return Math.abs(rounded) >= 1e15 ? rounded.toExponential() : String(rounded);
}

/** How many of a buffer's first elements `previewValues` can give. */
export function previewLength({ head, kept }: BufferPreview): number {
  return kept ? kept.bytes.length / kept.element.bytes : head.length;
}

/** The elements from `start` up to `end`, as text, as far as they were kept. */
export function previewValues(preview: BufferPreview, start: number, end: number): string[] {
  const { head, kept } = preview;
  if (!kept) return head.slice(start, end);
  return Array.from({ length: Math.min(end, previewLength(preview)) - start }, (_, index) =>
    formatElement(kept.element, kept.bytes, (start + index) * kept.element.bytes),
  );
}

class Summary {
  private min = Infinity;
  private max = -Infinity;
  private sum = 0;
  private count = 0;
  private nanCount = 0;
  private exact?: { min: bigint; max: bigint };

  add(piece: Uint8Array, element: TypeLayout): void {
    const view = viewOf(piece);
    let { min, max, sum, count, nanCount } = this;
    for (const { scalar, offset } of scalarsOf(element)) {
      const { get } = SCALAR_ACCESS[scalar];
      for (let at = offset; at < piece.length; at += element.bytes) {
        const value = get(view, at);
        if (value < min) min = value;
        if (value > max) max = value;
        if (Number.isNaN(value)) nanCount++;
        else sum += value;
        count++;
      }
    }
    Object.assign(this, { min, max, sum, count, nanCount });
    for (const { scalar, offset } of scalarsOf(element)) {
      if (scalar !== 'long' && scalar !== 'ulong') return;
      const { get } = SCALAR_ACCESS[scalar];
      for (let at = offset; at < piece.length; at += element.bytes) {
        // Rounding keeps the order, so the true extremes are among those that round to them.
        const rounded = get(view, at);
        if (rounded !== min && rounded !== max) continue;
        const value = scalar === 'long' ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
        const exact = (this.exact ??= { min: value, max: value });
        if (value < exact.min) exact.min = value;
        if (value > exact.max) exact.max = value;
      }
    }
  }

  result(): NonNullable<BufferPreview['summary']> {
    const { min, max, sum, count, nanCount, exact } = this;
    if (nanCount === count) return { min: NaN, max: NaN, mean: NaN, nanCount };
    const digits = exact && { exactMin: String(exact.min), exactMax: String(exact.max) };
    return { min, max, mean: sum / (count - nanCount), nanCount, ...digits };
  }
}

/** Samples every few pixels. Of three dimensions it shows the middle slice. */
class Picture {
  private readonly stride: number;
  private readonly width: number;
  private readonly height: number;
  /** Red, green and blue for each pixel, in the memory's own units. */
  private readonly samples: Float32Array;
  private nextPixel = 0;
  private firstElement = 0;

  constructor(
    private readonly memory: MemorySpec,
    private readonly size: number[],
    side: number,
  ) {
    this.stride = Math.ceil(Math.max(size[0], size[1]) / side);
    this.width = Math.ceil(size[0] / this.stride);
    this.height = Math.ceil(size[1] / this.stride);
    this.samples = new Float32Array(this.width * this.height * 3);
  }

  add(piece: Uint8Array, element: TypeLayout): void {
    const { memory, size, stride, width } = this;
    const scalars = scalarsOf(element);
    const channels = memory.kind === 'image' ? imageFormat(memory).channels : 'rgb';
    const lanes = Array.from(
      'rgb',
      (colour) => scalars[scalars.length < 3 ? 0 : channels.indexOf(colour)],
    );
    const { get } = SCALAR_ACCESS[scalars[0].scalar];
    const view = viewOf(piece);
    const slice = Math.floor((size.at(2) ?? 1) / 2) * size[0] * size[1];
    for (; this.nextPixel < width * this.height; this.nextPixel++) {
      const [x, y] = [this.nextPixel % width, Math.floor(this.nextPixel / width)];
      const at = (slice + (y * size[0] + x) * stride - this.firstElement) * element.bytes;
      if (at >= piece.length) break;
      for (let colour = 0; colour < 3; colour++) {
        this.samples[this.nextPixel * 3 + colour] = get(view, at + lanes[colour].offset);
      }
    }
    this.firstElement += piece.length / element.bytes;
  }

  /** A normalised image keeps its own scale. Anything else is stretched from black to white. */
  result(): BufferPreview['picture'] {
    const { memory, samples, width, height } = this;
    const one = memory.kind === 'image' ? imageFormat(memory).one : undefined;
    let [low, high] = one ? [0, one] : [Infinity, -Infinity];
    for (const value of one ? [] : samples) {
      if (!Number.isFinite(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
    const pixels = new Uint8ClampedArray(width * height * 4).fill(255);
    for (let at = 0; at < samples.length; at++) {
      pixels[at + Math.floor(at / 3)] = (255 * (samples[at] - low)) / (high - low);
    }
    return { width, height, pixels };
  }
}

/** Each piece ends on a whole element. */
export function previewOf(
  memory: MemorySpec,
  pieces: Iterable<Uint8Array>,
  { picture: shape, keptBytes = 0 }: PreviewOptions = {},
): BufferPreview {
  const element = elementOf(memory);
  const count = elementCount(memory);
  const summary = element.kind === 'vector' ? new Summary() : null;
  const picture = summary && shape ? new Picture(memory, shape.size, shape.side) : null;
  const keptCount = Math.min(count, Math.max(HEAD_ELEMENTS, Math.floor(keptBytes / element.bytes)));
  const bytes = new Uint8Array(keptCount * element.bytes);
  let filled = 0;
  for (const piece of pieces) {
    const wanted = piece.subarray(0, bytes.length - filled);
    bytes.set(wanted, filled);
    filled += wanted.length;
    if (!summary && filled === bytes.length) break;
    summary?.add(piece, element);
    picture?.add(piece, element);
  }
  return {
    name: memory.name,
    typeName: element.name,
    count,
    head: Array.from({ length: Math.min(count, HEAD_ELEMENTS) }, (_, index) =>
      formatElement(element, bytes, index * element.bytes),
    ),
    kept: keptCount > HEAD_ELEMENTS ? { element, bytes } : undefined,
    summary: summary?.result() ?? null,
    picture: picture?.result(),
  };
}
