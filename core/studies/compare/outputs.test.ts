import { describe, expect, test } from 'vitest';
import { vectorLayout } from '../../workload/program/layout.ts';
import { compareOutputs as compare } from './outputs.ts';

const compareOutputs = (expected, actual, element, tolerance?) =>
  compare(() => expected, actual, element, tolerance);
const FLOAT = vectorLayout('float');
const bytesOf = (array) => new Uint8Array(array.buffer);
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

describe.each([{ asked: 1e-5 }, { stated: 1e-5 }])('under %o', (tolerance) => {
  const passes = (expected: number[], actual: number[], element = FLOAT) =>
    compareOutputs(floats(...expected), floats(...actual), element, tolerance).count === 0;
  const wave = (height: number) =>
    Array.from({ length: 256 }, (_, i) => height * Math.sin((i * Math.PI) / 32));
  const noise = (size: number, seed: number) =>
    Array.from({ length: 255 }, (_, i) => size * Math.sin(seed * (i + 1)));

  test.each([1e-30, 1e-6, 1, 1e6, 1e15])(
    'values of %d pass when rounded, and only then',
    (height) => {
      const expected = wave(height);
      expect(
        passes(
          expected,
          expected.map((value) => value + 3e-7 * height),
        ),
      ).toBe(true);
      expect(
        passes(
          expected,
          expected.map(() => 0),
        ),
      ).toBe(false);
      expect(
        passes(
          expected,
          expected.map((value) => value * 1.01),
        ),
      ).toBe(false);
      for (const wrong of [NaN, Infinity, -Infinity, height / 100])
        expect(passes(expected, expected.with(0, wrong)), `${wrong}`).toBe(false);
    },
  );

  test('rounding noise passes beside a spike, and where only zeros are expected', () => {
    expect(passes([1, ...noise(1e-7, 2)], [1, ...noise(1e-7, 3)])).toBe(true);
    expect(passes([128, ...noise(1e-16, 2)], [128, ...noise(5e-6, 3)])).toBe(true);
    expect(passes([0, 0], [1e-7, -1e-7])).toBe(true);
    expect(passes([0, 0], [0, 1e-4])).toBe(false);
  });

  test.each([1e9, 3.4e38, Infinity, NaN])(
    '%d, however often, excuses no error elsewhere',
    (huge) => {
      const others = Array(1000).fill(huge);
      expect(passes([...others, 1, 2, 3], [...others, 1, 2, 3.01])).toBe(false);
    },
  );

  test.each([3.4e38, Infinity, NaN])('%d sets no scale for zeros and tiny values', (marker) => {
    expect(passes([marker, 0], [marker, 1])).toBe(false);
    expect(passes([marker, 1e-7], [marker, 0])).toBe(false);
  });

  test('an infinity passes only as itself', () => {
    expect(passes([Infinity, 1], [Infinity, 1.000001])).toBe(true);
    for (const wrong of [-Infinity, 3.4e38, NaN]) expect(passes([Infinity], [wrong])).toBe(false);
  });

  test('each member of a struct has its own scale, and a vector has one', () => {
    const fields = ['x', 'charge'].map((name, i) => ({ name, offset: 4 * i, layout: FLOAT }));
    const struct = { kind: 'struct', name: 'P', bytes: 8, fields };
    expect(passes([5, 1e-9], [5, 2e-9], struct)).toBe(false);
    expect(passes([5, 1e-9], [5, 2e-9], vectorLayout('float', 2))).toBe(true);
  });

  test('large integers excuse no error in a small one', () => {
    const ints = (last: number) => [bytesOf(Int32Array.of(1e6, 2e6, 3e6, 4e6, 5e6, last))];
    expect(compareOutputs(ints(3), ints(4), vectorLayout('int'), tolerance).count).toBe(1);
  });

  test('only what is beyond it is counted', () => {
    expect(compareOutputs(floats(2, 2, 2), floats(2.000001, 3, 2), FLOAT, tolerance)).toEqual({
      count: 1,
      worst: 0.5,
      first: 1,
    });
  });
});

test('a workload’s tolerance also holds as absolute, where three digits agree', () => {
  const countUnder = (tolerance) =>
    compareOutputs(floats(0.00333), floats(1 / 300), FLOAT, tolerance).count;
  expect([{ stated: 1e-5 }, { stated: 1e-6 }, { asked: 1e-5 }].map(countUnder)).toEqual([0, 1, 1]);
});

test('without a tolerance the least difference counts, at any scale', () => {
  const doubles = (last: number) => [bytesOf(Float64Array.of(1e15, last))];
  expect(compareOutputs(doubles(0), doubles(5e-324), vectorLayout('double')).count).toBe(1);
});
