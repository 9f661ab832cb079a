import { inflateSync } from 'node:zlib';
import { PNG, type PNGWithMetadata } from 'pngjs';
import { inputError, toFailure } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import { isFloatingPoint, SCALAR_BYTES, scalarsOf } from '#core/workload/program/layout.ts';
import { checkHoldable, readWhole, type ByteSource, type DataFile } from './data-file.ts';
import { numberPieces } from './numbers.ts';

export const PNG_MAGIC = '\x89PNG\r\n\x1a\n';

const CHANNELS_BY_COUNT: (string | undefined)[] = [undefined, 'l', 'la', 'rgb', 'rgba'];
const PALETTE = 3;

interface Picture {
  /** The sample that stands for full brightness. */
  largest: number;
  /** `channel` is r, g, b, a, or l for luminance. */
  sample(pixel: number, channel: string): number;
}

/** Where the last chunk ends, and the compressed rows. */
function chunksOf(bytes: Buffer): { end: number; rows: Buffer } {
  const parts: Buffer[] = [];
  for (let at = PNG_MAGIC.length; at + 12 <= bytes.length;) {
    const [type, end] = [
      bytes.toString('latin1', at + 4, at + 8),
      at + 12 + bytes.readUint32BE(at),
    ];
    if (type === 'IEND') return { end, rows: Buffer.concat(parts) };
    if (type === 'IDAT') parts.push(bytes.subarray(at + 8, end - 4));
    at = end;
  }
  throw new Error('it is cut off');
}

function decode(source: ByteSource): PNGWithMetadata & { transColor?: number[] } {
  const bytes = readWhole(source);
  try {
    // pngjs takes bytes after the last chunk for damage, and makes up the rows that are missing.
    const { end, rows } = chunksOf(bytes);
    const png = PNG.sync.read(bytes.subarray(0, end), { skipRescale: true });
    const rowBytes = 1 + Math.ceil((png.width * png.bpp * png.depth) / 8);
    if (!png.interlace && inflateSync(rows).length < png.height * rowBytes)
      throw new Error('some of its pixels are missing');
    return png;
  } catch (error) {
    // That is what pngjs says after any chunk at which it has stopped.
    const cause = toFailure(error).message.replace(/^unrecognised content.*/, 'a chunk is invalid');
    throw inputError(`${source.name} is a damaged PNG file: ${cause}.`);
  }
}

function readPicture(source: ByteSource): Picture {
  const { data, depth, colorType, color, transColor } = decode(source);
  // pngjs blackens the colour that a tRNS chunk makes transparent.
  const colour = (pixel: number, lane: number): number =>
    transColor && data[pixel * 4 + 3] === 0 ? transColor[color ? lane : 0] : data[pixel * 4 + lane];
  return {
    largest: Number(colorType) === PALETTE ? 255 : 2 ** depth - 1,
    sample(pixel, channel) {
      if (channel === 'a') return data[pixel * 4 + 3];
      if (channel !== 'l') return colour(pixel, 'rgb'.indexOf(channel));
      if (!color) return colour(pixel, 0);
      return 0.2126 * colour(pixel, 0) + 0.7152 * colour(pixel, 1) + 0.0722 * colour(pixel, 2);
    },
  };
}

/** Fractions go from 0 to 1, and integers from 0 to 255, or to 65,535 where both sides have the bits. */
export function pngFile(source: ByteSource): DataFile {
  const head = source.read(0, 24);
  if (head.length < 24) throw inputError(`${source.name} is a damaged PNG file: it is cut off.`);
  const [width, height] = [head.readUint32BE(16), head.readUint32BE(20)];
  checkHoldable({ name: source.name, length: width * height * 4 });
  return {
    size: [width, height],
    countOf: () => width * height,
    pieces(elements, imageChannels) {
      const { layout, count, one } = elements;
      const scalars = scalarsOf(layout).map(({ scalar }) => scalar);
      const perPixel = (count * scalars.length) / (width * height);
      const channels = imageChannels ?? CHANNELS_BY_COUNT[perPixel];
      if (channels?.length !== perPixel) {
        throw inputError(
          `${source.name} is ${width} × ${height} pixels, which do not fill ${countOf(count, 'element')} of ${layout.name}.`,
        );
      }
      const picture = readPicture(source);
      const whites = scalars.map((scalar) =>
        isFloatingPoint(scalar)
          ? null
          : (one ?? (SCALAR_BYTES[scalar] > 1 ? Math.max(255, picture.largest) : 255)),
      );
      const pixelOf = (index: number): number => Math.floor(index / perPixel);
      function at(index: number): number {
        const sample = picture.sample(pixelOf(index), channels?.[index % perPixel] ?? 'l');
        const [fraction, white] = [sample / picture.largest, whites[index % whites.length]];
        return white === null ? fraction : Math.round(fraction * white);
      }
      const placeOf = (index: number): string =>
        `at pixel ${pixelOf(index) % width}, ${Math.floor(pixelOf(index) / width)}`;
      return numberPieces({ name: source.name, at, placeOf, areFractions: false }, elements);
    },
  };
}
