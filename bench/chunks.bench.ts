// Whether a program gains what clscope predicts for it. examples/chunks-blocking.c is recorded and
// its orderings are compared; then it takes turns with its rewritten form, chunks-overlapped.c.
// Arguments: a part of the device's name, MiB in a chunk, and the kernel's rounds.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Standing } from '#core/studies/compare/model.ts';
import { installation } from '#system/installation/index.ts';
import { benchFolder, interleave, medianOf } from './harness.ts';

const REWRITTEN_AS = 'queues:3+pinned';
const ALLOWED_ERROR = 0.2;
const PASSES = 6;

const [device = '', mebibytes = '32', rounds = '2000'] = process.argv.slice(2);
const folder = benchFolder();
/** scripts/bundle-bench.js keeps this layout under out/, with OpenCL's headers too. */
const beside = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
const clscope = (...args: string[]): string => run(process.execPath, installation.cli, ...args);
const commandOf = (form: string, passes: number): [string, ...string[]] => [
  join(folder, form),
  String(passes),
  mebibytes,
  rounds,
  device,
];

for (const form of ['blocking', 'overlapped']) {
  const source = beside(`examples/chunks-${form}.c`);
  run('g++', '-g', '-O2', '-I', beside('include'), source, '-o', form, '-l:libOpenCL.so.1');
}

clscope('record', '-o', 'chunks.json', '--capture-range', '0..', '--', ...commandOf('blocking', 1));
const choice = device ? ['--device', device] : [];
const compared = clscope(
  'compare',
  'range.workload.json',
  '--set',
  'independent=1',
  '--json',
  ...choice,
);
const { results, winner } = JSON.parse(compared) as { results: Standing[]; winner: string | null };
const advised = results.find(({ name }) => name === REWRITTEN_AS);
if (!advised?.ratio) throw new Error(`${REWRITTEN_AS} did not run.`);
for (const { name, ratio, verdict } of results)
  console.log(`  ${name}: ${ratio?.toFixed(3)} ${verdict}`);
console.log(
  winner && winner !== 'as-written'
    ? `clscope names ${winner}.`
    : 'clscope names no faster ordering.',
);
for (const { site, change } of advised.changes ?? []) console.log(`  ${site}: ${change}`);

const sums = new Set<number>();
function timeOf(form: string): number {
  const { sum, passMs } = JSON.parse(run(...commandOf(form, PASSES))) as {
    sum: number;
    passMs: number[];
  };
  sums.add(sum);
  // The first pass compiles the kernel, and touches the buffers for the first time.
  return medianOf(passMs.slice(1));
}
const { blocking, overlapped } = await interleave(5, {
  blocking: () => timeOf('blocking'),
  overlapped: () => timeOf('overlapped'),
});
if (sums.size > 1) throw new Error('The two forms gave different output.');

const predicted = 1 / advised.ratio;
const real = medianOf(blocking.map((ms, round) => ms / overlapped[round]));
const error = real / predicted - 1;
console.log(
  `Rewritten as ${REWRITTEN_AS}: ${medianOf(blocking).toFixed(1)} ms became ${medianOf(overlapped).toFixed(1)} ms, ${real.toFixed(2)} times as fast, where ${predicted.toFixed(2)} was predicted (${advised.verdict}); ` +
    `off by ${(100 * error).toFixed(1)}%, target within ${100 * ALLOWED_ERROR}%: ${Math.abs(error) <= ALLOWED_ERROR ? 'met' : 'MISSED'}`,
);
