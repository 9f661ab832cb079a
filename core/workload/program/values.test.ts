import { expect, test } from 'vitest';
import { builtinLayout, unpaddedBytes, vectorLayout } from './layout.ts';
import type { Literal, TypeLayout } from './model.ts';
import { decodeValue, encodeValue } from './values.ts';

const PADDED: TypeLayout = {
  kind: 'struct',
  name: 'Padded',
  bytes: 8,
  fields: [
    { name: 'n', offset: 0, layout: vectorLayout('int') },
    { name: 'c', offset: 4, layout: vectorLayout('char') },
  ],
};
const encode = (type: string, value: Literal) => [...encodeValue(builtinLayout(type)!, value)];

test('knows built-in types by every spelling, and no others', () => {
  expect(builtinLayout('float3')?.bytes).toBe(16);
  expect(
    ['unsigned', 'unsigned int', 'atomic_uint'].map((name) => builtinLayout(name)?.name),
  ).toEqual(['uint', 'uint', 'uint']);
  expect(['real', 'float5', 'constructor'].map(builtinLayout)).toEqual([null, null, null]);
  expect(unpaddedBytes(PADDED)).toBe(5);
});

test('writes the bytes that a kernel reads', () => {
  expect(encode('half', 1.5)).toEqual([0x00, 0x3e]);
  expect(encode('float', '-2.0f')).toEqual([0, 0, 0, 0xc0]);
  expect(encode('uchar3', 7)).toEqual([7, 7, 7, 0]);
  expect(encode('ushort', '0x1f')).toEqual([0x1f, 0]);
  expect([...encodeValue(PADDED, { c: -1 })]).toEqual([0, 0, 0, 0, 255, 0, 0, 0]);
});

test.each([
  ['ulong', '18446744073709551615'],
  ['long2', ['-9223372036854775808', -5]],
  ['double3', ['nan', '-inf', 0.1]],
] as [string, Literal][])('reads a %s back as it was given', (type, value) => {
  const layout = builtinLayout(type)!;
  expect(decodeValue(layout, encodeValue(layout, value))).toEqual(value);
});

test.each([
  ['uchar', 256, 'holds 0 to 255'],
  ['uint', -1, 'does not fit'],
  ['int', 2.5, 'not a whole number'],
  ['half', 1e5, 'too large'],
  ['float', '', 'not a number'],
  ['float4', [1, 2], 'takes 4 values, not 2'],
  ['float', { x: 1 }, 'not a single number'],
] as [string, Literal, string][])('refuses a %s of %j', (type, value, message) => {
  expect(() => encode(type, value)).toThrow(message);
});

test('refuses a field that a struct lacks', () => {
  expect(() => encodeValue(PADDED, { m: 1 })).toThrow('Padded has no field "m"');
});
