/** C's arithmetic on plain numbers. NaN is a value that is not known. */
import type { ScalarType } from '../program/model.ts';

/** One number stands for a vector whose lanes are all alike. */
export type Value = number | number[];
type Binary = (a: number, b: number) => number;

export const firstLane = (value: Value): number => (typeof value === 'number' ? value : value[0]);
export const laneOf = (value: Value, lane: number): number =>
  typeof value === 'number' ? value : (value.at(lane) ?? NaN);

export function eachLane(work: (...lanes: number[]) => number, values: Value[]): Value {
  const vector = values.find((value) => typeof value !== 'number');
  const inLane = (lane: number) => work(...values.map((value) => laneOf(value, lane)));
  return vector ? vector.map((_, lane) => inLane(lane)) : inLane(0);
}

const same = (value: number): number => value;
const known = (wrap: (value: number) => number) => (value: number) =>
  Number.isNaN(value) ? value : wrap(value);

/** A `ulong` stays signed, as a number cannot hold 2^64 - 1. Comparisons make up for that. */
export const WRAP: Record<ScalarType, (value: number) => number> = {
  char: known((value) => (value << 24) >> 24),
  uchar: known((value) => value & 0xff),
  short: known((value) => (value << 16) >> 16),
  ushort: known((value) => value & 0xffff),
  int: known((value) => value | 0),
  uint: known((value) => value >>> 0),
  long: Math.trunc,
  ulong: Math.trunc,
  half: same,
  float: same,
  double: same,
};

const OPERATIONS: Partial<Record<string, Binary>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<<': (a, b) => a * 2 ** b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
  '&': (a, b) => (Number.isNaN(a + b) ? NaN : a & b),
  '|': (a, b) => (Number.isNaN(a + b) ? NaN : a | b),
  '^': (a, b) => (Number.isNaN(a + b) ? NaN : a ^ b),
};

const COMPARISONS: Partial<Record<string, (a: number, b: number) => boolean>> = {
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

export function operationOf(operator: string, scalar: ScalarType): Binary {
  const compare = COMPARISONS[operator];
  if (compare) {
    const read =
      scalar === 'ulong' ? (value: number) => (value < 0 ? value + 2 ** 64 : value) : same;
    return (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : +compare(read(a), read(b)));
  }
  // The commonest, without two calls for each. The last term keeps an unknown unknown.
  if (scalar === 'int' && operator === '+') return (a, b) => ((a + b) | 0) + 0 * (a + b);
  if (scalar === 'int' && operator === '*') return (a, b) => Math.imul(a, b) + 0 * (a + b);
  const [work = () => NaN, wrap] = [OPERATIONS[operator], WRAP[scalar]];
  return wrap === same ? work : (a, b) => wrap(work(a, b));
}

const multiplyAdd = (a: number, b: number, c: number): number => a * b + c;

/** Those that indices and branches are made of. Any other gives an unknown value. */
export const FUNCTIONS = new Map<string, (...args: number[]) => number>(
  Object.entries({
    ...{
      min: Math.min,
      max: Math.max,
      fmin: Math.min,
      fmax: Math.max,
      abs: Math.abs,
      fabs: Math.abs,
    },
    ...{
      floor: Math.floor,
      ceil: Math.ceil,
      round: Math.round,
      rint: Math.round,
      trunc: Math.trunc,
    },
    ...{
      sqrt: Math.sqrt,
      exp: Math.exp,
      log: Math.log,
      log2: Math.log2,
      sin: Math.sin,
      cos: Math.cos,
    },
    ...{ pow: Math.pow, pown: Math.pow, powr: Math.pow, clz: known(Math.clz32) },
    ...{ mad24: multiplyAdd, mad: multiplyAdd, fma: multiplyAdd },
    mul24: (a: number, b: number) => a * b,
    fmod: (a: number, b: number) => a % b,
    divide: (a: number, b: number) => a / b,
    clamp: (value: number, low: number, high: number) => Math.min(Math.max(value, low), high),
    select: (no: number, yes: number, test: number) => (test ? yes : no),
  }),
);
