import type { Failure } from '../../base/errors.ts';
import type { Comparison } from './model.ts';
import { describeFaults, distinctNames } from './wording.ts';

/** Beyond this, an error is more likely a mistake than a sum taken in another order. */
const MOST_ROUNDING = 1e-3;

/** A power of ten that would admit the outputs that are only slightly off. Null if there are none. */
export function roundingTolerance({ results }: Comparison): string | null {
  const errors = results.flatMap(({ outputError = 1 }) =>
    outputError < MOST_ROUNDING ? [outputError] : [],
  );
  return errors.length > 0 ? `1e${Math.floor(Math.log10(Math.max(...errors))) + 1}` : null;
}

/**
 * Why the comparison cannot pass as sound, or null. A gate, such as `--fail-if-slower`, vouches that
 * nothing got slower, so it also fails where a time is missing.
 */
export function gateFailure(comparison: Comparison, isGate = false): Failure | null {
  const { results, baseline } = comparison;
  const message = describeFaults(comparison).join('\n');
  if (results.some(({ verdict }) => verdict === 'wrong')) {
    const tolerance = roundingTolerance(comparison);
    const hint = tolerance && `If that is only rounding, allow it with --tolerance ${tolerance}.`;
    return { kind: 'wrong-output', message, ...(hint && { hint }) };
  }
  if (baseline === null) return { kind: 'unsupported', message };
  if (!isGate) return null;
  if (comparison.unchecked) {
    const hint = 'Give it inputs on which it does its work, and gives the same each time.';
    return { kind: 'unsupported', message: comparison.unchecked, hint };
  }
  if (results.some(({ verdict }) => verdict === 'partial')) {
    const hint = 'A part of a run cannot show that the whole is no slower. Record it again.';
    return { kind: 'unsupported', message, hint };
  }
  if (results[baseline].medianNs !== 0) return null;
  return {
    kind: 'unsupported',
    message: `${distinctNames(comparison)[baseline]} took no time, so nothing can be measured against it.`,
  };
}
