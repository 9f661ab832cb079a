/** Symbolic values, by which two expressions are known to be equal, as a compiler would know it. */

/** A value that is no sum of others. */
export interface Atom {
  id: number;
  /** How many of the loops around it can change it. */
  depth: number;
  /** A power of two that it is a multiple of. */
  alignment: number;
}

/** A constant plus multiples of atoms, in the order of their ids. */
export interface Value {
  terms: [Atom, number][];
  constant: number;
}

/** The widest load or store of a GPU. */
export const WIDEST_BYTES = 16;

export const constant = (value: number): Value => ({ terms: [], constant: value });
export const isConstant = ({ terms }: Value): boolean => terms.length === 0;
export const depthOf = (...values: Value[]): number =>
  Math.max(0, ...values.flatMap(({ terms }) => terms.map(([atom]) => atom.depth)));

/** Equal for two values that differ by a constant. */
export const symbolicKey = ({ terms }: Value): string =>
  terms.map(([{ id }, times]) => `${times}*${id}`).join('+');
export const keyOf = (value: Value): string => `${symbolicKey(value)}+${value.constant}`;

/** `first` plus `times` times `second`. */
export function plus(first: Value, second: Value, times = 1): Value {
  const terms = new Map(first.terms);
  for (const [atom, factor] of second.terms)
    terms.set(atom, (terms.get(atom) ?? 0) + times * factor);
  return {
    terms: [...terms].filter(([, factor]) => factor !== 0).sort(([a], [b]) => a.id - b.id),
    constant: first.constant + times * second.constant,
  };
}

/** What all but its constant is known to be a multiple of, up to the widest access. */
export const alignmentOf = ({ terms }: Value): number =>
  Math.min(
    WIDEST_BYTES,
    ...terms.map(([atom, times]) => atom.alignment * (times & -times || 2 ** 31)).map(Math.abs),
  );

export class Atoms {
  private count = 0;
  private readonly named = new Map<string, Value>();

  /** A value that equals no other. */
  fresh(depth: number, alignment = 1): Value {
    return { terms: [[{ id: this.count++, depth, alignment }, 1]], constant: 0 };
  }

  /** The same value each time that this operation gets these operands. */
  resultOf(operation: string, operands: Value[], alignment = 1): Value {
    const key = `${operation}(${operands.map(keyOf).join()})`;
    let value = this.named.get(key);
    if (!value) this.named.set(key, (value = this.fresh(depthOf(...operands), alignment)));
    return value;
  }
}

const FOLDS: Partial<Record<string, (a: number, b: number) => number>> = {
  '/': (a, b) => Math.trunc(a / b),
  '%': (a, b) => a % b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<': (a, b) => Number(a < b),
  '>': (a, b) => Number(a > b),
  '<=': (a, b) => Number(a <= b),
  '>=': (a, b) => Number(a >= b),
  '==': (a, b) => Number(a === b),
  '!=': (a, b) => Number(a !== b),
};

/** An operation on whole numbers, where the result is still a sum of the same atoms. */
export function linear(operator: string, left: Value, right: Value): Value | undefined {
  const zero = constant(0);
  if (operator === '+' || operator === '-') return plus(left, right, operator === '+' ? 1 : -1);
  if (operator === '*' && isConstant(left)) return plus(zero, right, left.constant);
  if (!isConstant(right)) return undefined;
  if (operator === '*') return plus(zero, left, right.constant);
  if (operator === '<<') return plus(zero, left, 2 ** right.constant);
  const folded = isConstant(left) ? FOLDS[operator]?.(left.constant, right.constant) : undefined;
  return folded !== undefined && Number.isFinite(folded) ? constant(folded) : undefined;
}
