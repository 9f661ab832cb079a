import { SCALAR_BYTES, scalarsOf } from '../../workload/program/layout.ts';
import type { TypeLayout } from '../../workload/program/model.ts';
import { SCALAR_ACCESS, viewOf } from '../../workload/program/scalars.ts';

export interface OutputDifference {
  /** How many elements differ. */
  count: number;
  /** The largest difference, relative to the expected value or absolute where that is below 1. */
  worst: number;
  /** The index of the first element that differs, or null. */
  first: number | null;
}

/** A few runs show only a part of how far runs can differ. */
const MARGIN = 4;

/** What to accept, given the worst difference that was seen between runs of the reference itself. */
export function toleranceFor(ownWorst: number): number {
  return ownWorst * MARGIN;
}

/** The same bytes in blocks of one size, however they were cut. A block lasts until the next. */
function* inBlocks(pieces: Iterable<Uint8Array>, size: number): Generator<Uint8Array, undefined> {
  const block = new Uint8Array(size);
  let filled = 0;
  for (const piece of pieces) {
    for (let at = 0; at < piece.length;) {
      const part = piece.subarray(at, at + size - filled);
      block.set(part, filled);
      at += part.length;
      filled = (filled + part.length) % size;
      if (filled === 0) yield block;
    }
  }
  if (filled > 0) yield block.subarray(0, filled);
}

function sameBytes(a: Uint8Array, b: Uint8Array, from: number, to: number): boolean {
  for (let at = from; at < to; at++) if (a[at] !== b[at]) return false;
  return true;
}

function sameBlocks(a: Uint8Array, b: Uint8Array): boolean {
  const words = a.length >>> 2;
  const [aWords, bWords] = [a, b].map(({ buffer }) => new Int32Array(buffer, 0, words));
  for (let at = 0; at < words; at++) if (aWords[at] !== bWords[at]) return false;
  return sameBytes(a, b, words * 4, a.length);
}

function distance(expected: number, actual: number, isLong: boolean): number {
  // Two 64-bit integers with different bytes can round to one number.
  if (expected === actual) return isLong ? Number.EPSILON : 0;
  if (Number.isNaN(expected) && Number.isNaN(actual)) return 0;
  const relative = Math.abs(actual - expected) / Math.max(1, Math.abs(expected));
  return Number.isNaN(relative) ? Infinity : relative;
}

/** Compares values, so that padding, the sign of a zero and the bits of a NaN do not count. */
export function compareOutputs(
  expected: Iterable<Uint8Array>,
  actual: Iterable<Uint8Array>,
  element: TypeLayout,
): OutputDifference {
  const fields = scalarsOf(element).map(({ scalar, offset }) => ({
    offset,
    bytes: SCALAR_BYTES[scalar],
    get: SCALAR_ACCESS[scalar].get,
    isLong: scalar.endsWith('long'),
  }));
  const difference: OutputDifference = { count: 0, worst: 0, first: null };
  function note(index: number, worst: number): void {
    difference.count++;
    difference.first ??= index;
    difference.worst = Math.max(difference.worst, worst);
  }

  const blockBytes = Math.ceil(65_536 / element.bytes) * element.bytes;
  const expectedBlocks = inBlocks(expected, blockBytes);
  let index = 0;
  for (const got of inBlocks(actual, blockBytes)) {
    const wanted = expectedBlocks.next().value;
    if (wanted?.length !== got.length) {
      note(index, Infinity);
      return difference;
    }
    const elements = Math.floor(got.length / element.bytes);
    if (!sameBlocks(wanted, got)) {
      const [wantedView, gotView] = [viewOf(wanted), viewOf(got)];
      for (let i = 0; i < elements; i++) {
        let worst = 0;
        for (const { offset, bytes, get, isLong } of fields) {
          const at = i * element.bytes + offset;
          if (!sameBytes(wanted, got, at, at + bytes))
            worst = Math.max(worst, distance(get(wantedView, at), get(gotView, at), isLong));
        }
        if (worst > 0) note(index + i, worst);
      }
    }
    index += elements;
  }
  if (!expectedBlocks.next().done) note(index, Infinity);
  return difference;
}
