import { inputError } from '../../base/errors.ts';
import type { MemorySpec, Operation } from './model.ts';
import { imageFormat } from './images.ts';
import { isFloatingPoint, vectorLayout } from '../program/layout.ts';
import { encodeValue } from '../program/values.ts';

const LARGEST_FILL_PATTERN = 128;

/** An image is filled with a colour of four channels, whatever it stores. */
export function fillPattern(
  { layout, value }: Extract<Operation, { type: 'fill' }>,
  spec: MemorySpec,
): Uint8Array {
  if (spec.kind === 'image') {
    const { scalar, one } = imageFormat(spec);
    const channel =
      one || isFloatingPoint(scalar) ? 'float' : scalar.startsWith('u') ? 'uint' : 'int';
    const colour = Array.isArray(value) ? [...value, 0, 0, 0].slice(0, 4) : value;
    return encodeValue(vectorLayout(channel, 4), colour);
  }
  let pattern = encodeValue(layout, value);
  const isAllowed = (bytes: number) =>
    bytes <= LARGEST_FILL_PATTERN && Number.isInteger(Math.log2(bytes));
  for (let bytes = LARGEST_FILL_PATTERN; bytes >= 1 && !isAllowed(pattern.length); bytes /= 2) {
    const repeats =
      pattern.length % bytes === 0 &&
      pattern.every((byte, index) => byte === pattern[index % bytes]);
    if (repeats) pattern = pattern.subarray(0, bytes);
  }
  if (isAllowed(pattern.length)) return pattern;
  throw inputError(
    `"${spec.name}" cannot be filled with this ${layout.name} of ${layout.bytes} bytes: OpenCL takes patterns of 1, 2, 4… 128 bytes.`,
    'Give the buffer these contents, and write it instead.',
  );
}
