import { expect, test } from 'vitest';
import { excerptsOf } from './excerpts.ts';

const SOURCE = `#define N 4

float twice(float x) { return 2 * x; }
${'// A licence.\n'.repeat(40)}
// What it does.
kernel void k(global float *a) {
  int i = get_global_id(0);

#pragma unroll
  for (int n = 0; n < N; n++) {
    a[i] = twice(a[i]);
  }
}
kernel void other() {}
`;

const outline = (sources, ...lines) =>
  excerptsOf(
    lines.map((line) => ({ file: '/k.cl', line })),
    sources,
  )[0].stretches.map(({ kind, first, lines }) => `${kind} ${first}-${first + lines.length - 1}`);

test.each(['\n', '\r\n'])('shows the functions that ran whole, and folds what is long', (end) => {
  expect(outline({ '/k.cl': SOURCE.replaceAll('\n', end) }, 51, 3)).toEqual([
    'other 1-2',
    'own 3-3',
    'folded 4-44',
    'own 45-53',
    'other 54-54',
  ]);
});

test('a file whose text was not kept still has a row for each count', () => {
  expect(outline({}, 50, 52)).toEqual(['folded 1-49', 'own 50-50', 'other 51-51', 'own 52-52']);
});
