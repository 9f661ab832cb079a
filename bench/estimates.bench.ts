/**
 * What clscope says that a change would gain, beside what the program gains when it is so changed.
 * Both forms are recorded, so that they bear the same cost. $TEST_PLATFORM chooses the platform.
 */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { analyse } from '#core/analysis/analyse.ts';
import { whatIf } from '#core/analysis/replay/gains.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { installation } from '#system/installation/index.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { benchFolder, interleave, report } from './harness.ts';

const ROUNDS = 5;
const ADVICE = {
  finishing: 'needless-synchronisation',
  blocking: 'blocking-transfers',
  building: 'repeated-build',
  allocating: 'repeated-allocation',
  trickling: 'small-transfers',
  computing: 'twice as fast',
};
const folder = benchFolder();
const habits = compile('habits', folder);
const path = join(folder, 'trace.json');

async function recorded(habit: string, code: string, advised: boolean) {
  const record = [installation.cli, 'record', '-o', path, '--', habits, habit];
  const printed = execFileSync(process.execPath, record, {
    env: { ...process.env, ...(advised && { TEST_ADVISED: '1' }) },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const trace = await readTraceFile(path);
  const gainNs =
    habit === 'computing'
      ? whatIf(trace, 'spin', 2).gainNs
      : analyse(trace).findings.find((finding) => finding.code === code)?.gain?.ns;
  return { tookMs: Number(printed), estimateMs: (gainNs ?? NaN) / 1e6 };
}

for (const [habit, code] of Object.entries(ADVICE)) {
  const { written, advised } = await interleave(ROUNDS, {
    written: () => recorded(habit, code, false),
    advised: () => recorded(habit, code, true),
  });
  report({
    what: `${code}: estimated against gained`,
    unit: 'ms',
    ours: written.map(({ estimateMs }) => estimateMs),
    baseline: written.map(({ tookMs }, round) => tookMs - advised[round].tookMs),
    atMost: 1.2,
    // What a driver puts off until the first use is not in the estimate.
    atLeast: habit === 'allocating' || habit === 'building' ? undefined : 0.8,
  });
}
