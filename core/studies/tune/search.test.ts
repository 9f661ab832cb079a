import { readFileSync } from 'node:fs';
import { csvParseRows, cross, randomLcg, range, sum } from 'd3';
import { expect, test } from 'vitest';
import { Budget } from './budget.ts';
import { Course } from './course.ts';
import { Restrictions } from './restrictions.ts';
import { Space } from './space.ts';
import { chancesOn } from './testing/replay-search.ts';

const POINTS = cross(range(4), range(4), range(4), range(4), range(6));
const distance = (point, to) => sum(point, (place, at) => Math.abs(place - to[at]));

test('on the tiled product as an H100 ran it, a tenth of the trials comes near the best', () => {
  const text = readFileSync(new URL('testing/tiled-product-h100.csv', import.meta.url), 'utf8');
  const rows = csvParseRows(text)
    .slice(1)
    .map((row) => row.map(Number));
  const values = range(6).map((at) =>
    [...new Set(rows.map((row) => row[at]))].sort((a, b) => a - b),
  );
  const measured = rows.map((row) => ({
    point: values.map((each, at) => each.indexOf(row[at])),
    ns: row[6],
  }));
  const { search, random } = chancesOn(measured, 10);
  expect(measured).toHaveLength(1518);
  expect(search).toBeGreaterThanOrEqual(0.9);
  expect(random).toBeLessThan(search);
});

// These spaces are formulas, made up to have one difficulty each. They stand for no device.
test.each([
  ['a bowl', 0.9, (point) => 1 + 0.2 * distance(point, [1, 3, 0, 2, 4])],
  [
    // One point in 1,536 is good enough, and a step in any one direction from it halves the speed.
    'a narrow ridge',
    0.5,
    ([a, b, c, d, e]) =>
      1 + Math.abs(a + c - b - d) + 0.1 * (9 - a - b - c) + 0.08 * Math.abs(e - 1),
  ],
  [
    'a bowl whose floor lies beside wrong results',
    0.9,
    (point) =>
      point[0] + point[1] > 4 ? null : 1 + 0.2 * distance(point, [3, 1, 2, 2, 0]) - 0.1 * point[1],
  ],
])(
  'on %s, a tenth of the trials comes near the best with %d of the seeds',
  (_shape, share, timeOf) => {
    const noise = randomLcg(1);
    const measured = POINTS.map((point) => ({
      point,
      ns: timeOf(point) && 1000 * timeOf(point) * (1 + 0.02 * noise()),
    }));
    const { search, random } = chancesOn(measured, 10);
    expect(search).toBeGreaterThanOrEqual(share);
    expect(random).toBeLessThan(share / 2);
  },
);

function courseOf(dimensions, options = {}) {
  const uses = { parameters: new Map(), options: '', source: '' };
  const space = new Space(dimensions, new Restrictions([], dimensions, uses, {}), null);
  const present = space.configurationAt(dimensions.map(() => 1));
  return new Course(space, { searches: true, mathFlags: [], present, ...options });
}
const THREE = ['a', 'b', 'c'].map((name) => ({ kind: 'parameter', name, values: [1, 2, 3, 4] }));
const timed = (tried) => ({
  ...tried,
  status: 'ok',
  medianNs: 100 + sum(Object.values(tried.parameters), (n, at) => n * 5 ** at),
});

function follow(course, budget?) {
  const trials = [];
  for (let next; !budget?.isSpent && (next = course.take(budget?.isEnding)); budget?.noteTrial()) {
    trials.push(timed(next));
    course.note(trials.at(-1));
  }
  return trials;
}

test('a search starts from what the user has, tries all once, and goes on as if it had not stopped', () => {
  const whole = follow(courseOf(THREE));
  expect(whole[0].parameters).toEqual({ a: 2, b: 2, c: 2 });
  expect([whole.length, new Set(whole.map(({ medianNs }) => medianNs)).size]).toEqual([64, 64]);
  const again = courseOf(THREE);
  for (const trial of whole.slice(0, 20)) again.note(trial);
  expect(follow(again)).toEqual(whole.slice(20));
});

test('the end of a budget is kept for the math flags, which are tried on the best', () => {
  const mathFlags = ['-x', '-y'];
  const budget = new Budget(
    { mostTrials: 12 },
    { size: 64, axes: [], mathFlags },
    { seconds: () => 0, trials: 0 },
  );
  const trials = follow(courseOf(THREE, { mathFlags }), budget);
  const best = Math.min(...trials.slice(0, 10).map(({ medianNs }) => medianNs));
  expect(trials.slice(10).map(({ flags, medianNs }) => [flags, medianNs])).toEqual([
    [['-y'], best],
    [['-x'], best],
  ]);
});

test('only a large space gets a budget unasked, and every budget allows one trial', () => {
  const isSpent = (asked, size, trials) =>
    new Budget(asked, { size, axes: [], mathFlags: [] }, { seconds: () => 1000, trials }).isSpent;
  expect([isSpent({}, 100, 5), isSpent({}, 5000, 5), isSpent({}, null, 5)]).toEqual([
    false,
    true,
    true,
  ]);
  expect([isSpent({ mostTrials: 900 }, 5000, 5), isSpent({ budgetSeconds: 1 }, 9, 0)]).toEqual([
    false,
    false,
  ]);
});
