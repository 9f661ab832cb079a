/** Puts a file's numbers into a memory's own types, and refuses those that do not fit. */
import { inputError } from '#core/base/errors.ts';
import type { Elements } from '#core/workload/plan/contents.ts';
import { isFloatingPoint, SCALAR_BYTES, scalarsOf } from '#core/workload/program/layout.ts';
import type { ScalarType, TypeLayout } from '#core/workload/program/model.ts';
import { SCALAR_ACCESS, viewOf } from '#core/workload/program/scalars.ts';
import { integerRange } from '#core/workload/program/values.ts';
import { PIECE_BYTES, wholeElements } from './data-file.ts';

export interface Numbers {
  name: string;
  /** Called with rising indices. A bigint is for an integer that a double would round. */
  at(index: number): number | bigint;
  /** Such as "on line 3". */
  placeOf(index: number): string;
  /** A normalised image scales fractions, and takes integers as it stores them. */
  areFractions: boolean;
}

/** Gives false for a value that the type cannot hold. Rounding to a narrower float is no fault. */
type Store = (view: DataView, at: number, value: number | bigint) => boolean;

function storeOf(scalar: ScalarType): Store {
  const { get, set } = SCALAR_ACCESS[scalar];
  if (isFloatingPoint(scalar))
    return (view, at, value) => {
      set(view, at, Number(value));
      return Number.isFinite(get(view, at)) || !Number.isFinite(Number(value));
    };
  const [min, max] = integerRange(scalar);
  // Both are powers of two, so a double holds them exactly.
  const [least, beyond] = [Number(min), Number(max + 1n)];
  return (view, at, value) => {
    if (typeof value === 'bigint') {
      if (value < min || value > max) return false;
      view.setBigUint64(at, value, true);
      return true;
    }
    set(view, at, value);
    return Number.isInteger(value) && value >= least && value < beyond;
  };
}

/** `char`, `uchar` and their vectors, and a type of which the compiler told only the size. */
export function isBytes(layout: TypeLayout): boolean {
  return scalarsOf(layout).every(({ scalar }) => SCALAR_BYTES[scalar] === 1);
}

/** A union, or a struct whose fields were not found, is laid out as an array of bytes. */
export function isOpaque(layout: TypeLayout): boolean {
  return layout.kind === 'array' && layout.element.name === 'uchar';
}

export function countFromNumbers(name: string, count: number, element: TypeLayout): number {
  if (isOpaque(element))
    throw inputError(
      `The fields of ${element.name} are not known, so the numbers in ${name} cannot fill it.`,
      'Give records of its size in a .npy file, or its bytes in a raw file.',
    );
  return wholeElements(name, element, [count, scalarsOf(element).length], 'number');
}

export function* numberPieces(numbers: Numbers, elements: Elements): Iterable<Uint8Array> {
  const { layout, count, one } = elements;
  const scale = numbers.areFractions ? one : undefined;
  const places = scalarsOf(layout).map((place) => ({ ...place, store: storeOf(place.scalar) }));
  const perPiece = Math.ceil(PIECE_BYTES / layout.bytes);
  for (let first = 0, index = 0; first < count; first += perPiece) {
    const piece = new Uint8Array(Math.min(perPiece, count - first) * layout.bytes);
    const view = viewOf(piece);
    for (let at = 0; at < piece.length; at += layout.bytes) {
      for (const { scalar, offset, store } of places) {
        const value = numbers.at(index);
        if (!store(view, at + offset, scale ? Math.round(Number(value) * scale) : value))
          throw inputError(
            `${numbers.name} holds ${value} ${numbers.placeOf(index)}, which ${scale ? 'a normalised image' : scalar} cannot hold.`,
          );
        index++;
      }
    }
    yield piece;
  }
}
