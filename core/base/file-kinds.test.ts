import { expect, test } from 'vitest';
import { withEndingOf } from './file-kinds.ts';

test.each([
  ['workload', 'job', 'job.workload.json'],
  ['workload', 'job.json', 'job.workload.json'],
  ['workload', 'job.v2', 'job.v2.workload.json'],
  ['workload', 'job.JSONC', 'job.JSONC'],
  ['source', 'my.c', 'my.c'],
  ['source', 'my.workload.json', 'my.cl'],
])('a %s that is called %s is saved as %s', (kind, given, saved) => {
  expect(withEndingOf(kind, given)).toBe(saved);
});
