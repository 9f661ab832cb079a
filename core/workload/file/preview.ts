import type { MemorySpec } from '../plan/model.ts';
import { imageFormat } from '../plan/images.ts';
import { scalarsOf } from '../program/layout.ts';
import type { TypeLayout } from '../program/model.ts';
import { SCALAR_ACCESS, viewOf } from '../program/scalars.ts';
import { decodeValue } from '../program/values.ts';
import { elementOf } from './memories.ts';
import { elementCount } from './scope.ts';

export interface BufferPreview {
  name: string;
  typeName: string;
  count: number;
  /** The first elements, as text. */
  head: string[];
  /** Over the whole buffer; null for structs. */
  summary: { min: number; max: number; mean: number; nanCount: number } | null;
  /** Where the buffer has a picture's shape: RGBA bytes, scaled down to fit 1024 by 1024. */
  picture?: { width: number; height: number; pixels: Uint8ClampedArray };
}

const HEAD_ELEMENTS = 16;
const PICTURE_SIDE = 1024;

/** The fewest digits that give the same float: 0.1, and not 0.10000000149011612. */
function shortest(value: number): number {
  if (Number.isInteger(value) || Math.fround(value) !== value) return value;
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
}

export function formatElement(element: TypeLayout, bytes: Uint8Array, offset: number): string {
  const isDouble = scalarsOf(element).some(({ scalar }) => scalar === 'double');
  return JSON.stringify(decodeValue(element, bytes, offset), (_key, value: unknown) =>
    typeof value === 'number' && !isDouble ? shortest(value) : value,
  )
    .replaceAll('"', '')
    .replace(/[,:]/g, '$& ');
}

class Summary {
  private min = Infinity;
  private max = -Infinity;
  private sum = 0;
  private count = 0;
  private nanCount = 0;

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
  }

  result(): NonNullable<BufferPreview['summary']> {
    const { min, max, sum, count, nanCount } = this;
    if (nanCount === count) return { min: NaN, max: NaN, mean: NaN, nanCount };
    return { min, max, mean: sum / (count - nanCount), nanCount };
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
  ) {
    this.stride = Math.ceil(Math.max(size[0], size[1]) / PICTURE_SIDE);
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

/** Each piece ends on a whole element. `size` is the memory's shape, where it makes a picture. */
export function previewOf(
  memory: MemorySpec,
  pieces: Iterable<Uint8Array>,
  size?: number[],
): BufferPreview {
  const element = elementOf(memory);
  const summary = element.kind === 'vector' ? new Summary() : null;
  const picture = summary && size ? new Picture(memory, size) : null;
  const head: string[] = [];
  for (const piece of pieces) {
    for (let at = 0; head.length < HEAD_ELEMENTS && at < piece.length; at += element.bytes) {
      head.push(formatElement(element, piece, at));
    }
    if (!summary) break;
    summary.add(piece, element);
    picture?.add(piece, element);
  }
  return {
    name: memory.name,
    typeName: element.name,
    count: elementCount(memory),
    head,
    summary: summary?.result() ?? null,
    picture: picture?.result(),
  };
}
