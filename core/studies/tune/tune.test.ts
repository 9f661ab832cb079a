import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { applyToForm, applyToWorkload } from './apply.ts';
import { withDefines, withFlags } from './build-options.ts';
import { localSizesToTry } from './local-sizes.ts';
import { configuration, failedTrial, inexactTrials, isImprovement, rankTrials } from './model.ts';
import { parseLists } from './wishes.ts';

function limits(requiredWorkGroupSize: number[] | null = null) {
  return {
    kernel: { maxWorkGroupSize: 1024, requiredWorkGroupSize },
    device: { maxWorkItemSizes: [1024, 1024, 64] },
    nonUniform: false,
  };
}

test('local sizes divide the global size, and a required one is the only one', () => {
  expect(localSizesToTry([100], limits())).toEqual([
    null,
    [1],
    [2],
    [4],
    [5],
    [10],
    [20],
    [25],
    [50],
    [100],
  ]);
  expect(localSizesToTry([128], limits([64, 1, 1]))).toEqual([[64]]);
});

test.each([[[720_720]], [[1920, 1080]], [[256, 256, 256]]])(
  'a sweep of %j stays legal and short',
  (global) => {
    const sizes = localSizesToTry(global, limits()).slice(1) as number[][];
    expect(sizes.length).toBeGreaterThan(10);
    expect(sizes.length).toBeLessThanOrEqual(125);
    for (const local of sizes)
      expect(local.every((size, axis) => global[axis] % size === 0)).toBe(true);
  },
);

test('macros are listed, and replace their earlier definitions only', () => {
  expect(parseLists(['A=1,2,1', '-DB=x'], 'macro')).toEqual({ A: ['1', '2'], B: ['x'] });
  expect(withDefines('-D TILE=4 -DTILES=2 -DTILE={n / 2} -w', { TILE: '8' })).toBe(
    '-DTILES=2 -w -DTILE=8',
  );
});

test.each([['A'], ['A='], ['1A=2'], ['A=1,,2'], ['A=1 -I/etc'], ['A=1', 'A=2']])(
  '%s is refused',
  (...lists) => {
    expect(() => parseLists(lists, 'macro')).toThrow(/not a list|twice/);
  },
);

const trial = (local, medianNs, status = 'ok') => ({
  ...failedTrial(configuration.parse({ local, defines: {} }), ''),
  status,
  medianNs,
});

test('a wrong output never wins', () => {
  expect(
    rankTrials([trial([1], 9), trial([2], 1, 'wrong'), trial([4], 5)]).map(({ local }) => local),
  ).toEqual([[4], [1]]);
});

test('a flag is added or taken out, and others are left', () => {
  expect(withFlags('-w -a  -D X -ab', ['-c'], ['-a', '-c', '-D X'])).toBe('-w -ab -c');
  expect(withFlags('-c -w', ['-c'], ['-c'])).toBe('-c -w');
});

test('a flag is to blame for an error only where the trial was right without it', () => {
  const flagged = (local) => ({ ...trial(local, 1, 'wrong'), flags: ['-f'], error: 1e-7 });
  const trials = [trial([1], 5), flagged([1]), trial([2], 5, 'wrong'), flagged([2]), flagged([4])];
  expect(inexactTrials(trials)).toEqual([trials[1]]);
});

const applied = (text, kernel, local, defines, parameters = {}) =>
  applyToWorkload(
    { text, parameters },
    { kernel, program: 'main' },
    configuration.parse({ local, defines }),
    {},
  );

