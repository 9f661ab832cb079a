/** The one rule by which an output is right or wrong, for `expect`, compare, tune and work-groups. */
import { SCALAR_BYTES, scalarsOf } from '../../workload/program/layout.ts';
import type { TypeLayout } from '../../workload/program/model.ts';
import { SCALAR_ACCESS, viewOf } from '../../workload/program/scalars.ts';
import { scalesOf } from './output-scale.ts';

/** Errors are relative to the expected value, or to the buffer's scale where that is greater. */
export interface Tolerance {
  /** Given for one job, as by `--tolerance`. */
  asked?: number;
  /** A workload's own, which may have been meant as absolute below 1. */
  stated?: number;
  /** From `outputScales`, to use in place of those of the output that is compared with. */
  scales?: readonly number[];
}

/** Of the elements that are beyond the tolerance. */
export interface OutputDifference {
  count: number;
  /** The largest relative error. */
  worst: number;
  /** The index of the first, or null. */
  first: number | null;
}

/** A few runs show only a part of how far runs can differ. */
const MARGIN = 4;
/** The relative error up to which a stated tolerance also holds as absolute: three digits agree. */
const MOST_AS_ABSOLUTE = 0.005;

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

function blockBytesOf(element: TypeLayout): number {
  return Math.ceil(65_536 / element.bytes) * element.bytes;
}

export function outputScales(pieces: Iterable<Uint8Array>, element: TypeLayout): number[] {
  return scalesOf(inBlocks(pieces, blockBytesOf(element)), element);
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

/** Zero where the tolerance admits it. The two values have different bytes. */
function errorOf(
  expected: number,
  actual: number,
  { scale, isLong }: { scale: number; isLong: boolean },
  { asked = 0, stated = 0 }: Tolerance,
): number {
  if (Number.isNaN(expected) && Number.isNaN(actual)) return 0;
  if (expected === actual && !isLong) return 0;
  // Two 64-bit integers with different bytes can round to one number.
  const gap = Math.abs(actual - expected) || Number(isLong);
  if (!(gap > 0 && gap < Infinity)) return Infinity;
  const error = Math.max(gap / Math.max(scale, Math.abs(expected)), Number.MIN_VALUE);
  const isAdmitted =
    error <= Math.max(asked, stated) || (gap <= stated && error <= MOST_AS_ABSOLUTE);
  return isAdmitted ? 0 : error;
}

/** Compares values, so that padding, the sign of a zero and the bits of a NaN do not count. */
export function compareOutputs(
  expected: () => Iterable<Uint8Array>,
  actual: Iterable<Uint8Array>,
  element: TypeLayout,
  tolerance: Tolerance = {},
): OutputDifference {
  const blockBytes = blockBytesOf(element);
  function scaledFields() {
    const scales = tolerance.scales ?? outputScales(expected(), element);
    return scalarsOf(element).map(({ scalar, offset }, place) => ({
      offset,
      bytes: SCALAR_BYTES[scalar],
      get: SCALAR_ACCESS[scalar].get,
      isLong: scalar.endsWith('long'),
      scale: scales[place],
    }));
  }
  let fields: ReturnType<typeof scaledFields> | undefined;
  const difference: OutputDifference = { count: 0, worst: 0, first: null };
  function note(index: number, worst: number): void {
    difference.count++;
    difference.first ??= index;
    difference.worst = Math.max(difference.worst, worst);
  }

  const expectedBlocks = inBlocks(expected(), blockBytes);
  let index = 0;
  for (const got of inBlocks(actual, blockBytes)) {
    const wanted = expectedBlocks.next().value;
    if (wanted?.length !== got.length) {
      note(index, Infinity);
      return difference;
    }
    const elements = Math.floor(got.length / element.bytes);
    if (!sameBlocks(wanted, got)) {
      fields ??= scaledFields();
      const [wantedView, gotView] = [viewOf(wanted), viewOf(got)];
      for (let i = 0; i < elements; i++) {
        let worst = 0;
        for (const field of fields) {
          const { offset, bytes, get } = field;
          const at = i * element.bytes + offset;
          if (!sameBytes(wanted, got, at, at + bytes))
            worst = Math.max(
              worst,
              errorOf(get(wantedView, at), get(gotView, at), field, tolerance),
            );
        }
        if (worst > 0) note(index + i, worst);
      }
    }
    index += elements;
  }
  if (!expectedBlocks.next().done) note(index, Infinity);
  return difference;
}
