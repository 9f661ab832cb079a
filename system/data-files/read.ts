/** Memory contents from raw, .npy and PNG files, which are told apart by their first bytes. */
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { hasPngSignature } from 'fast-png';
import { inputError } from '#core/base/errors.ts';
import { piecesOf, type Elements, type Pattern } from '#core/workload/plan/contents.ts';
import { isFloatingPoint, SCALAR_BYTES, scalarsOf } from '#core/workload/program/layout.ts';
import type { ScalarType, TypeLayout } from '#core/workload/program/model.ts';
import { SCALAR_ACCESS, viewOf } from '#core/workload/program/scalars.ts';
import { integerRange } from '#core/workload/program/values.ts';
import { countOf } from '#core/base/units.ts';
import { fileError } from '../file-errors.ts';
import { isNpy, readNpyHeader, type NpyHeader } from './npy.ts';
import { readPicture } from './png.ts';

/** `bytes` leaves out a .npy file's header. */
export type DataFile = { path: string; bytes: number } & (
  | { format: 'raw' }
  | ({ format: 'npy' } & NpyHeader)
  | { format: 'png'; width: number; height: number }
);
type NpyFile = Extract<DataFile, { format: 'npy' }>;
type PngFile = Extract<DataFile, { format: 'png' }>;

const PIECE_BYTES = 16 * 1024 ** 2;
const HEAD_BYTES = 64 * 1024;
const CHANNELS_BY_COUNT: (string | undefined)[] = [undefined, 'l', 'la', 'rgb', 'rgba'];

function readPiece(path: string, position: number, bytes: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const piece = Buffer.alloc(bytes);
    return piece.subarray(0, readSync(file, piece, 0, bytes, position));
  } finally {
    closeSync(file);
  }
}

export function describeDataFile(path: string): DataFile {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw inputError(`Cannot read ${path}: it is not a file.`);
    const head = readPiece(path, 0, HEAD_BYTES);
    if (isNpy(head)) {
      const header = readNpyHeader(head, path);
      return { format: 'npy', path, bytes: stats.size - header.dataOffset, ...header };
    }
    if (head.length < 24 || !hasPngSignature(head))
      return { format: 'raw', path, bytes: stats.size };
    const [width, height] = [head.readUint32BE(16), head.readUint32BE(20)];
    return { format: 'png', path, bytes: stats.size, width, height };
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** How many elements of that type the file fills. A PNG gives one for each pixel. */
export function elementCountOf(file: DataFile, element: TypeLayout): number {
  if (file.format === 'png') return file.width * file.height;
  const [held, each, unit] =
    file.format === 'npy' && file.scalar
      ? [file.shape.reduce((all, size) => all * size, 1), scalarsOf(element).length, 'number']
      : [file.bytes, element.bytes, 'byte'];
  if (held > 0 && held % each === 0) return held / each;
  throw inputError(
    `${file.path} holds ${countOf(held, unit)}, which is not one or more ${element.name} of ${countOf(each, unit)} each.`,
  );
}

function* rawPieces(path: string, start: number, bytes: number): Iterable<Uint8Array> {
  for (let done = 0; done < bytes; done += PIECE_BYTES) {
    yield readPiece(path, start + done, Math.min(PIECE_BYTES, bytes - done));
  }
}

function piecesFrom(
  elements: Elements,
  numbersFor: (scalar: ScalarType) => (index: number) => number,
): Iterable<Uint8Array> {
  return piecesOf(elements, (scalar) => (into, first, step) => {
    const numberAt = numbersFor(scalar);
    for (let i = 0; i < into.length; i++) into[i] = numberAt(first + i * step);
  });
}

function swapBytes(piece: Buffer, width: number): void {
  if (width === 2) piece.swap16();
  if (width === 4) piece.swap32();
  if (width === 8) piece.swap64();
}

/** NumPy's default is float64 and int64, so numbers are converted to the buffer's own type. */
function npyPieces(file: NpyFile, from: ScalarType, elements: Elements): Iterable<Uint8Array> {
  const width = SCALAR_BYTES[from];
  const scalars = scalarsOf(elements.layout);
  const bytes = elements.count * scalars.length * width;
  if (file.bytes < bytes)
    throw inputError(`${file.path} is cut off: it is shorter than its header says.`);
  const isDense = scalars.length * width === elements.layout.bytes;
  if (isDense && !file.bigEndian && scalars.every(({ scalar }) => scalar === from)) {
    return rawPieces(file.path, file.dataOffset, bytes);
  }
  const { get } = SCALAR_ACCESS[from];
  const scale = isFloatingPoint(from) ? elements.one : undefined;
  let [start, view] = [0, viewOf(new Uint8Array())];
  const numberAt = (index: number): number => {
    const at = index * width;
    if (at < start || at >= start + view.byteLength) {
      const piece = readPiece(file.path, file.dataOffset + at, Math.min(PIECE_BYTES, bytes - at));
      if (file.bigEndian) swapBytes(piece, width);
      [start, view] = [at, viewOf(piece)];
    }
    return scale ? Math.round(get(view, at - start) * scale) : get(view, at - start);
  };
  return piecesFrom(elements, (to) => {
    if (isFloatingPoint(to)) return numberAt;
    const [min, max] = integerRange(to).map(Number);
    return (index) => {
      const value = numberAt(index);
      if (Number.isInteger(value) && value >= min && value <= max) return value;
      throw inputError(`${file.path} holds ${value} at index ${index}, which ${to} cannot hold.`);
    };
  });
}

/** Fractions go from 0 to 1, and plain integers from 0 to 255. */
function pngPieces(
  file: PngFile,
  elements: Elements,
  imageChannels?: string,
): Iterable<Uint8Array> {
  const perPixel =
    (elements.count * scalarsOf(elements.layout).length) / (file.width * file.height);
  const channels = imageChannels ?? CHANNELS_BY_COUNT[perPixel];
  if (channels?.length !== perPixel) {
    throw inputError(
      `${file.path} is ${file.width} × ${file.height} pixels, which do not fill ${countOf(elements.count, 'element')} of ${elements.layout.name}.`,
    );
  }
  const picture = readPicture(readFileSync(file.path), file.path);
  const fractionAt = (index: number) =>
    picture.sample(Math.floor(index / perPixel), channels[index % perPixel]);
  return piecesFrom(elements, (scalar) =>
    isFloatingPoint(scalar)
      ? fractionAt
      : (index) => Math.round(fractionAt(index) * (elements.one ?? 255)),
  );
}

export function readContents(path: string, elements: Elements, imageChannels?: string): Pattern {
  const file = describeDataFile(path);
  const bytes = elements.count * elements.layout.bytes;
  if (file.format === 'png') return { bytes, pieces: pngPieces(file, elements, imageChannels) };
  const count = elementCountOf(file, elements.layout);
  if (count !== elements.count) {
    throw inputError(
      `${path} holds ${countOf(count, 'element')} of ${elements.layout.name}, where ${countOf(elements.count, 'is', 'are')} needed.`,
    );
  }
  if (file.format === 'raw') return { bytes, pieces: rawPieces(path, 0, bytes) };
  if (!file.scalar) return { bytes, pieces: rawPieces(path, file.dataOffset, bytes) };
  return { bytes, pieces: npyPieces(file, file.scalar, elements) };
}
