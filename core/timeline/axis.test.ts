import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatInstant, timeAxis } from './axis.ts';

function nsOf(label: string | null): number {
  const [figure, unit = 'ns'] = (label ?? '0').replaceAll('\u202f', '').split(' ');
  return Math.round(Number(figure) * { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 }[unit]!);
}

it('labels a whole trace from zero', () => {
  const { base, ticks } = timeAxis({ start: -20_000, end: 2_100_000 }, 4);
  expect(base).toBeNull();
  expect(ticks.map(({ label }) => label)).toEqual(['0', '0.5 ms', '1.0 ms', '1.5 ms', '2.0 ms']);
});

it('tells nanoseconds apart a minute into a trace', () => {
  const { base, ticks } = timeAxis({ start: 61_204_350_006.5, end: 61_204_350_009.5 }, 10);
  expect(base).toBe('61.204\u202f350 s');
  expect(ticks.map(({ label }) => label)).toEqual(['+7 ns', '+8 ns', '+9 ns']);
});

it('base and label add up to each tick’s exact time, at any zoom', () => {
  const magnitude = (most: number) =>
    fc.double({ min: 1, max: most, noNaN: true }).map((power) => 10 ** power);
  fc.assert(
    fc.property(magnitude(13), magnitude(13), (start, ns) => {
      const { base, ticks } = timeAxis({ start, end: start + ns }, 8);
      expect(ticks.length).toBeGreaterThan(3);
      expect(ticks.map(({ label }) => nsOf(base) + nsOf(label))).toEqual(
        ticks.map(({ time }) => time),
      );
      expect(Math.max(...ticks.map(({ label }) => label.length))).toBeLessThanOrEqual(10);
    }),
    { numRuns: 1000 },
  );
});

it.each([
  [0, '0 ns'],
  [999, '999 ns'],
  [11_250, '11.250 µs'],
  [2_000_000, '2 ms'],
  [1_204_000_007, '1.204\u202f000\u202f007 s'],
])('formatInstant(%d) is %s', (ns, text) => expect(formatInstant(ns)).toBe(text));
