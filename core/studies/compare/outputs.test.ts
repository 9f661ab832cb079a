import { expect, test } from 'vitest';
import { vectorLayout } from '../../workload/program/layout.ts';
import { compareOutputs } from './outputs.ts';

const FLOAT = vectorLayout('float');
const bytesOf = (array: Float32Array | BigUint64Array) => new Uint8Array(array.buffer);
const floats = (...values: number[]) => [bytesOf(Float32Array.from(values))];

test('gives the count, the first and the worst difference, however the bytes are cut', () => {
  const expected = new Float32Array(100_000).fill(8);
  const actual = bytesOf(expected.with(40_000, 9).with(99_999, 10));
  const pieces = [actual.subarray(0, 3), actual.subarray(3, 70_001), actual.subarray(70_001)];
  expect(compareOutputs([bytesOf(expected)], pieces, FLOAT)).toEqual({
    count: 2,
    worst: 0.25,
    first: 40_000,
  });
});

test('NaN equals NaN and nothing else, and the two zeros are one', () => {
  expect(compareOutputs(floats(NaN, 0), floats(NaN, -0), FLOAT).count).toBe(0);
  expect(compareOutputs(floats(1), floats(NaN), FLOAT).worst).toBe(Infinity);
  expect(compareOutputs(floats(Infinity), floats(1), FLOAT).worst).toBe(Infinity);
});

test('padding does not count', () => {
  expect(
    compareOutputs(floats(1, 2, 3, 7), floats(1, 2, 3, 9), vectorLayout('float', 3)).count,
  ).toBe(0);
});

test('the last bit of a 64-bit integer does', () => {
  const [a, b] = [0n, 1n].map((low) => [bytesOf(BigUint64Array.of((1n << 62n) + low))]);
  expect(compareOutputs(a, b, vectorLayout('ulong')).count).toBe(1);
});

test('another length is a difference', () => {
  expect(compareOutputs(floats(1, 2), floats(1), FLOAT).worst).toBe(Infinity);
  expect(compareOutputs(floats(1), [], FLOAT).worst).toBe(Infinity);
});
