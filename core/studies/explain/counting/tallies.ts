/** What the counting run leaves, for every group of the launch. */
import { COUNTER_SETS, MARK_BYTES, resultsLayout, STRAY, STRAY_WORDS } from '../copy/layout.ts';
import type { KernelCopy } from '../copy/model.ts';

export interface Stray {
  check: number;
  count: number;
  region: number;
  /** Of one of them: its two words, and its work-item's place in the launch. */
  offset: [low: number, high: number];
  item: number;
}

export interface Tallies {
  /** How often work-items passed each probe, and one group in which they did. */
  executions: number[];
  witnesses: number[];
  strays: Stray[];
}

export const WORD = 2 ** 32;

export function localSizeIn(results: Uint32Array, copy: KernelCopy, dimensions: number): number[] {
  const { local } = resultsLayout(copy);
  return [...results.subarray(local, local + dimensions)];
}

export function talliesIn(results: Uint32Array, copy: KernelCopy): Tallies {
  const layout = resultsLayout(copy);
  const long = (at: number): number => results[at] + WORD * results[at + 1];
  const executions = copy.probes.map(({ counter }) => {
    let total = 0;
    for (let set = 0; set < COUNTER_SETS; set++)
      total += long(layout.counters + set * layout.set + 2 * counter);
    return total;
  });
  const strays = copy.checks.map((_, check): Stray => {
    const at = layout.strays + STRAY_WORDS * check;
    return {
      check,
      count: results[at + STRAY.count],
      region: results[at + STRAY.region],
      offset: [results[at + STRAY.offset], results[at + STRAY.offset + 1] | 0],
      item: long(at + STRAY.item),
    };
  });
  return {
    executions,
    witnesses: copy.probes.map(({ counter }) => results[layout.witnesses + counter] - 1),
    strays: strays.filter(({ count }) => count > 0),
  };
}

/** The bytes that were marked as read, and those marked as written. */
export function touchedBytes(marks: Iterable<Uint8Array>): number {
  let count = 0;
  for (const piece of marks) for (let at = piece.length; at-- > 0;) count += piece[at];
  return count * MARK_BYTES;
}
