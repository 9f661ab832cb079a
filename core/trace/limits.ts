import { inputError } from '../base/errors.ts';
import { formatCount } from '../base/units.ts';

/** Set well above real use: they turn a broken or hostile file into a refusal, not a crash. */
export const TRACE_LIMITS = {
  commands: 50_000_000,
  hostCalls: 150_000_000,
  waits: 400_000_000,
  /** A Map holds 2^24 entries at most. */
  names: 16_000_000,
  traits: 4_000_000,
  frames: 4_000_000,
  stacks: 16_000_000,
  ranges: 50_000_000,
  queues: 1_000_000,
  threads: 65_535,
  nesting: 256,
  /** One command, event or other value. */
  valueBytes: 400 * 1024 ** 2,
  textBytes: 32 * 1024 ** 3,
  /** Real traces shrink 5 to 40 times; deflate itself stops near 1,030. */
  gzipExpansion: 500,
};

export function checkLimit(count: number, limit: number, what: string): void {
  if (count > limit) {
    throw inputError(
      `The trace has more than ${formatCount(limit)} ${what}, which is clscope's limit.`,
      'Record a shorter part of the program.',
    );
  }
}
