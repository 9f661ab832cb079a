import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseWorkload } from '#core/workload/file/parse.ts';
import type { KernelStep } from '#core/workload/file/schema.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { compileToSpirv } from '#engine/testing/spirv.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const program = compile('launch-ways', suiteFolder());
const ADD = `kernel void add(global const int* in, global int* out, int amount) {
  out[get_global_id(0)] = in[get_global_id(0)] + amount;
}`;

describeEachDriver('a captured launch', ({ device, choice }) => {
  async function expectSameOutput(way: string, codeFile: string, cwd = scratchFolder()) {
    const here = { cwd, env: { TEST_PLATFORM: device.platform } };
    const recorded = await runCli(
      ['record', '-o', 't.json', '--capture', 'add', program, way],
      here,
    );
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(existsSync(join(cwd, codeFile))).toBe(true);

    const path = join(cwd, 'add.workload.json');
    const [step] = parseWorkload(readFileSync(path, 'utf8'), path).document.steps;
    const output = Object.values((step as KernelStep).args!)[1] as string;
    const rerun = await runCli(
      ['run', path, '--device', choice, '--dump', `${output}=got.raw`],
      here,
    );
    expect(rerun.status, rerun.stderr).toBe(0);
    expect(readFileSync(join(cwd, 'got.raw'))).toEqual(readFileSync(join(cwd, 'expected.raw')));
  }

  test('runs again from a binary', () => expectSameOutput('binary', 'add.captured.bin'));

  test('runs again from SPIR-V', async ({ skip }) => {
    skip(!device.spirv, 'SPIR-V');
    const cwd = scratchFolder();
    compileToSpirv(ADD, cwd);
    await expectSameOutput('spirv', 'add.captured.spv', cwd);
  });

  test('runs again with buffers in place of shared memory', async ({ skip }) => {
    const svm = device.details.find(({ label }) => /shared virtual|SVM/i.test(label));
    skip(!/coarse/i.test(svm?.value ?? ''), 'shared virtual memory');
    await expectSameOutput('svm', 'add.captured.cl');
  });
});
