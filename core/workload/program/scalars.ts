import { getFloat16, setFloat16 } from '@petamoriken/float16';
import type { ScalarType } from './model.ts';

/** Little-endian access to one number. 64-bit integers beyond 2^53 lose their last digits. */
export interface ScalarAccess {
  get(view: DataView, offset: number): number;
  set(view: DataView, offset: number, value: number): void;
}

const WORD = 2 ** 32;

function setLong(view: DataView, offset: number, value: number): void {
  view.setUint32(offset, value, true);
  view.setUint32(offset + 4, Math.floor(value / WORD), true);
}

export const SCALAR_ACCESS: Record<ScalarType, ScalarAccess> = {
  char: { get: (view, at) => view.getInt8(at), set: (view, at, x) => view.setInt8(at, x) },
  uchar: { get: (view, at) => view.getUint8(at), set: (view, at, x) => view.setUint8(at, x) },
  short: {
    get: (view, at) => view.getInt16(at, true),
    set: (view, at, x) => view.setInt16(at, x, true),
  },
  ushort: {
    get: (view, at) => view.getUint16(at, true),
    set: (view, at, x) => view.setUint16(at, x, true),
  },
  int: {
    get: (view, at) => view.getInt32(at, true),
    set: (view, at, x) => view.setInt32(at, x, true),
  },
  uint: {
    get: (view, at) => view.getUint32(at, true),
    set: (view, at, x) => view.setUint32(at, x, true),
  },
  long: {
    get: (view, at) => view.getInt32(at + 4, true) * WORD + view.getUint32(at, true),
    set: setLong,
  },
  ulong: {
    get: (view, at) => view.getUint32(at + 4, true) * WORD + view.getUint32(at, true),
    set: setLong,
  },
  half: {
    get: (view, at) => getFloat16(view, at, true),
    set: (view, at, x) => setFloat16(view, at, x, true),
  },
  float: {
    get: (view, at) => view.getFloat32(at, true),
    set: (view, at, x) => view.setFloat32(at, x, true),
  },
  double: {
    get: (view, at) => view.getFloat64(at, true),
    set: (view, at, x) => view.setFloat64(at, x, true),
  },
};

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A bigint where a double would round it. */
export function readExactly(view: DataView, at: number, scalar: ScalarType): number | bigint {
  const number = SCALAR_ACCESS[scalar].get(view, at);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  if (scalar === 'long') return view.getBigInt64(at, true);
  return scalar === 'ulong' ? view.getBigUint64(at, true) : number;
}

/** The fewest digits that give the same float: 0.1, and not 0.10000000149011612. */
function shortest(value: number): number {
  if (Number.isSafeInteger(value)) return value;
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
}

/** Text that reads back as the same number. */
export function formatScalar(view: DataView, at: number, scalar: ScalarType): string {
  const value = readExactly(view, at, scalar);
  if (typeof value === 'bigint') return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  return String(scalar === 'float' || scalar === 'half' ? shortest(value) : value);
}
