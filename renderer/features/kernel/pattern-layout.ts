/** Where the lanes of one request land: in transactions of global memory, or in banks of local. */
import type { Pattern } from '#core/studies/explain/model.ts';

/** Across the picture, from 0 to 1. */
export interface Span {
  from: number;
  to: number;
}

export interface TransactionLayout {
  /** `followsGap`: memory that the request leaves alone lies before it. */
  boxes: (Span & { followsGap: boolean })[];
  used: Span[];
  /** The middle of each lane's bytes, or null for an idle lane. */
  targets: (number | null)[];
  /** Of the bytes that the transactions carry. */
  usedShare: number;
}

/** In boxes. */
const GAP = 0.45;
const WORD_BYTES = 4;

/** The units of that size, by their number, that a lane's bytes touch. */
function unitsOf(offset: number, bytes: number, unitBytes: number): number[] {
  const first = Math.floor(offset / unitBytes);
  const last = Math.floor((offset + bytes - 1) / unitBytes);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

const distinct = (values: (number | null)[]): number[] =>
  [...new Set(values)].filter((value) => value !== null).sort((a, b) => a - b);

export function layOutTransactions(
  { offsets, bytes }: Pattern,
  boxBytes: number,
): TransactionLayout {
  const starts = distinct(offsets);
  const touched = distinct(starts.flatMap((start) => unitsOf(start, bytes, boxBytes)));
  const lefts = new Map<number, number>();
  let width = 0;
  for (const box of touched) {
    if (width > 0 && !lefts.has(box - 1)) width += GAP;
    lefts.set(box, width++);
  }
  const across = (offset: number): number => {
    const box = Math.floor(offset / boxBytes);
    return ((lefts.get(box) ?? 0) + offset / boxBytes - box) / width;
  };
  const spanOf = (start: number, length: number): Span => {
    const from = across(start);
    return { from, to: from + length / boxBytes / width };
  };
  // Neighbours may overlap, as the windows of a stencil do.
  const lengths = starts.map((start, at) =>
    Math.min(bytes, (starts.at(at + 1) ?? Infinity) - start),
  );
  return {
    boxes: touched.map((box, at) => ({
      ...spanOf(box * boxBytes, boxBytes),
      followsGap: at > 0 && !lefts.has(box - 1),
    })),
    used: starts.map((start, at) => spanOf(start, lengths[at])),
    targets: offsets.map((offset) => (offset === null ? null : spanOf(offset, bytes / 2).to)),
    usedShare: lengths.reduce((sum, each) => sum + each, 0) / (touched.length * boxBytes),
  };
}

export interface BankLayout {
  /** How many different words each bank must serve, one after another. */
  depths: number[];
  targets: (number | null)[];
}

export function layOutBanks({ offsets, bytes }: Pattern, banks: number): BankLayout {
  const words = distinct(distinct(offsets).flatMap((start) => unitsOf(start, bytes, WORD_BYTES)));
  const depths = new Array<number>(banks).fill(0);
  for (const word of words) depths[word % banks]++;
  const targets = offsets.map((offset) =>
    offset === null ? null : ((Math.floor(offset / WORD_BYTES) % banks) + 0.5) / banks,
  );
  return { depths, targets };
}
