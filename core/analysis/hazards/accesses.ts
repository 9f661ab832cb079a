import { bisectLeft } from 'd3';
import type { BufferAccess, CommandTraits } from '../../trace/model.ts';

/**
 * Every access in `Trace.traits`. The buffers are laid end to end and cut into pieces wherever an
 * access begins or ends, so that an access is a range of piece numbers.
 */
export interface AccessTable {
  /** Traits entry t has the accesses from `starts[t]` up to `starts[t + 1]`, reads first. */
  starts: Uint32Array;
  source: BufferAccess[];
  writes: Uint8Array;
  /** A write that is stated, and not only allowed by a kernel's signature. */
  surelyWrites: Uint8Array;
  from: Uint32Array;
  to: Uint32Array;
  pieceCount: number;
}

export function statesAccesses({ reads, writes }: CommandTraits): boolean {
  return reads !== undefined || writes !== undefined;
}

export function tabulateAccesses(traits: CommandTraits[]): AccessTable {
  const starts = new Uint32Array(traits.length + 1);
  const source: BufferAccess[] = [];
  const writeFlags: number[] = [];
  const edges = new Map<number, number[]>();

  function add(accesses: BufferAccess[] | undefined, writeFlag: number): void {
    for (const access of accesses ?? []) {
      if (!(access.bytes > 0)) continue;
      source.push(access);
      writeFlags.push(writeFlag);
      const known = edges.get(access.buffer);
      if (known) known.push(access.offset, access.offset + access.bytes);
      else edges.set(access.buffer, [access.offset, access.offset + access.bytes]);
    }
  }
  traits.forEach(({ reads, writes }, index) => {
    add(reads, 0);
    add(writes, 1);
    starts[index + 1] = source.length;
  });

  const cuts = new Float64Array(2 * source.length);
  const cutsOfBuffer = new Map<number, [from: number, to: number]>();
  let pieceCount = 0;
  for (const [buffer, offsets] of edges) {
    const first = pieceCount;
    for (const offset of Float64Array.from(offsets).sort())
      if (pieceCount === first || offset > cuts[pieceCount - 1]) cuts[pieceCount++] = offset;
    cutsOfBuffer.set(buffer, [first, pieceCount]);
  }

  const from = new Uint32Array(source.length);
  const to = new Uint32Array(source.length);
  source.forEach(({ buffer, offset, bytes }, index) => {
    const [first, last] = cutsOfBuffer.get(buffer) ?? [0, 0];
    from[index] = bisectLeft(cuts, offset, first, last);
    to[index] = bisectLeft(cuts, offset + bytes, first, last);
  });
  const writes = Uint8Array.from(writeFlags);
  const surelyWrites = writes.map((flag, index) => (source[index].assumed ? 0 : flag));
  return { starts, source, writes, surelyWrites, from, to, pieceCount };
}
