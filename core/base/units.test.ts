import { expect, test } from 'vitest';
import {
  formatBytes,
  formatDate,
  formatDuration,
  formatOperationRate,
  formatPercent,
  formatRate,
  formatTimeOfDay,
} from './units.ts';

test.each([
  [formatDuration, 0, '0 ns'],
  [formatDuration, 999.7, '1.00 µs'],
  [formatDuration, 11_250, '11.3 µs'],
  [formatDuration, 4000e9, '4000 s'],
  [formatDuration, NaN, '–'],
  [formatBytes, 1023, '1023 B'],
  [formatBytes, 1024, '1 KiB'],
  [formatBytes, 2 ** 20 - 1, '1.00 MiB'],
  [formatBytes, 3 * 2 ** 30, '3 GiB'],
  [formatRate, 46.4e9, '46.4 GB/s'],
  [formatOperationRate, 20e9, '20.0 GFLOP/s'],
  [formatOperationRate, 57_911e9, '57.9 TFLOP/s'],
  [formatRate, Infinity, '–'],
  [formatPercent, 0.001, '<1%'],
  [formatPercent, 0.999, '>99%'],
])('%o of %d is %s', (format, value, text) => {
  expect(format(value)).toBe(text);
});

test('dates and times are in the user’s zone, on a clock of 24 hours', () => {
  const early = new Date(2026, 11, 25, 0, 8, 5);
  expect(formatTimeOfDay(early)).toBe('00:08:05');
  expect(formatDate(early.toISOString())).toBe('Dec 25, 2026, 00:08');
  expect([formatDate(undefined), formatDate('soon')]).toEqual([undefined, undefined]);
});
