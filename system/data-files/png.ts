import { convertIndexedToRgb, decode, type DecodedPng } from 'fast-png';
import { inputError, toFailure } from '#core/base/errors.ts';

export interface Picture {
  /** From 0 to 1. `channel` is r, g, b, a, or l for luminance. */
  sample(pixel: number, channel: string): number;
}

function decodePng(bytes: Uint8Array, path: string): DecodedPng {
  try {
    const png = decode(bytes);
    if (!png.palette) return png;
    return { ...png, data: convertIndexedToRgb(png), depth: 8, channels: png.palette[0].length };
  } catch (error) {
    throw inputError(`${path} is a damaged PNG file: ${toFailure(error).message}.`);
  }
}

export function readPicture(bytes: Uint8Array, path: string): Picture {
  const { data, depth, channels, width } = decodePng(bytes, path);
  const largest = 2 ** depth - 1;
  const rowBytes = Math.ceil((width * depth) / 8);
  const stored = (pixel: number, channel: number): number => {
    if (depth >= 8) return data[pixel * channels + channel] / largest;
    // Shallow greys are packed into bytes, row by row.
    const bit = (pixel % width) * depth;
    const byte = data[Math.floor(pixel / width) * rowBytes + (bit >> 3)];
    return ((byte >> (8 - depth - (bit & 7))) & largest) / largest;
  };
  return {
    sample(pixel, channel) {
      if (channel === 'a') return channels % 2 === 0 ? stored(pixel, channels - 1) : 1;
      if (channels < 3) return stored(pixel, 0);
      if (channel !== 'l') return stored(pixel, 'rgb'.indexOf(channel));
      return 0.2126 * stored(pixel, 0) + 0.7152 * stored(pixel, 1) + 0.0722 * stored(pixel, 2);
    },
  };
}
