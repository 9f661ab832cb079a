import { expect, test } from 'vitest';
import { RunCombiner } from '#core/studies/work-groups/combine-runs.ts';
import { decodeRun, HEADER } from './group-records.ts';

/** Each record is unit + 1, start, end, fine start and fine end. */
function decode(...records: bigint[][]) {
  const words = BigUint64Array.from([...new Array(HEADER.words).fill(0n), ...records.flat()]);
  return decodeRun(new Uint32Array(words.buffer), records.length);
}

const EPOCH = 1798176144678665409n;

test('readings above 2^53 are subtracted exactly, and starts count from the earliest', () => {
  const run = decode(
    [3n, EPOCH + 5n, EPOCH + 12n, 0n, 0n],
    [1n, EPOCH, EPOCH + 2n ** 33n + 1n, 0n, 0n],
  )!;
  expect([...run.start]).toEqual([5, 0]);
  expect([...run.duration]).toEqual([7, 2 ** 33 + 1]);
  expect([...run.unit]).toEqual([2, 0]);
});

test('a fine counter resolves groups that are shorter than a step of the timer', () => {
  const run = decode([1n, 0n, 0n, 100n, 600n], [1n, 0n, 1000n, 9000n, 10500n])!;
  expect([...run.duration]).toEqual([250, 750]);
});

test('a group that left no record spoils the run', () => {
  expect(decode([1n, 0n, 5n, 0n, 0n], [0n, 0n, 0n, 0n, 0n])).toBeNull();
});

test('a pre-empted group does not show as slow, and starts come from the fastest run', () => {
  const combiner = new RunCombiner(2);
  combiner.add(decode([1n, 0n, 900n, 0n, 0n], [1n, 900n, 920n, 0n, 0n])!);
  combiner.add(decode([2n, 0n, 10n, 0n, 0n], [2n, 10n, 40n, 0n, 0n])!);
  combiner.add(decode([1n, 50n, 40n, 0n, 0n], [1n, 0n, 500n, 0n, 0n])!);
  const { duration, start, observed, unit } = combiner.result(0.5);
  expect([duration, start, observed, unit].map((column) => [...column!])).toEqual([
    [5, 10],
    [0, 5],
    [5, 15],
    [1, 1],
  ]);
});

test('counters that are each unit’s own give durations, and no starts to choose a run by', () => {
  const records = [1n, 500n, 510n, 0n, 0n, 2n, EPOCH, EPOCH + 20n, 0n, 0n];
  const words = BigUint64Array.from([...new Array(HEADER.words).fill(0n), ...records]);
  const run = decodeRun(new Uint32Array(words.buffer), 2, false)!;
  expect([...run.start, ...run.duration]).toEqual([0, 0, 10, 20]);
});
