/** OpenCL C's types, read from the way in which clang prints them. */
import { builtinLayout, vectorLayout } from '../program/layout.ts';
import type { ScalarType } from '../program/model.ts';

export type Space = 'private' | 'global' | 'constant' | 'local' | 'generic';

export interface Field {
  name: string;
  offset: number;
  type: CType;
}

type Shape =
  /** A scalar is a vector of one lane. */
  | { kind: 'number'; scalar: ScalarType; lanes: number }
  | { kind: 'pointer'; to: CType }
  | { kind: 'array'; of: CType; length: number }
  /** Or a union. `name` is how to write it, and null for one that has no name. */
  | { kind: 'struct'; name: string | null; fields: Field[] }
  /** Void, images, samplers, events and functions. */
  | { kind: 'other'; name: string };

/** Typedefs are resolved. An array has the qualifiers of its elements. */
export type CType = Shape & {
  bytes: number;
  alignment: number;
  /** Absent for a value that is not in memory. */
  space?: Space;
  isConst?: boolean;
  isVolatile?: boolean;
  isRestrict?: boolean;
  /** Of a number that only this name stands for, such as `bool` or `size_t`. */
  spelling?: string;
};

export const otherType = (name: string): CType => ({ kind: 'other', name, bytes: 0, alignment: 1 });

function numberType(scalar: ScalarType, lanes: number): CType {
  const { bytes } = vectorLayout(scalar, lanes);
  return { kind: 'number', scalar, lanes, bytes, alignment: bytes };
}

const QUALIFIER =
  /\b(?:const|volatile|restrict|__(?:private|global|constant|local|generic|read_only|write_only|read_write))\b/g;
const VECTOR = /__attribute__\(\(ext_vector_type\((\d+)\)\)\)/;
const UNNAMED = /(?:\w+::)*\((?:unnamed|anonymous)[^)]*:(\d+):(\d+)\)/g;
const SPECIAL = /^(bool|size_t|ptrdiff_t|u?intptr_t|atomic_\w+)$/;
const SYNONYMS: Partial<Record<string, string>> = {
  bool: 'uchar',
  _Bool: 'uchar',
  'long long': 'long',
  'unsigned long long': 'ulong',
};

/** The name under which a struct without one is declared, from its place in the parsed text. */
export const nameAt = (line: number, column: number): string => `$${line}_${column}`;

function qualified(type: CType, words: string): CType {
  const result = { ...type };
  for (const [word] of words.matchAll(QUALIFIER)) {
    if (word === 'const') result.isConst = true;
    else if (word === 'volatile') result.isVolatile = true;
    else if (word === 'restrict') result.isRestrict = true;
    else if (!/read|write/.test(word)) result.space = word.slice(2) as Space;
  }
  return result;
}

/** Applies what follows the base type, such as `*const (*)[5]`. */
function withDeclarator(base: CType, declarator: string): CType {
  const pointer = /^\s*\*([\w\s]*)/.exec(declarator);
  if (pointer) {
    const type = qualified({ kind: 'pointer', to: base, bytes: 8, alignment: 8 }, pointer[1]);
    return withDeclarator(type, declarator.slice(pointer[0].length));
  }
  const array = /\[(\d*)\]\s*$/.exec(declarator);
  if (array) {
    const length = Number(array[1]);
    const { alignment, space, isConst, isVolatile } = base;
    const size = { bytes: base.bytes * length, alignment };
    return withDeclarator(
      { kind: 'array', of: base, length, ...size, space, isConst, isVolatile },
      declarator.slice(0, array.index),
    );
  }
  if (declarator.trim() === '') return base;
  const inner = /^\s*\((\*.*)\)\s*$/.exec(declarator);
  return inner && !inner[1].includes(')(') ? withDeclarator(base, inner[1]) : otherType('function');
}

/** The typedefs and structs declared so far. */
export class TypeTable {
  private readonly declared = new Map<string, CType>();
  private readonly known = new Map<string, CType>();

  declare(name: string, type: CType): void {
    this.declared.set(name, type);
    this.known.clear();
  }

  read(printed: string): CType {
    let type = this.known.get(printed);
    if (!type) this.known.set(printed, (type = this.parse(printed)));
    return type;
  }

  private parse(printed: string): CType {
    const lanes = VECTOR.exec(printed)?.[1];
    const text = printed
      .replace(VECTOR, '')
      .replace(/_Atomic\(([^)]*)\)/, '$1')
      .replace(UNNAMED, (_, line: string, column: string) => nameAt(+line, +column));
    const [words] = /^[^*[(]*/.exec(text) ?? [''];
    const name = words.replace(QUALIFIER, '').trim().replace(/\s+/g, ' ');
    const named = { ...this.named(name), ...(SPECIAL.test(name) && { spelling: name }) };
    const base = lanes && named.kind === 'number' ? numberType(named.scalar, +lanes) : named;
    return withDeclarator(qualified(base, words), text.slice(words.length));
  }

  private named(name: string): CType {
    const declared = this.declared.get(name) ?? this.declared.get(name.replace(/^\w+ /, ''));
    // A typedef may come before the struct that it names.
    if (declared?.kind === 'other') return this.declared.get(declared.name) ?? declared;
    if (declared) return declared;
    const builtin = builtinLayout(name.startsWith('enum ') ? 'int' : (SYNONYMS[name] ?? name));
    return builtin?.kind === 'vector' ? numberType(builtin.scalar, builtin.lanes) : otherType(name);
  }
}

export const isFloating = (type: CType): boolean =>
  type.kind === 'number' && /^(half|float|double)$/.test(type.scalar);

export const isVector = (type: CType): boolean => type.kind === 'number' && type.lanes > 1;

/** How to write it, without its own qualifiers. Null for a type that has no name. */
export function spell(type: CType): string | null {
  if (type.kind === 'number') return type.spelling ?? vectorLayout(type.scalar, type.lanes).name;
  if (type.kind === 'pointer') return spellPointerTo(type.to, type.to.space);
  return type.kind === 'array' ? null : type.name;
}

export function spellPointerTo(type: CType, space?: Space): string | null {
  const words = [
    type.isConst && 'const',
    type.isVolatile && 'volatile',
    space && space !== 'generic' && `__${space}`,
  ];
  const name = spell(type);
  return name && `${name} ${words.filter(Boolean).join(' ')} *`;
}
