/** How the records of a .npy file, or the rows of a table, fill a type of the kernel's. */
import { inputError } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import { scalarsOf } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import type { NpyHeader, NpyNumber } from './npy-header.ts';
import { isOpaque } from './numbers.ts';

/**
 * A record's numbers in the order in which the type takes them, or null if they differ in count.
 * Fields go by name where the record has every name, and by position where no name disagrees.
 */
export function arranged<Part extends { path: string[] }>(
  numbers: Part[],
  layout: TypeLayout,
  depth = 0,
): Part[] | null {
  const fitsInCount = numbers.length === scalarsOf(layout).length;
  if (layout.kind === 'vector') return fitsInCount ? numbers : null;
  const types =
    layout.kind === 'array'
      ? Array<TypeLayout>(layout.length).fill(layout.element)
      : layout.fields.map((field) => field.layout);
  const names = layout.kind === 'struct' ? layout.fields.map(({ name }) => name) : [];
  const named = names.map((name) => numbers.filter(({ path }) => path[depth] === name));
  const goesByName = named.length > 0 && named.every((group) => group.length > 0);
  if (!goesByName && !fitsInCount) return null;
  let taken = 0;
  const groups = goesByName
    ? named
    : types.map((type) => numbers.slice(taken, (taken += scalarsOf(type).length)));
  if (named.some((group, at) => group.length > 0 && group[0] !== groups[at][0])) return null;
  const parts = groups.map((group, at) =>
    arranged(group, types[at], layout.kind === 'array' ? depth : depth + 1),
  );
  return parts.every((part) => part !== null) ? parts.flat() : null;
}

/** The stretches of a type whose meaning the compiler did not tell. */
function opaqueRanges(layout: TypeLayout, offset = 0): [number, number][] {
  if (isOpaque(layout)) return [[offset, offset + layout.bytes]];
  if (layout.kind !== 'struct') return [];
  return layout.fields.flatMap((field) => opaqueRanges(field.layout, offset + field.offset));
}

/** Whether each number of the type lies in the record at its own place, and in its own type. */
function hasSameLayout({ numbers, itemBytes }: NpyHeader, layout: TypeLayout): boolean {
  if (itemBytes !== layout.bytes || numbers.some(({ bigEndian }) => bigEndian)) return false;
  const held = new Map(numbers.map(({ offset, scalar }) => [offset, scalar]));
  const opaque = opaqueRanges(layout);
  return scalarsOf(layout).every(
    ({ offset, scalar }) =>
      held.get(offset) === scalar || opaque.some(([from, to]) => offset >= from && offset < to),
  );
}

function fieldsOf({ numbers }: NpyHeader): string {
  const fields = new Set(numbers.map(({ scalar, path }) => `${scalar} ${path.join('.')}`));
  return [...fields].slice(0, 12).join(', ') + (fields.size > 12 ? ', …' : '');
}

/** The numbers to take from each record, in order, or `bytes` where a record is an element as it is. */
export function recordMapping(
  name: string,
  header: NpyHeader,
  layout: TypeLayout,
): NpyNumber[] | 'bytes' {
  const { numbers, itemBytes } = header;
  const isSame = hasSameLayout(header, layout);
  if (layout.kind === 'vector') {
    if (isSame) return 'bytes';
    if (numbers.every(({ scalar }) => scalar === numbers[0].scalar)) return numbers;
  } else {
    const order = arranged(numbers, layout);
    const places = scalarsOf(layout);
    const isUnmoved = order?.every(({ offset }, at) => offset === places[at].offset) ?? true;
    if (isSame && isUnmoved) return 'bytes';
    if (order) return order;
  }
  const names = layout.kind === 'struct' ? layout.fields.map((field) => field.name) : [];
  throw inputError(
    `${name} holds records of ${countOf(itemBytes, 'byte')} (${fieldsOf(header)}), which do not match ${layout.name}, of ${countOf(layout.bytes, 'byte')}${names.length > 0 ? ` (${names.join(', ')})` : ''}.`,
    'Give the records the fields of the struct, or save one field alone.',
  );
}
