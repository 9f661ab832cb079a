/** NumPy's arrays. Its default types are float64 and int64, so numbers are converted to the memory's. */
import { crc32 } from 'node:zlib';
import { unzipSync } from 'fflate';
import { inputError, toFailure } from '#core/base/errors.ts';
import { suggest } from '#core/base/suggest.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { ArrayChoice } from '#core/workload/file/environment.ts';
import { isFloatingPoint, SCALAR_BYTES, scalarsOf } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { readExactly, viewOf } from '#core/workload/program/scalars.ts';
import {
  checkHoldable,
  PIECE_BYTES,
  RAW_HINT,
  rawFile,
  readWhole,
  type ByteSource,
  type DataFile,
} from './data-file.ts';
import { readNpyHeader, type NpyHeader, type NpyNumber } from './npy-header.ts';
import { countFromNumbers, isOpaque, numberPieces, type Numbers } from './numbers.ts';
import { recordMapping } from './records.ts';

/** The same items with the last index running fastest, which is how a kernel gets them. */
function inCOrder(source: ByteSource, { shape, dataOffset, itemBytes }: NpyHeader): ByteSource {
  const stored = readWhole(source);
  const turned = Buffer.alloc(stored.length);
  let to = dataOffset;
  function copy(axis: number, from: number, stride: number): void {
    for (let left = shape[axis]; left > 0; left--, from += stride) {
      if (axis + 1 < shape.length) copy(axis + 1, from, stride * shape[axis]);
      else for (let byte = 0; byte < itemBytes; byte++) turned[to++] = stored[from + byte];
    }
  }
  copy(0, dataOffset, itemBytes);
  return memorySource(source.name, turned);
}

function memorySource(name: string, bytes: Uint8Array): ByteSource {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { name, length: bytes.length, read: (at, count) => buffer.subarray(at, at + count) };
}

/** `taken` are the numbers to give from each item. */
function numbersOf(source: ByteSource, header: NpyHeader, taken: NpyNumber[]): Numbers {
  const { dataOffset, itemBytes } = header;
  const itemsInPiece = Math.ceil(PIECE_BYTES / itemBytes);
  let [firstItem, view] = [-itemsInPiece, viewOf(new Uint8Array())];
  const swapped = viewOf(new Uint8Array(8));
  return {
    name: source.name,
    areFractions: taken.every(({ scalar }) => isFloatingPoint(scalar)),
    placeOf(index) {
      const { path } = taken[index % taken.length];
      const field = path.length > 0 ? `in field ${path.join('.')} ` : '';
      return `${field}at index ${Math.floor(index / taken.length)}`;
    },
    at(index) {
      const item = Math.floor(index / taken.length);
      if (item >= firstItem + itemsInPiece) {
        firstItem = item;
        view = viewOf(source.read(dataOffset + item * itemBytes, itemsInPiece * itemBytes));
      }
      const { scalar, offset, bigEndian } = taken[index - item * taken.length];
      const at = (item - firstItem) * itemBytes + offset;
      if (!bigEndian) return readExactly(view, at, scalar);
      const width = SCALAR_BYTES[scalar];
      for (let byte = 0; byte < width; byte++)
        swapped.setUint8(byte, view.getUint8(at + width - 1 - byte));
      return readExactly(swapped, 0, scalar);
    },
  };
}

export function npyFile(source: ByteSource): DataFile {
  const header = readNpyHeader(source);
  const { shape, numbers, dataOffset, itemBytes } = header;
  const items = productOf(shape);
  const end = dataOffset + items * itemBytes;
  const isRecords = numbers.at(0)?.path.length !== 0;

  function mappingFor(layout: TypeLayout): NpyNumber[] | 'bytes' {
    if (isRecords) return recordMapping(source.name, header, layout);
    const [{ scalar, bigEndian }] = numbers;
    const places = scalarsOf(layout);
    const isDense = places.length * SCALAR_BYTES[scalar] === layout.bytes;
    return isDense && !bigEndian && places.every((place) => place.scalar === scalar)
      ? 'bytes'
      : numbers;
  }

  return {
    shape: isRecords || numbers.length === 1 ? shape : [...shape, 2],
    countOf(layout) {
      const taken = mappingFor(layout);
      if (taken === 'bytes' && (isRecords || isOpaque(layout)))
        return rawFile(source, dataOffset, end).countOf(layout);
      const each = taken === 'bytes' ? numbers.length : taken.length;
      return countFromNumbers(source.name, items * each, layout);
    },
    pieces(elements) {
      const isTurned = header.fortranOrder && shape.filter((size) => size > 1).length > 1;
      const ordered = isTurned ? inCOrder(source, header) : source;
      const taken = mappingFor(elements.layout);
      return taken === 'bytes'
        ? rawFile(ordered, dataOffset, end).pieces(elements)
        : numberPieces(numbersOf(ordered, header, taken), elements);
    },
  };
}

function chooseArray(name: string, arrays: string[], { array, memory }: ArrayChoice): string {
  const wanted = array ?? (arrays.length === 1 ? arrays[0] : (memory ?? ''));
  if (arrays.includes(wanted)) return wanted;
  if (array !== undefined)
    throw inputError(`${name} has no array "${array}".`, suggest(array, arrays));
  throw inputError(
    `${name} holds ${arrays.length} arrays, and none is named "${wanted}".`,
    `Name one, as @FILE.npz:NAME or with "array". ${suggest('', arrays)}`,
  );
}

/** fflate checks none. In the archive's directory, an entry's checksum is 30 bytes before its name. */
function hasChecksum(archive: Buffer, entry: string, checksum: number): boolean {
  for (let at = archive.length; (at = archive.lastIndexOf(entry, at - 1)) >= 30;)
    if (archive.readUint32LE(at - 30) === checksum) return true;
  return false;
}

/** An archive of .npy files. */
export function npzFile(source: ByteSource, choice: ArrayChoice): DataFile {
  const { name } = source;
  const archive = readWhole(source);
  function unzip(wanted: (entry: string, bytes: number) => boolean): Uint8Array[] {
    try {
      return Object.values(
        unzipSync(archive, { filter: (entry) => wanted(entry.name, entry.originalSize) }),
      );
    } catch (error) {
      throw inputError(`${name} is a damaged or cut-off archive: ${toFailure(error).message}.`);
    }
  }
  const sizes = new Map<string, number>();
  unzip((entry, bytes) => {
    if (entry.endsWith('.npy')) sizes.set(entry.slice(0, -4), bytes);
    return false;
  });
  if (sizes.size === 0)
    throw inputError(
      `${name} is a ZIP archive with no NumPy array in it, as Excel’s and PyTorch’s files are.`,
      `Save its numbers as .npy or CSV. ${RAW_HINT}`,
    );
  const array = chooseArray(name, [...sizes.keys()], choice);
  const label = `${name}:${array}`;
  checkHoldable({ name: label, length: sizes.get(array) ?? 0 });
  const [bytes] = unzip((entry) => entry === `${array}.npy`);
  if (!hasChecksum(archive, `${array}.npy`, crc32(bytes)))
    throw inputError(`${label} is damaged: its checksum is wrong.`);
  return { ...npyFile(memorySource(label, bytes)), array };
}
