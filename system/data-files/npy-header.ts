/** The head of a .npy file: a Python dictionary that gives the type, the order and the shape. */
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { inputError } from '#core/base/errors.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { SCALAR_BYTES } from '#core/workload/program/layout.ts';
import type { ScalarType, TypeLayout } from '#core/workload/program/model.ts';
import type { ByteSource } from './data-file.ts';

export const NPY_MAGIC = '\x93NUMPY';

/** One number of an item. */
export interface NpyNumber {
  scalar: ScalarType;
  offset: number;
  bigEndian: boolean;
  /** The names of the fields that lead to it. */
  path: string[];
}

export interface NpyHeader {
  shape: number[];
  fortranOrder: boolean;
  dataOffset: number;
  itemBytes: number;
  /** One for a plain array, two for a complex one, and any number for records. */
  numbers: NpyNumber[];
}

const CODES: Record<ScalarType, string> = {
  char: 'i1',
  uchar: 'u1',
  short: 'i2',
  ushort: 'u2',
  int: 'i4',
  uint: 'u4',
  long: 'i8',
  ulong: 'u8',
  half: 'f2',
  float: 'f4',
  double: 'f8',
};
/** A complex number is a pair, which suits float2 and double2. */
const TYPES = new Map<string, [ScalarType, count: number]>([
  ...Object.entries(CODES).map(([scalar, code]): [string, [ScalarType, number]] => [
    code,
    [scalar as ScalarType, 1],
  ]),
  ['b1', ['uchar', 1]],
  ['c8', ['float', 2]],
  ['c16', ['double', 2]],
]);
const MOST_NUMBERS_IN_ITEM = 2 ** 20;

/** A field's name may come with a title before it. */
type Field = [name: string | [string, string], type: Descr, shape?: number[]];
type Descr = string | Field[];

const sizes = z.array(z.int().nonnegative());
const descr: z.ZodType<Descr> = z.lazy(() =>
  z.union([
    z.string(),
    z.array(
      z.tuple([z.union([z.string(), z.tuple([z.string(), z.string()])]), descr, sizes.optional()]),
    ),
  ]),
);
const dictionary = z.object({ descr, fortran_order: z.boolean(), shape: sizes });

const JSON_FOR: Record<string, string> = { '(': '[', ')': ']', True: 'true', False: 'false' };

