import { inputError } from '../../base/errors.ts';
import type { MemoryRange, MemorySpec } from '../plan/model.ts';
import { elementCount } from './scope.ts';
import { greatestCommonDivisor } from './sizes.ts';

/** The strictest alignment that a known driver asks of a sub-buffer (NVIDIA's). */
const SUB_BUFFER_ALIGNMENT = 512;

/**
 * Cuts buffers into the same shares, as evenly as sub-buffers allow: 1e6 floats in 8 chunks are
 * cut at 125,056 and not at 125,000, since 125,056 floats are a multiple of 512 bytes.
 */
export function splitEvenly(
  memories: MemorySpec[],
  chunks: number,
): (memory: MemorySpec, chunk: number) => MemoryRange {
  const shares = memories.map(elementCount).reduce(greatestCommonDivisor, 0);
  const stride = Math.max(
    ...memories.map(
      ({ bytes }) =>
        SUB_BUFFER_ALIGNMENT / greatestCommonDivisor(SUB_BUFFER_ALIGNMENT, bytes / shares),
    ),
  );
  const pieces = Math.ceil(shares / stride);
  if (memories.length > 0 && pieces < chunks) {
    throw inputError(
      `These buffers can be cut into at most ${pieces} parts, since each part starts at a multiple of ${SUB_BUFFER_ALIGNMENT} bytes.`,
      'Use fewer chunks, or give each chunk "buffers" of its own.',
    );
  }
  const cut = (chunk: number) => Math.min(shares, Math.round((chunk * pieces) / chunks) * stride);
  return ({ name, bytes }, chunk) => ({
    memory: name,
    offset: cut(chunk) * (bytes / shares),
    bytes: (cut(chunk + 1) - cut(chunk)) * (bytes / shares),
  });
}
