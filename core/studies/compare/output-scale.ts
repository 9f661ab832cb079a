/**
 * A result near zero is often a difference of larger numbers, and carries their rounding errors.
 * So its error is held against the scale of the values around it, and not against itself.
 */
import { isFloatingPoint, scalarsOf } from '../../workload/program/layout.ts';
import type { TypeLayout } from '../../workload/program/model.ts';
import { SCALAR_ACCESS, viewOf } from '../../workload/program/scalars.ts';

/** From here on a value is taken to stand for "none", as FLT_MAX and 1e30 do. */
const LEAST_MARKER = 1e20;
const LEAST_EXPONENT = -1074;
const EXPONENTS = Math.ceil(Math.log2(LEAST_MARKER)) - LEAST_EXPONENT;

/** A histogram by powers of two, in which a value that only repeats itself counts once. */
class Magnitudes {
  private readonly counts = new Float64Array(EXPONENTS);
  private readonly latest = new Float64Array(EXPONENTS);
  private largest = 0;

  add(value: number): void {
    const magnitude = Math.abs(value);
    if (!(magnitude > 0 && magnitude < LEAST_MARKER)) return;
    const bin = Math.floor(Math.log2(magnitude)) - LEAST_EXPONENT;
    if (this.latest[bin] !== magnitude) this.counts[bin]++;
    this.latest[bin] = magnitude;
    this.largest = Math.max(this.largest, magnitude);
  }

  /**
   * The lower quartile, so that a few huge values excuse nothing. But a spectrum of one spike is
   * mostly rounding noise, so the largest value counts too, as far as 1. Zero if there are none.
   */
  scale(): number {
    if (this.largest === 0) return 0;
    let left = this.counts.reduce((sum, count) => sum + count) / 4;
    const quartile = 2 ** (this.counts.findIndex((count) => (left -= count) <= 0) + LEAST_EXPONENT);
    return Math.max(quartile, Math.min(1, this.largest));
  }
}

/** For each of `scalarsOf(layout)`. A struct's members are apart; lanes and arrays share one. */
function magnitudesFor(layout: TypeLayout): Magnitudes[] {
  switch (layout.kind) {
    case 'vector':
      return Array<Magnitudes>(layout.lanes).fill(new Magnitudes());
    case 'array':
      return Array<Magnitudes[]>(layout.length).fill(magnitudesFor(layout.element)).flat();
    case 'struct':
      return layout.fields.flatMap((field) => magnitudesFor(field.layout));
  }
}

/**
 * For each of `scalarsOf(element)`, from blocks of whole elements. It is 1 for integers, which are
 * not rounded, and where there are only zeros.
 */
export function scalesOf(blocks: Iterable<Uint8Array>, element: TypeLayout): number[] {
  const magnitudes = magnitudesFor(element);
  const floats = scalarsOf(element)
    .map((field, place) => ({ ...field, seen: magnitudes[place] }))
    .filter(({ scalar }) => isFloatingPoint(scalar));
  for (const block of floats.length > 0 ? blocks : []) {
    const view = viewOf(block);
    for (const { scalar, offset, seen } of floats) {
      const { get } = SCALAR_ACCESS[scalar];
      for (let at = 0; at + element.bytes <= block.length; at += element.bytes)
        seen.add(get(view, at + offset));
    }
  }
  return magnitudes.map((seen) => seen.scale() || 1);
}
