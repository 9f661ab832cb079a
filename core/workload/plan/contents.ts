import { inputError } from '../../base/errors.ts';
import type { Contents } from './model.ts';
import { isFloatingPoint, scalarsOf, vectorLayout } from '../program/layout.ts';
import type { ScalarType, TypeLayout } from '../program/model.ts';
import { SCALAR_ACCESS, viewOf } from '../program/scalars.ts';
import { encodeValue } from '../program/values.ts';

export type GeneratedContents = Exclude<Contents, { kind: 'file' }>;
type Random = Extract<Contents, { kind: 'random' }>;

/** What a memory holds, element by element. */
export interface Elements {
  layout: TypeLayout;
  count: number;
  /** In a normalised image: the stored number that stands for 1.0. */
  one?: number;
}

/** The first `bytes` of a memory. The rest repeats them. */
export interface Pattern {
  bytes: number;
  pieces: Iterable<Uint8Array>;
}

const PIECE_BYTES = 4 * 1024 ** 2;
const DEFAULT_LARGEST_INTEGER = 99;

const TYPED_ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  float: Float32Array,
  double: Float64Array,
  long: null,
  ulong: null,
  half: null,
};

/**
 * Gives a memory's numbers `first`, `first + step` and so on. Each source has a loop of its own,
 * since a call for every number would take longer than making it.
 */
export type NumberSource = (into: Float64Array, first: number, step: number) => void;

export function* piecesOf(
  { layout, count }: Elements,
  sourceFor: (scalar: ScalarType) => NumberSource,
): Iterable<Uint8Array> {
  const scalars = scalarsOf(layout);
  const perPiece = Math.min(count, Math.ceil(PIECE_BYTES / layout.bytes));
  const Dense = layout.kind === 'vector' && layout.lanes !== 3 && TYPED_ARRAYS[layout.scalar];
  const scratch = new Float64Array(Dense ? perPiece * scalars.length : perPiece);
  for (let first = 0; first < count; first += perPiece) {
    const elements = Math.min(perPiece, count - first);
    const piece = new Uint8Array(elements * layout.bytes);
    const numbers = scratch.subarray(0, Dense ? elements * scalars.length : elements);
    if (Dense) {
      sourceFor(scalars[0].scalar)(numbers, first * scalars.length, 1);
      new Dense(piece.buffer).set(numbers);
    } else {
      const view = viewOf(piece);
      scalars.forEach(({ scalar, offset }, place) => {
        sourceFor(scalar)(numbers, first * scalars.length + place, scalars.length);
        const { set } = SCALAR_ACCESS[scalar];
        for (let i = 0; i < elements; i++) set(view, offset + i * layout.bytes, numbers[i]);
      });
    }
    yield piece;
  }
}

const counting: NumberSource = (into, first, step) => {
  for (let i = 0; i < into.length; i++) into[i] = first + i * step;
};

function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
  return word ^ (word >>> 15);
}

/** A hash of the index, so that any element can be made without those before it. */
function randomValues(
  { seed, min = 0, max }: Random,
  scalar: ScalarType,
  one?: number,
): NumberSource {
  const isWhole = !isFloatingPoint(scalar);
  const top =
    max ?? (isWhole && !one ? Math.max(min, 0) + DEFAULT_LARGEST_INTEGER : Math.max(min, 0) + 1);
  const [low, high] = one ? [Math.round(min * one), Math.round(top * one)] : [min, top];
  if (low > high) throw inputError(`A random range cannot go from ${min} down to ${top}.`);
  // Refuses limits that the type cannot hold.
  encodeValue(vectorLayout(scalar, 2), [low, high]);
  const key = scramble(seed + 1);
  const span = isWhole ? high - low + 1 : high - low;
  // A float holds 24 bits, and more would let a fraction round up to the excluded 1.
  const [shift, scale] = isWhole ? [0, span / 2 ** 32] : [8, span / 2 ** 24];
  return (into, first, step) => {
    for (let i = 0; i < into.length; i++) {
      const value = (scramble(scramble((first + i * step) | 0) ^ key) >>> shift) * scale;
      into[i] = low + (isWhole ? Math.floor(value) : value);
    }
  };
}

/** Fills `target` with copies of `unit`. */
export function repeatInto(target: Uint8Array, unit: Uint8Array): Uint8Array {
  target.set(unit.subarray(0, target.length));
  for (let filled = unit.length; filled < target.length; filled *= 2) {
    target.copyWithin(filled, 0, filled);
  }
  return target;
}

function repeating({ layout, count }: Elements, encoded: Uint8Array[]): Pattern {
  if (encoded.length === 0 || encoded.length > count) {
    throw inputError(`A list of ${encoded.length} values cannot fill ${count} elements.`);
  }
  const unit = new Uint8Array(encoded.length * layout.bytes);
  encoded.forEach((element, index) => unit.set(element, index * layout.bytes));
  const bytes = Math.min(count * layout.bytes, Math.ceil(PIECE_BYTES / unit.length) * unit.length);
  return { bytes, pieces: [repeatInto(new Uint8Array(bytes), unit)] };
}

/** About how long the `Pattern` of a memory of that many bytes is. */
export function patternBytesOf({ kind }: Contents, bytes: number): number {
  const repeats = kind === 'zeros' || kind === 'ones' || kind === 'values';
  return repeats ? Math.min(bytes, PIECE_BYTES) : bytes;
}

/**
 * `iota` and `random` count numbers and not elements, so `float` and `float4` buffers of one size
 * hold the same bytes. Random integers include `max`, and random fractions do not.
 */
export function generateContents(contents: GeneratedContents, elements: Elements): Pattern {
  const { layout, count, one } = elements;
  const bytes = count * layout.bytes;
  switch (contents.kind) {
    case 'zeros':
      return repeating(elements, [new Uint8Array(layout.bytes)]);
    case 'ones':
      return repeating(elements, [encodeValue(layout, one ?? 1)]);
    case 'values':
      return repeating(
        elements,
        contents.values.map((value) => encodeValue(layout, value)),
      );
    case 'iota':
      return { bytes, pieces: piecesOf(elements, () => counting) };
    case 'random':
      return { bytes, pieces: piecesOf(elements, (scalar) => randomValues(contents, scalar, one)) };
  }
}
