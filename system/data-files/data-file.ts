import { closeSync, openSync, readSync } from 'node:fs';
import { inputError } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import type { Elements } from '#core/workload/plan/contents.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';

/** What each format's reader makes of a file. */
export interface DataFile {
  /** How many elements of that type it fills. */
  countOf(element: TypeLayout): number;
  /** A picture's width and height. It can fill a buffer in several ways, and checks the count itself. */
  size?: number[];
  /** The dimensions of its numbers, slowest first. */
  shape?: number[];
  /** The array that was chosen, where the file can hold several. */
  array?: string;
  pieces(elements: Elements, imageChannels?: string): Iterable<Uint8Array>;
}

/** A file, or one that an archive holds. */
export interface ByteSource {
  /** For messages. */
  name: string;
  length: number;
  read(position: number, bytes: number): Buffer;
}

export const PIECE_BYTES = 16 * 1024 ** 2;
const LARGEST_WHOLE_READ = 2 ** 31 - 1;
export const RAW_HINT = 'To use its bytes as they are, end its name in .raw.';

export function fileSource(path: string, length: number): ByteSource {
  return {
    name: path,
    length,
    read(position, bytes) {
      const file = openSync(path, 'r');
      try {
        const piece = Buffer.alloc(Math.min(bytes, length - position));
        return piece.subarray(0, readSync(file, piece, 0, piece.length, position));
      } finally {
        closeSync(file);
      }
    },
  };
}

/** For the formats that cannot be read in pieces. */
export function checkHoldable({ name, length }: { name: string; length: number }): void {
  if (length <= LARGEST_WHOLE_READ) return;
  throw inputError(
    `${name} takes 2 GiB or more, which only a raw file or a .npy file in C order may.`,
    'Save it with numpy.save and numpy.ascontiguousarray.',
  );
}

export function readWhole(source: ByteSource): Buffer {
  checkHoldable(source);
  return source.read(0, source.length);
}

/** How many elements `held` bytes or numbers make, at `each` an element. */
export function wholeElements(
  name: string,
  element: TypeLayout,
  [held, each]: [number, number],
  unit: string,
): number {
  if (held > 0 && held % each === 0) return held / each;
  throw inputError(
    `${name} holds ${countOf(held, unit)}, which is not one or more ${element.name} of ${countOf(each, unit)} each.`,
  );
}

/** The bytes from `start` on, as they are. */
export function rawFile(source: ByteSource, start = 0, end = source.length): DataFile {
  return {
    countOf: (element) => wholeElements(source.name, element, [end - start, element.bytes], 'byte'),
    *pieces() {
      for (let at = start; at < end; at += PIECE_BYTES)
        yield source.read(at, Math.min(PIECE_BYTES, end - at));
    },
  };
}
