import { inputError } from '../../base/errors.ts';
import { isFloatingPoint, SCALAR_BYTES } from './layout.ts';
import type { Literal, ScalarType, TypeLayout } from './model.ts';
import { SCALAR_ACCESS, viewOf } from './scalars.ts';

const NAMED_NUMBERS = new Map([
  ['inf', Infinity],
  ['+inf', Infinity],
  ['-inf', -Infinity],
  ['nan', NaN],
]);

function parseNumber(value: number | string): number {
  if (typeof value === 'number') return value;
  const text = value.trim().toLowerCase();
  const named = NAMED_NUMBERS.get(text.replace('infinity', 'inf'));
  if (named !== undefined) return named;
  const number = text === '' ? NaN : Number(text.replace(/^([^x]*[\d.])f$/, '$1'));
  if (Number.isNaN(number)) throw inputError(`"${value}" is not a number.`);
  return number;
}

function parseInteger(scalar: ScalarType, value: number | string): bigint {
  if (typeof value === 'string' && /^([+-]?\d+|0x[\da-f]+)$/i.test(value.trim())) {
    return BigInt(value.trim());
  }
  const number = parseNumber(value);
  if (!Number.isInteger(number)) {
    throw inputError(`${value} is not a whole number, which ${scalar} needs.`);
  }
  return BigInt(number);
}

export function integerRange(scalar: ScalarType): [min: bigint, max: bigint] {
  const values = 1n << BigInt(8 * SCALAR_BYTES[scalar]);
  return scalar.startsWith('u') ? [0n, values - 1n] : [-values / 2n, values / 2n - 1n];
}

function writeScalar(view: DataView, at: number, scalar: ScalarType, value: Literal): void {
  if (typeof value === 'object') {
    throw inputError(`${JSON.stringify(value)} is not a single number, which ${scalar} needs.`);
  }
  const access = SCALAR_ACCESS[scalar];
  if (isFloatingPoint(scalar)) {
    const number = parseNumber(value);
    access.set(view, at, number);
    if (Number.isFinite(number) && !Number.isFinite(access.get(view, at))) {
      throw inputError(`${value} is too large for ${scalar}.`);
    }
    return;
  }
  const integer = parseInteger(scalar, value);
  const [min, max] = integerRange(scalar);
  if (integer < min || integer > max) {
    throw inputError(`${value} does not fit in ${scalar}, which holds ${min} to ${max}.`);
  }
  if (SCALAR_BYTES[scalar] === 8) view.setBigUint64(at, integer, true);
  else access.set(view, at, Number(integer));
}

/** One number stands for all the parts, as in `(float4)(1)`. */
function partsOf(layout: TypeLayout, count: number, value: Literal): Literal[] {
  if (!Array.isArray(value)) return new Array<Literal>(count).fill(value);
  if (value.length === count) return value;
  const needed = count === 1 ? 'one value' : `${count} values`;
  throw inputError(`${layout.name} takes ${needed}, not ${value.length}.`);
}

/** An opaque type takes its bytes. A 1 that was meant for an `int` in it would make 16843009. */
function checkGivenAsBytes(layout: TypeLayout, value: Literal): void {
  if (layout.kind !== 'array' || !layout.isOpaque) return;
  const { name, bytes } = layout;
  const isBytes = Array.isArray(value)
    ? value.length === bytes && value.every((byte) => typeof byte !== 'object')
    : typeof value !== 'object' && Number(value) === 0;
  if (isBytes) return;
  throw inputError(
    `The fields of ${name} were not found in the source, as happens where a macro declares them.`,
    `Give 0, or a list of its ${bytes} bytes. The outermost struct’s fields can also be named, as in {"n":3}.`,
  );
}

function write(view: DataView, at: number, layout: TypeLayout, value: Literal): void {
  if (layout.kind === 'vector') {
    partsOf(layout, layout.lanes, value).forEach((lane, index) =>
      writeScalar(view, at + index * SCALAR_BYTES[layout.scalar], layout.scalar, lane),
    );
  } else if (layout.kind === 'array') {
    if (typeof value === 'object') checkGivenAsBytes(layout, value);
    partsOf(layout, layout.length, value).forEach((element, index) =>
      write(view, at + index * layout.element.bytes, layout.element, element),
    );
  } else if (typeof value !== 'object' || Array.isArray(value)) {
    partsOf(layout, layout.fields.length, value).forEach((part, index) =>
      write(view, at + layout.fields[index].offset, layout.fields[index].layout, part),
    );
  } else {
    for (const [name, part] of Object.entries(value)) {
      const field = layout.fields.find((candidate) => candidate.name === name);
      if (!field) {
        const known = layout.fields.map((candidate) => candidate.name).join(', ');
        throw inputError(`${layout.name} has no field "${name}".`, `Its fields are ${known}.`);
      }
      checkGivenAsBytes(field.layout, part);
      write(view, at + field.offset, field.layout, part);
    }
  }
}

/** As in C, a struct's fields that the value leaves out are zero. So is padding. */
export function encodeValue(layout: TypeLayout, value: Literal): Uint8Array {
  const bytes = new Uint8Array(layout.bytes);
  write(viewOf(bytes), 0, layout, value);
  return bytes;
}

function readScalar(view: DataView, at: number, scalar: ScalarType): Literal {
  const number = SCALAR_ACCESS[scalar].get(view, at);
  if (Number.isNaN(number)) return 'nan';
  if (!Number.isFinite(number)) return number > 0 ? 'inf' : '-inf';
  if (isFloatingPoint(scalar) || Number.isSafeInteger(number)) return number;
  return String(scalar === 'long' ? view.getBigInt64(at, true) : view.getBigUint64(at, true));
}

function read(view: DataView, at: number, layout: TypeLayout): Literal {
  switch (layout.kind) {
    case 'vector':
      if (layout.lanes === 1) return readScalar(view, at, layout.scalar);
      return Array.from({ length: layout.lanes }, (_, lane) =>
        readScalar(view, at + lane * SCALAR_BYTES[layout.scalar], layout.scalar),
      );
    case 'array':
      return Array.from({ length: layout.length }, (_, index) =>
        read(view, at + index * layout.element.bytes, layout.element),
      );
    case 'struct':
      return Object.fromEntries(
        layout.fields.map((field) => [field.name, read(view, at + field.offset, field.layout)]),
      );
  }
}

export function decodeValue(layout: TypeLayout, bytes: Uint8Array, offset = 0): Literal {
  return read(viewOf(bytes), offset, layout);
}