test('the first release’s trial of a macro is applied as its parameter, where the launch stays legal', () => {
  const text = `{
    "program": { "source": "k.cl", "options": "-D TILE={tile}" },
    "parameters": { "n": 1000, "tile": 32, "side": "roundUp(n, tile)" },
    "steps": [{ "kernel": "k", "global": ["side / 8", "side"], "local": ["tile / 8", "tile"] }]
  }`;
  expect(applied(text, 'k', [4, 32], {}).text).toBe(text);
  expect(applied(text, 'k', [4, 32], { TILE: '32' }).text).toBe(text);
  expect(applied(text, 'k', [2, 16], { TILE: '16' }, { tile: '64', n: '500' })).toEqual({
    text: text.replace('32', '16'),
    parameters: { tile: '', n: '500' },
  });
  // With a tile of 16 the side is 1,008, which the 64 that was tried on 1,024 does not divide.
  expect(parse(applied(text, 'k', [2, 64], { TILE: '16' }).text)).toMatchObject({
    program: { options: '-DTILE=16' },
    parameters: { tile: 32 },
    steps: [{ local: [2, 64] }],
  });
});

test('a best that is slower, or is what the user has, is no improvement', () => {
  const improves = (best, ratio?) =>
    isImprovement({
      subject: { local: [4], medianNs: 10 },
      best,
      gain: ratio && { ratio },
    });
  expect([improves(trial([8], 9)), improves(trial([8], 11), 0.8)]).toEqual([true, true]);
  expect([improves(trial([8], 11)), improves(trial([8], 9), 1.2), improves(trial([4], 9))]).toEqual(
    [false, false, false],
  );
});

test('applying edits every launch of the kernel and the program’s options, and keeps comments', () => {
  const text = `{
    "program": "k.cl", // kept
    "steps": [
      { "kernel": "other", "global": 64, "local": 2 },
      { "repeat": 2, "steps": [{ "kernel": "k", "global": [8, 8] }, { "kernel": "k", "local": "n", "global": [8, 8] }] },
    ],
  }`;
  const edited = applied(text, 'k', [4, 2], { TILE: '4' }).text;
  const { program, steps } = parse(edited);
  expect(edited).toContain('// kept');
  expect(program).toEqual({ source: 'k.cl', options: '-DTILE=4' });
  expect([steps[0], ...steps[1].steps].map(({ local }) => local)).toEqual([2, [4, 2], [4, 2]]);
  const again = parse(applied(edited, 'k', null, { TILE: '8' }).text);
  expect([again.program.options, again.steps[1].steps[0]]).toEqual([
    '-DTILE=8',
    { kernel: 'k', global: [8, 8] },
  ]);
});

const spaceOf = (local, rest = {}) => ({ local, axes: [], mathFlags: [], ...rest });

test('swept parameters are applied, and the arithmetic that uses them is left', () => {
  const text = `{
    "program": { "source": "k.cl", "options": "-D TILE={tile} -cl-mad-enable" },
    "parameters": { "tile": 32, "WPT": 1 },
    "steps": [{ "kernel": "k", "global": "1024 / WPT", "local": "tile / WPT" }]
  }`;
  const axes = [{ kind: 'flag', name: '-cl-mad-enable' }];
  const subject = { kernel: 'k', program: 'main', space: spaceOf('own', { axes }) };
  const best = { local: [4], defines: { WPT: '4' }, parameters: { tile: 16, WPT: 4 }, flags: [] };
  expect(applyToWorkload({ text, parameters: { tile: '8' } }, subject, best, {})).toEqual({
    text: text
      .replace('"tile": 32, "WPT": 1', '"tile": 16, "WPT": 4')
      .replace('-cl-mad-enable', '-DWPT={WPT}'),
    parameters: { tile: '', WPT: '' },
  });
});

test('a form keeps its arithmetic, and the guesses that the trials ran with', () => {
  const form = { global: '1M/WPT', local: 'GROUP', options: '-DWPT=1', args: { a: '8' } };
  const best = { local: [64], defines: { WPT: '4', GROUP: '64' }, parameters: {}, flags: ['-w'] };
  const space = spaceOf('own', { guesses: { n: '1048576' } });
  expect(applyToForm(form, { space }, best)).toEqual({
    options: '-DWPT=4 -DGROUP=64 -w',
    args: { n: '1048576', a: '8' },
  });
  expect(applyToForm(form, { space: spaceOf('swept') }, best).local).toBe('64');
});
