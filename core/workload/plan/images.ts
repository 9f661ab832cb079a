import { inputError } from '../../base/errors.ts';
import type { ImageType, MemoryRange, MemorySpec } from './model.ts';
import { vectorLayout } from '../program/layout.ts';
import type { ScalarType, TypeLayout } from '../program/model.ts';

export const IMAGE_TYPES: Record<ImageType, { code: number; dimensions: number }> = {
  image2d: { code: 0x10f1, dimensions: 2 },
  image3d: { code: 0x10f2, dimensions: 3 },
  image2d_array: { code: 0x10f3, dimensions: 3 },
  image1d: { code: 0x10f4, dimensions: 1 },
  image1d_array: { code: 0x10f5, dimensions: 2 },
  image1d_buffer: { code: 0x10f6, dimensions: 1 },
};

/** `channels` spells what a pixel stores, in order; `l` is luminance. */
export const CHANNEL_ORDERS = new Map([
  ['r', { code: 0x10b0, channels: 'r' }],
  ['a', { code: 0x10b1, channels: 'a' }],
  ['rg', { code: 0x10b2, channels: 'rg' }],
  ['ra', { code: 0x10b3, channels: 'ra' }],
  ['rgba', { code: 0x10b5, channels: 'rgba' }],
  ['bgra', { code: 0x10b6, channels: 'bgra' }],
  ['argb', { code: 0x10b7, channels: 'argb' }],
  ['intensity', { code: 0x10b8, channels: 'l' }],
  ['luminance', { code: 0x10b9, channels: 'l' }],
  ['depth', { code: 0x10bd, channels: 'l' }],
  ['srgba', { code: 0x10c1, channels: 'rgba' }],
  ['abgr', { code: 0x10c3, channels: 'abgr' }],
]);

/** In a normalised type, `one` is the stored number that a kernel reads as 1.0. */
export const CHANNEL_TYPES = new Map<string, { code: number; scalar: ScalarType; one?: number }>([
  ['snorm_int8', { code: 0x10d0, scalar: 'char', one: 127 }],
  ['snorm_int16', { code: 0x10d1, scalar: 'short', one: 32767 }],
  ['unorm_int8', { code: 0x10d2, scalar: 'uchar', one: 255 }],
  ['unorm_int16', { code: 0x10d3, scalar: 'ushort', one: 65535 }],
  ['signed_int8', { code: 0x10d7, scalar: 'char' }],
  ['signed_int16', { code: 0x10d8, scalar: 'short' }],
  ['signed_int32', { code: 0x10d9, scalar: 'int' }],
  ['unsigned_int8', { code: 0x10da, scalar: 'uchar' }],
  ['unsigned_int16', { code: 0x10db, scalar: 'ushort' }],
  ['unsigned_int32', { code: 0x10dc, scalar: 'uint' }],
  ['half_float', { code: 0x10dd, scalar: 'half' }],
  ['float', { code: 0x10de, scalar: 'float' }],
]);

export interface ImageFormat {
  orderCode: number;
  channelTypeCode: number;
  channels: string;
  scalar: ScalarType;
  one?: number;
  /** One pixel as it is stored. */
  pixel: TypeLayout;
}

function lookUp<Entry>(table: Map<string, Entry>, name: string, what: string): Entry {
  const entry = table.get(name);
  if (entry) return entry;
  throw inputError(`"${name}" is not a ${what}.`, `Use one of ${[...table.keys()].join(', ')}.`);
}

export function imageFormat(image: { order: string; channelType: string }): ImageFormat {
  const { code: orderCode, channels } = lookUp(CHANNEL_ORDERS, image.order, 'channel order');
  const { code, scalar, one } = lookUp(CHANNEL_TYPES, image.channelType, 'channel type');
  const pixel = vectorLayout(scalar, channels.length);
  return { orderCode, channelTypeCode: code, channels, scalar, one, pixel };
}

/** OpenCL takes every origin and region as three numbers. */
export const inThree = (sizes: number[], filler: number): number[] =>
  [...sizes, filler, filler, filler].slice(0, 3);

/** A range of bytes as pixels. It must cover whole rows, or in three dimensions whole slices. */
export function imageRegion(
  image: Extract<MemorySpec, { kind: 'image' }>,
  { offset, bytes }: MemoryRange,
): { origin: number[]; region: number[] } {
  const inner = image.size.slice(0, -1);
  const step = image.bytes / image.size[inner.length];
  if (offset % step !== 0 || bytes % step !== 0) {
    throw inputError(
      `A range of image "${image.name}" must start and end on multiples of ${step} bytes.`,
    );
  }
  return {
    origin: inThree([...inner.map(() => 0), offset / step], 0),
    region: inThree([...inner, bytes / step], 1),
  };
}