/** Python 2 wrote `u'name'` and `3L`. */
function parseLiteral(text: string): unknown {
  const json = text.replace(
    /u?(['"])(.*?)\1|[()]|True|False|(?<=\d)L/g,
    (token, _quote, inner?: string) =>
      inner === undefined ? (JSON_FOR[token] ?? '') : JSON.stringify(inner),
  );
  const errors: ParseError[] = [];
  const value: unknown = parse(json, errors, { allowTrailingComma: true });
  return errors.length > 0 ? null : value;
}

function itemOf(type: Descr, name: string): Pick<NpyHeader, 'itemBytes' | 'numbers'> {
  const numbers: NpyNumber[] = [];
  let offset = 0;
  let parts = 0;
  function add(part: Descr, path: string[]): void {
    if (++parts + numbers.length > 2 * MOST_NUMBERS_IN_ITEM)
      throw inputError(`${name} has records that are too large to be a struct.`);
    if (typeof part !== 'string') {
      for (const [title, inner, shape = []] of part)
        for (let left = productOf(shape); left > 0; left--)
          add(inner, [...path, typeof title === 'string' ? title : title[1]]);
      return;
    }
    const code = part.replace(/^[<>|=]/, '');
    // In a record, V is padding and S an array of char.
    const [, filler, length] = (path.length > 0 && /^([VS])(\d{1,6})$/.exec(code)) || [];
    if (filler === 'V' && path.at(-1) === '') return void (offset += Number(length));
    const [scalar, count = 0] = filler
      ? ['uchar' as const, Number(length)]
      : (TYPES.get(code) ?? []);
    if (!scalar) {
      const what = code === 'O' ? 'pickled Python objects' : `NumPy type ${code}`;
      throw inputError(`${name} holds ${what}, which OpenCL has no type for.`);
    }
    for (let left = count; left > 0; left--, offset += SCALAR_BYTES[scalar])
      numbers.push({ scalar, offset, bigEndian: part.startsWith('>'), path });
  }
  add(type, []);
  return { itemBytes: offset, numbers };
}

export function readNpyHeader(source: ByteSource): NpyHeader {
  const { name } = source;
  const lead = Buffer.concat([source.read(0, 12)], 12);
  const [start, length] = lead[6] === 1 ? [10, lead.readUint16LE(8)] : [12, lead.readUint32LE(8)];
  const dataOffset = start + length;
  const text = dataOffset <= source.length ? source.read(start, length).toString() : '';
  const { data } = dictionary.safeParse(parseLiteral(text));
  if (!data) throw inputError(`${name} has a damaged .npy header.`);
  const item = itemOf(data.descr, name);
  if (source.length < dataOffset + productOf(data.shape) * item.itemBytes)
    throw inputError(`${name} is cut off: it is shorter than its header says.`);
  return { shape: data.shape, fortranOrder: data.fortran_order, dataOffset, ...item };
}

const tuple = (sizes: number[]): string => `(${sizes.map((size) => `${size},`).join(' ')})`;
const padding = (bytes: number): string[] => (bytes > 0 ? [`('', '|V${bytes}')`] : []);

/** NumPy's type and shape for a value, and the bytes that they cover: a float3's fourth is left over. */
function describe(layout: TypeLayout): { type: string; shape: number[]; bytes: number } {
  if (layout.kind === 'vector') {
    const { scalar, lanes } = layout;
    const type = `'${SCALAR_BYTES[scalar] === 1 ? '|' : '<'}${CODES[scalar]}'`;
    return { type, shape: lanes > 1 ? [lanes] : [], bytes: lanes * SCALAR_BYTES[scalar] };
  }
  if (layout.kind === 'array') {
    const { element, length, bytes } = layout;
    const inner = describe(element);
    if (inner.bytes === element.bytes) return { ...inner, shape: [length, ...inner.shape], bytes };
    const fields = [{ name: 'xyz', offset: 0, layout: element }];
    return { ...describe({ ...element, kind: 'struct', fields }), shape: [length], bytes };
  }
  const parts: string[] = [];
  let covered = 0;
  for (const { name, offset, layout: inner } of layout.fields) {
    // NumPy cannot save fields that overlap.
    if (offset < covered) continue;
    const { type, shape, bytes } = describe(inner);
    parts.push(...padding(offset - covered));
    parts.push(`('${name}', ${type}${shape.length > 0 ? `, ${tuple(shape)}` : ''})`);
    covered = offset + bytes;
  }
  parts.push(...padding(layout.bytes - covered));
  return { type: `[${parts.join(', ')}]`, shape: [], bytes: layout.bytes };
}

/** `keptBytes` is how much of each element belongs in the file. */
export function npyHeaderFor(
  element: TypeLayout,
  outerShape: number[],
): { header: Uint8Array; keptBytes: number } {
  // An array with no name for its parts is kept whole, so that it can be read back.
  const fields = [{ name: 'value', offset: 0, layout: element }];
  const { type, shape, bytes } = describe(
    element.kind === 'array' ? { ...element, kind: 'struct', fields } : element,
  );
  const text = Buffer.from(
    `{'descr': ${type}, 'fortran_order': False, 'shape': ${tuple([...outerShape, ...shape])}, }`,
  );
  // Every reader knows version 1. Version 3 has room for a longer header, and is UTF-8.
  const isPlain = text.length < 65_000 && text.every((byte) => byte < 128);
  const start = isPlain ? 10 : 12;
  const header = Buffer.alloc(Math.ceil((start + text.length + 1) / 64) * 64, ' ');
  header.write(`${NPY_MAGIC}${isPlain ? '\x01' : '\x03'}\0`, 'latin1');
  header.writeUintLE(header.length - start, 8, start - 8);
  text.copy(header, start);
  header.write('\n', header.length - 1);
  return { header, keptBytes: bytes };
}
