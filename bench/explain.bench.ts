// npx tsx bench/explain.bench.ts [SIDE]
// The whole of `clscope explain` on a plain matrix product, against three of its runs and 5 s.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explanation } from '#core/studies/explain/model.ts';
import { installation } from '#system/installation/index.ts';
import { benchFolder, interleave, report } from './harness.ts';

const [side = 1024] = process.argv.slice(2).map(Number);
const ALLOWANCE_SECONDS = 5;
const path = join(benchFolder(), 'product.cl');

/** A new name each time, so that no driver has the kernel in its cache. */
function explain(): { seconds: number; allowed: number } {
  writeFileSync(
    path,
    `kernel void product${Date.now()}(global const float *a, global const float *b, global float *c, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}`,
  );
  const cells = side * side;
  const args = [`a=${cells}:random`, `b=${cells}:random`, `c=${cells}`, `n=${side}`];
  const options = ['--global', `${side}x${side}`, '--local', '32x8', '--model', 'nvidia', '--json'];
  const began = performance.now();
  const output = execFileSync(
    process.execPath,
    [installation.cli, 'explain', path, ...options, ...args.flatMap((arg) => ['--arg', arg])],
    { encoding: 'utf8' },
  );
  const seconds = (performance.now() - began) / 1000;
  const [{ durationNs, totals }] = explanation.parse(JSON.parse(output)).kernels;
  if (!durationNs || totals?.flops !== 2 * side ** 3)
    throw new Error('The product was not counted.');
  return { seconds, allowed: (3 * durationNs) / 1e9 + ALLOWANCE_SECONDS };
}

const { runs } = await interleave(3, { runs: explain });
report({
  what: `Explaining the ${side} product, against three plain runs and ${ALLOWANCE_SECONDS} s`,
  unit: 's',
  ours: runs.map(({ seconds }) => seconds),
  baseline: runs.map(({ allowed }) => allowed),
  atMost: 1,
});
