import { expect, test } from 'vitest';
import { parseSweep, sweepToText, type Sweep } from './sweep.ts';

const figures = {
  lowBytesPerSecond: null,
  highBytesPerSecond: null,
  samples: 7,
  medianNs: 5,
  bytes: 1024,
};
const sweep: Sweep = {
  device: { name: 'd', platform: 'p', driver: '1', timing: 'device' },
  measuredAt: '2026-01-01T00:00:00.000Z',
  notes: [],
  points: [
    { direction: 'to-host', memory: 'mapped', bytesPerSecond: null, zeroCopy: true, ...figures },
    { direction: 'both', memory: 'pinned', bytesPerSecond: 4e9, zeroCopy: false, ...figures },
  ],
};

test('a saved sweep opens unchanged, and its points hold only the three plain directions', () => {
  const text = sweepToText(sweep);
  expect(parseSweep(text)).toEqual(sweep);
  expect(JSON.parse(text).points).toHaveLength(1);
});

test.each([
  ['{', 'not JSON'],
  ['{"format":"clscope-trace","version":1}', '"format"'],
  [sweepToText(sweep).replace('"version": 1', '"version": 2'), 'newer'],
  [sweepToText(sweep).replace('1024', '-1'), 'points.0.bytes'],
])('another file is refused with the reason', (text, reason) => {
  expect(() => parseSweep(text)).toThrow(reason);
});
