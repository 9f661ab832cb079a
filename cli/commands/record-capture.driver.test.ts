import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseWorkload } from '#core/workload/file/parse.ts';
import type { KernelStep } from '#core/workload/file/schema.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import {
  hasExtension,
  hasSvm,
  suiteFolder,
  UNSUPPORTED,
} from '#engine/machine/recording/testing/record.ts';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { compileToSpirv } from '#engine/testing/spirv.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const program = compile('launch-ways', suiteFolder());
const memoryUses = compile('memory-uses', suiteFolder());
const ADD = `kernel void add(global const int* in, global int* out, int amount) {
  out[get_global_id(0)] = in[get_global_id(0)] + amount;
}`;

describeEachDriver('a captured launch', ({ device, choice }) => {
  async function expectSameOutput(
    way: string,
    codeFile: string,
    cwd = scratchFolder(),
    host = program,
  ) {
    const here = { cwd, env: { TEST_PLATFORM: device.platform } };
    const recorded = await runCli(['record', '-o', 't.json', '--capture', 'add', host, way], here);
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
    skip(!hasSvm(device), 'shared virtual memory');
    await expectSameOutput('svm', 'add.captured.cl');
  });

  test('runs again with buffers in place of unified memory', async ({ skip }) => {
    skip(!hasExtension(device, 'cl_intel_unified_shared_memory'), 'unified shared memory');
    await expectSameOutput('unified', 'add.captured.cl', scratchFolder(), memoryUses);
  });

  async function capture(kernel: string, scenario: string) {
    const here = { cwd: scratchFolder(), env: { TEST_PLATFORM: device.platform } };
    const command = ['record', '-o', 't.json', '--capture', kernel, memoryUses, scenario];
    return { here, ...(await runCli(command, here)) };
  }

  test.for([
    ['plain-pointer', 'out is memory that clscope did not see allocated'],
    ['pointer-in-struct', 'view holds an address in shared memory'],
  ])('is refused for a %s', async ([scenario, reason], { skip }) => {
    skip(
      !hasSvm(device) || (scenario === 'plain-pointer' && device.type !== 'cpu'),
      'such pointers',
    );
    const { here, status, stderr } = await capture('tiny', scenario);
    skip(status === UNSUPPORTED, 'such pointers');
    expect(stderr).toContain(reason);
    expect([status, readdirSync(here.cwd)]).toEqual([1, ['t.json']]);
  });

  test('compares a typedef’s buffer as numbers', async () => {
    const { here } = await capture('thirds', 'own-types');
    const tune = ['tune', 'thirds.workload.json', '--device', choice, '--try', 'driver'];
    const { stdout, stderr } = await runCli(
      [...tune, '--define', 'ERROR=0,1e-6f,1e-1f', '--tolerance', '1e-3'],
      here,
    );
    const rows = stdout.split('\n').filter((line) => /ERROR=1e/.test(line) && /wrong/.test(line));
    expect(rows.join(), stderr).toContain('1e-1f');
    expect(rows.join()).not.toContain('1e-6f');
  });
});
