import { expect, test } from 'vitest';
import { withCommandFirst } from './command-first.ts';

test.each([
  ['--json devices', 'devices --json'],
  ['--device run --json run a.cl', 'run --device run --json a.cl'],
  ['--device=1 run a.cl --json', 'run --device=1 a.cl --json'],
  ['run --json a.cl', 'run --json a.cl'],
  ['--json a.json', '--json a.json'],
  ['--help run', '--help run'],
  ['--device', '--device'],
])('clscope %s is clscope %s', (typed, meant) => {
  expect(withCommandFirst(typed.split(' '), ['run', 'devices']).join(' ')).toBe(meant);
});
