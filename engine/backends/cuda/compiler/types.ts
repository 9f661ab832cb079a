/** C++ types as the compiler laid them out, in the terms of clscope's layouts. */
import { opaqueLayout, SCALAR_BYTES, vectorLayout } from '#core/workload/program/layout.ts';
import type { ScalarType, TypeLayout } from '#core/workload/program/model.ts';
import { TAG, type DebugEntry } from './debug-entries.ts';

export interface Member {
  name: string;
  offset: number;
  type: DebugEntry | undefined;
}

const TRANSPARENT = [TAG.typedef, TAG.const, TAG.volatile, TAG.restrict];
const ENCODING = { float: 4, signed: [5, 6] };
const INTEGERS = ['char', 'short', 'int', 'long'] as const;
const VECTOR = /^(?:u?(?:char|short|int|long|longlong)|float|double)([1-4])(?:_\d+a)?$/;
const HALVES: Partial<Record<string, number>> = { __half: 1, __half2: 2 };

/** Without typedefs and qualifiers. */
export function bare(type: DebugEntry | undefined): DebugEntry | undefined {
  return type && TRANSPARENT.includes(type.tag) ? bare(type.type) : type;
}

export function isConst(type: DebugEntry | undefined): boolean {
  return (
    !!type && (type.tag === TAG.const || (TRANSPARENT.includes(type.tag) && isConst(type.type)))
  );
}

export function isPointer(type: DebugEntry | undefined): boolean {
  return [TAG.pointer, TAG.reference].some((tag) => tag === bare(type)?.tag);
}

/** With those of its bases. Null for a union, and for a struct with bit-fields. */
export function membersOf(type: DebugEntry | undefined): Member[] | null {
  const { tag, children = [] } = bare(type) ?? {};
  if ((tag !== TAG.structure && tag !== TAG.class) || children.some(({ bits }) => bits))
    return null;
  return children.flatMap(({ tag, name = '', offset, type }): Member[] => {
    if (offset === undefined) return [];
    const bases = (tag === TAG.inheritance || name.startsWith('__b_')) && membersOf(type);
    if (!bases) return [{ name, offset, type }];
    return bases.map((member) => ({ ...member, offset: offset + member.offset }));
  });
}

function scalarOf({ encoding = ENCODING.signed[0], bytes }: DebugEntry): ScalarType | undefined {
  const sized = (scalar: ScalarType): boolean => SCALAR_BYTES[scalar] === bytes;
  if (encoding === ENCODING.float) return (['half', 'float', 'double'] as const).find(sized);
  const integer = INTEGERS.find(sized);
  return integer && (ENCODING.signed.includes(encoding) ? integer : `u${integer}`);
}

function arrayOf(
  element: TypeLayout,
  length: number,
  name = `${element.name}[${length}]`,
): TypeLayout {
  return { kind: 'array', name, bytes: element.bytes * length, element, length };
}

function compositeOf(type: DebugEntry, name: string): TypeLayout {
  const { bytes = 0 } = type;
  const halves = HALVES[name];
  if (halves) return vectorLayout('half', halves);
  const fields = membersOf(type)?.map(({ type: inner, ...field }) => ({
    ...field,
    layout: layoutOf(inner),
  }));
  if (!fields?.length) return opaqueLayout(name, bytes);
  const [lanes, first] = [Number(VECTOR.exec(name)?.[1]), fields[0].layout];
  if (!lanes || first.kind !== 'vector') return { kind: 'struct', name, bytes, fields };
  // OpenCL's float3 takes the room of four, and CUDA's that of three.
  return lanes === 3 ? arrayOf(first, 3, `struct ${name}`) : vectorLayout(first.scalar, lanes);
}

/** A pointer within a type is a number. `void` is a byte. */
export function layoutOf(type: DebugEntry | undefined, alias = 'struct'): TypeLayout {
  if (!type) return vectorLayout('uchar');
  if (TRANSPARENT.includes(type.tag)) return layoutOf(type.type, type.name ?? alias);
  if (isPointer(type)) return vectorLayout('ulong');
  if (type.tag === TAG.array) {
    const lengths = type.children.map(({ count, upperBound = -1 }) => count ?? upperBound + 1);
    return lengths.reduceRight((inner, length) => arrayOf(inner, length), layoutOf(type.type));
  }
  if (type.bytes === undefined) return vectorLayout('uchar');
  const scalar = [TAG.base, TAG.enumeration].includes(type.tag) && scalarOf(type);
  // The compiler makes a name up for a struct that has only its typedef's.
  const name = type.name && !/^_Z|^</.test(type.name) ? type.name : alias;
  return scalar ? vectorLayout(scalar) : compositeOf(type, name);
}
