import type { Failure } from '../../base/errors.ts';
import type { Comparison } from './model.ts';
import { describeFaults, distinctNames } from './wording.ts';

/**
 * Why the comparison cannot pass as sound, or null. A gate, such as `--fail-if-slower`, vouches that
 * nothing got slower, so it also fails where a time is missing.
 */
export function gateFailure(comparison: Comparison, isGate = false): Failure | null {
  const { results, baseline } = comparison;
  const message = describeFaults(comparison).join('\n');
  if (results.some(({ verdict }) => verdict === 'wrong')) return { kind: 'wrong-output', message };
  if (baseline === null) return { kind: 'unsupported', message };
  if (!isGate) return null;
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
