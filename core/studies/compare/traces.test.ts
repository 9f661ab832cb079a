import { expect, test } from 'vitest';
import { drawn, MS } from '../../analysis/testing/drawing.ts';
import { counterpartOf } from './counterparts.ts';
import { differencesByName } from './differences.ts';
import { judge } from './judge.ts';
import { compareTraces } from './traces.ts';
import { describeVerdict } from './wording.ts';

const upload = (writes: string, hostMemory: string) => ({
  type: 'write',
  name: 'in',
  writes,
  hostMemory,
});
const kernel = (reads: string) => ({ name: 'k', reads });
const serial = drawn('q0 |aaaabbccccdd', {
  a: upload('x', 'pageable'),
  b: kernel('x'),
  c: upload('y', 'pageable'),
  d: kernel('y'),
});
const staged = drawn(
  `q0 |aabb
   q1 |  ccdd`,
  {
    a: upload('y', 'pinned'),
    b: upload('x', 'pinned'),
    c: { ...kernel('y'), after: 'a' },
    d: { ...kernel('x'), after: 'b' },
  },
);

const timed = (name: string, ms: number) => ({
  name,
  samplesNs: Array(8).fill(ms * MS),
  outputsMatch: true,
});

test('the verdict says how much the winner gains, and where', () => {
  expect(
    describeVerdict(judge([timed('in-order', 12), timed('by-stage+pinned', 6)]), [serial, staged]),
  ).toEqual({
    outcome: 'gain',
    headline:
      'by-stage+pinned is 2.00 times as fast as in-order: 6.00 ms against 12.0 ms (95% interval 2.00 to 2.00).',
    details: [
      'It wins because transfers through pinned memory take 4.00 ms in place of 8.00 ms, and data moves while kernels run, for 33% of the time.',
    ],
  });
});

test('kernels that run side by side are named as the cause', () => {
  const runs = [drawn('o0 |aa\no0 |bb'), drawn('q0 |aabb')];
  expect(
    describeVerdict(judge([timed('out-of-order', 2), timed('in-order', 4)]), runs).details,
  ).toEqual([
    'It wins because kernels run 2.0 at a time, and so take 2.00 ms in place of 4.00 ms.',
  ]);
});

test('an ordering against itself is unclear, and its copy has a name of its own', () => {
  expect(describeVerdict(judge([timed('in-order', 4), timed('in-order', 4)]), []).headline).toBe(
    'Unclear: nothing beats in-order by 2% beyond doubt. in-order (2) took 1.00 times as long (95% interval 1.00 to 1.00).',
  );
});

test('differences by name', () => {
  expect(differencesByName(serial, staged)).toMatchObject([
    {
      name: 'in',
      before: { count: 2, totalNs: 8 * MS },
      after: { medianNs: 2 * MS },
      changeNs: -4 * MS,
    },
    { name: 'k', changeNs: 0 },
  ]);
  expect(differencesByName(serial, drawn('q0 |a')).at(-1)).toMatchObject({
    name: 'a',
    before: null,
    changeNs: MS,
  });
});

test('a command’s counterpart does the same work, or else has the same name and turn', () => {
  const within = (other) =>
    [0, 1, 2, 3].map((row) => counterpartOf(serial.trace, row, other.trace));
  expect(within(staged)).toEqual([1, 3, 0, 2]);
  expect(within(drawn('q0 |ab', { a: { name: 'k' }, b: { name: 'k' } }))).toEqual([
    null,
    0,
    null,
    1,
  ]);
});

test('a trace’s repeats are its samples, and one that did not finish cannot win', () => {
  const repeated = drawn(
    'q0 |aa   bbb',
    { b: { queued: 5 } },
    { hostCalls: [{ kind: 'untimed', start: 3, end: 4 }] },
  );
  const cutShort = drawn('q0 |a', { b: { status: 'unfinished' } });
  const { results } = compareTraces(
    [repeated, serial, cutShort].map((run) => ({ ...run, name: 'run' })),
  );
  expect(results).toMatchObject([
    { samplesNs: [2 * MS, 3 * MS], verdict: 'baseline' },
    { ratio: 4.8, ratioLow: null, verdict: 'unclear' },
    { verdict: 'partial', ratio: null },
  ]);
});
