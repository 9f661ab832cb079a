import type { ScalarType, TypeLayout } from './model.ts';

export type VectorLayout = Extract<TypeLayout, { kind: 'vector' }>;

export const SCALAR_BYTES: Record<ScalarType, number> = {
  char: 1,
  uchar: 1,
  short: 2,
  ushort: 2,
  int: 4,
  uint: 4,
  long: 8,
  ulong: 8,
  half: 2,
  float: 4,
  double: 8,
};

export const SCALAR_TYPES = Object.keys(SCALAR_BYTES) as ScalarType[];
const LANE_COUNTS = [1, 2, 3, 4, 8, 16];

export function isFloatingPoint(scalar: ScalarType): boolean {
  return scalar === 'half' || scalar === 'float' || scalar === 'double';
}

export function vectorLayout(scalar: ScalarType, lanes = 1): VectorLayout {
  // A vector of three takes the room of four.
  const bytes = SCALAR_BYTES[scalar] * (lanes === 3 ? 4 : lanes);
  return { kind: 'vector', name: lanes === 1 ? scalar : `${scalar}${lanes}`, bytes, scalar, lanes };
}

/** For a type that can only be given as its bytes. */
export function opaqueLayout(name: string, bytes: number): TypeLayout {
  return {
    kind: 'array',
    name,
    bytes,
    element: vectorLayout('uchar'),
    length: bytes,
    isOpaque: true,
  };
}

export const BUILTINS = SCALAR_TYPES.flatMap((scalar) =>
  LANE_COUNTS.map((lanes) => vectorLayout(scalar, lanes)),
);
const BUILTIN_LAYOUTS = new Map(BUILTINS.map((layout) => [layout.name, layout]));

/** Null for a typedef or a struct, which only the compiler can lay out. */
export function builtinLayout(typeName: string): TypeLayout | null {
  const shortName = typeName
    .trim()
    .replace(/^unsigned$/, 'uint')
    .replace(/^unsigned\s+/, 'u')
    .replace(/^(signed\s+|atomic_)/, '');
  return BUILTIN_LAYOUTS.get(shortName) ?? null;
}

/** Every number in a value of this type, in the order of its declaration. */
export function scalarsOf(
  layout: TypeLayout,
  offset = 0,
): { scalar: ScalarType; offset: number }[] {
  switch (layout.kind) {
    case 'vector':
      return Array.from({ length: layout.lanes }, (_, lane) => ({
        scalar: layout.scalar,
        offset: offset + lane * SCALAR_BYTES[layout.scalar],
      }));
    case 'array':
      return Array.from({ length: layout.length }, (_, index) =>
        scalarsOf(layout.element, offset + index * layout.element.bytes),
      ).flat();
    case 'struct':
      return layout.fields.flatMap((field) => scalarsOf(field.layout, offset + field.offset));
  }
}

/** A struct's size without the padding after its last field. */
export function unpaddedBytes(layout: TypeLayout): number {
  if (layout.kind !== 'struct' || layout.fields.length === 0) return layout.bytes;
  return Math.max(...layout.fields.map((field) => field.offset + unpaddedBytes(field.layout)));
}
