import { expect, test } from 'vitest';
import { labelOf, withLatest } from './recent.ts';
import { problemsOf, requestOf } from './request.ts';

const EMPTY = { program: '', args: '', folder: '', kernel: '', captureFolder: '' };
const request = (form) =>
  requestOf({ ...EMPTY, ...form }, { homeFolder: '/home/a b', workingFolder: '/started' });

test.each([
  [{ program: '/usr/bin/python3', args: 'prog.py' }, '/started'],
  [{ program: '/venv/bin/python3.12', args: '-u ~/job/prog.py' }, '/home/a b/job'],
  [{ program: '/usr/bin/clpeak' }, '/started'],
  [{ program: './bench' }, '/started'],
  [{ program: '~/build/bench', args: '/data/in.raw' }, '/home/a b/build'],
  [{ program: 'bench', folder: '~' }, '/home/a b'],
  [{ program: 'bench', folder: 'build' }, '/started/build'],
])('%j runs in %s', (form, folder) => {
  expect(request(form).folder).toBe(folder);
});

test('a capture goes below the working folder, or where it is told', () => {
  const folders = ['', 'out', '~/out'].map(
    (captureFolder) => request({ folder: '/w', kernel: 'k', captureFolder }).capture.folder,
  );
  expect(folders).toEqual(['/w', '/w/out', '/home/a b/out']);
});

test('the environment and the part are read as typed', () => {
  const env = `A=1 B="two words" C= PATH=~/bin:/a~ D=x=y`;
  expect(request({ env, delay: ' 1.5', duration: '2', stacks: false })).toMatchObject({
    env: { A: '1', B: 'two words', C: '', PATH: '/home/a b/bin:/a~', D: 'x=y' },
    delaySeconds: 1.5,
    durationSeconds: 2,
    stacks: false,
  });
});

test.each([
  [{ env: 'A=two words' }, 'env', '“words”'],
  [{ args: '"open' }, 'args', 'never closed'],
  [{ delay: '-1' }, 'delay', 'seconds'],
  [{ duration: '0' }, 'duration', 'above 0'],
  [{ delay: '2', kernel: 'blur' }, 'kernel', 'whole run'],
])('%j is refused at its field', (form, field, words) => {
  expect(problemsOf({ ...EMPTY, ...form })).toEqual({ [field]: expect.stringContaining(words) });
});

test('a command is remembered once, with its last options', () => {
  const forms = [
    { program: '/a/app', delay: '1' },
    { program: '/b/app', args: '-n 2' },
    { program: '/c/other', env: 'A=1' },
    { program: '/a/app', delay: '2' },
  ];
  const recent = forms.reduce((list, form) => withLatest(list, { ...EMPTY, ...form }), []);
  expect(recent.map((form) => labelOf(form, recent))).toEqual([
    '/a/app',
    'other with A=1',
    '/b/app -n 2',
  ]);
  expect(recent[0].delay).toBe('2');
});
