import { expect, test } from 'vitest';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { analyse } from './analyse.ts';
import { MAX_HAZARDS, MAX_STATISTICS } from './model.ts';
import { WORST_SHAPES } from './testing/shapes.ts';

const COUNT = 200_000;

// The hazard check warns once it has used its linear allowance, so no warning means linear work.
test.each(Object.keys(WORST_SHAPES))('%s is checked in full', (shape) => {
  const analysis = analyse(WORST_SHAPES[shape](COUNT));
  expect(analysis).toMatchObject({ hazardCount: 0, warnings: [] });
  expect(analysis.criticalPath.parts.reduce((sum, { ns }) => sum + ns, 0)).toBe(analysis.elapsedNs);
});

test('of very many names, those with the largest totals are kept', () => {
  const { statistics, nameCount } = analyse(WORST_SHAPES['a name each'](COUNT));
  expect(nameCount).toBe(COUNT);
  expect(statistics.map(({ totalNs }) => totalNs)).toEqual(Array(MAX_STATISTICS).fill(9));
});

test('a check that would be quadratic stops, says so, and keeps what it found', () => {
  const commands = Array.from({ length: 20_000 }, (_, id) =>
    id < 10_000
      ? { reads: [], writes: [{ buffer: 0, offset: id, bytes: 1 }] }
      : { reads: [{ buffer: 0, offset: 0, bytes: 10_000 }], writes: [] },
  );
  const analysis = analyse(makeTrace({ commands, queues: [{ outOfOrder: true }] }));
  expect(analysis.hazards).toHaveLength(MAX_HAZARDS);
  expect(analysis.warnings).toMatchObject([{ code: 'hazards-partly-checked' }]);
});
