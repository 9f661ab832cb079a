import { inputError } from '../../base/errors.ts';

/** An unsigned number with an optional K, M or G. */
export const QUANTITY = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?: ?[KMG](?:iB|i|B)?\b)?/i;
const WHOLE_QUANTITY = new RegExp(`^${QUANTITY.source}$`, 'i');
const SIZE_HINT = 'Write a whole number such as 1000, 1e6 or 4M; K, M and G are powers of 1024.';

/** The value of text that matches QUANTITY. */
export function valueOfQuantity(text: string): number {
  const suffix = /[KMG]/.exec(text.toUpperCase());
  return parseFloat(text) * (suffix ? 1024 ** ('KMG'.indexOf(suffix[0]) + 1) : 1);
}

/** `1000`, `1e6` or `4M`, or a product of them such as `1024x768`. */
export function parseSize(text: string, least = 1): number {
  const factors = text.split(/[x×*]/i).map((factor) => factor.trim());
  if (/^\s*0x/i.test(text) || !factors.every((factor) => WHOLE_QUANTITY.test(factor))) {
    throw inputError(`"${text}" is not a size.`, SIZE_HINT);
  }
  if (factors.some((factor) => /^[1-9]\d{0,2}\.000$/.test(factor))) {
    throw inputError(`"${text}" is ambiguous: its point could separate thousands.`, SIZE_HINT);
  }
  const size = factors.reduce((product, factor) => product * valueOfQuantity(factor), 1);
  if (size > Number.MAX_SAFE_INTEGER) throw inputError(`The size "${text}" is too large.`);
  if (!Number.isInteger(size)) throw inputError(`"${text}" is not a whole number.`, SIZE_HINT);
  if (size < least) throw inputError(`The size "${text}" must be at least ${least}.`);
  return size;
}

/** One to three sizes: `4M`, `1024,768` or `1024x768`. */
export function parseRange(text: string, least = 1): number[] {
  if (/,0\d\d\b/.test(text)) {
    throw inputError(
      `"${text}" is ambiguous: a comma separates dimensions, not thousands.`,
      `Write ${text.replaceAll(',', '').trim()} for one dimension, or 1024x768 for two.`,
    );
  }
  const parts = text.split(/[,x×]/i);
  if (parts.length > 3) {
    throw inputError(`"${text}" has ${parts.length} dimensions, and an NDRange has at most 3.`);
  }
  if (parts.some((part) => part.trim() === '')) {
    throw inputError(`"${text}" lacks a size.`, 'Write 1024, 1024x768 or 64,64,64.');
  }
  return parts.map((part) => parseSize(part, least));
}

export function productOf(sizes: readonly number[]): number {
  return sizes.reduce((product, size) => product * size, 1);
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
