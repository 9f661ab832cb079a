import { expect, test } from 'vitest';
import { requestOf } from './request.ts';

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
