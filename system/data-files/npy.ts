import { inputError } from '#core/base/errors.ts';
import type { ScalarType } from '#core/workload/program/model.ts';
import { viewOf } from '#core/workload/program/scalars.ts';

export interface NpyHeader {
  /** Null for a structured array, whose bytes are taken as they are. */
  scalar: ScalarType | null;
  shape: number[];
  bigEndian: boolean;
  dataOffset: number;
}

const SCALARS: Record<string, ScalarType | undefined> = {
  b1: 'uchar',
  i1: 'char',
  u1: 'uchar',
  i2: 'short',
  u2: 'ushort',
  i4: 'int',
  u4: 'uint',
  i8: 'long',
  u8: 'ulong',
  f2: 'half',
  f4: 'float',
  f8: 'double',
  c8: 'float',
  c16: 'double',
};

export function isNpy(head: Uint8Array): boolean {
  return head.length >= 12 && Buffer.from(head.subarray(0, 6)).toString('latin1') === '\x93NUMPY';
}

export function readNpyHeader(head: Uint8Array, path: string): NpyHeader {
  const view = viewOf(head);
  const [start, length] =
    head[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  const text = Buffer.from(head.subarray(start, start + length)).toString('latin1');
  const type = /'descr':\s*(?:\[|'([<>|=])(\w+)')/.exec(text);
  const shape = /'shape':\s*\(([\d\s,L]*)\)/
    .exec(text)?.[1]
    .match(/\d+|^$/g)
    ?.filter(Boolean)
    .map(Number);
  if (!type || !shape) throw inputError(`${path} has a damaged .npy header.`);
  const [, byteOrder, code] = type as (string | undefined)[];
  const scalar = code ? SCALARS[code] : null;
  if (scalar === undefined) {
    throw inputError(`${path} holds NumPy type ${code}, which OpenCL has no type for.`);
  }
  if (/'fortran_order':\s*True/.test(text) && shape.filter((size) => size > 1).length > 1) {
    throw inputError(`${path} is in Fortran order.`, 'Save it with numpy.ascontiguousarray.');
  }
  // A complex number is a pair, which suits float2 and double2.
  if (code?.startsWith('c')) shape.push(2);
  return { scalar, shape, bigEndian: byteOrder === '>', dataOffset: start + length };
}
