import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { compileToSpirv } from '#engine/testing/spirv.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

// The arguments have the names that they get where a module or a binary has kept none.
// Rusticl tells no types for a module either, so the buffer's is given.
const SOURCE = `kernel void sizes(global int *arg0, int arg1) {
  arg0[get_global_id(0)] = get_local_size(0) + arg1;
}`;

describeEachDriver('clscope run', ({ device, choice }) => {
  function project() {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'k.cl'), SOURCE);
    async function run(line: string): Promise<number[]> {
      const args = `run ${line} --device ${choice} --arg arg0=int:6:zeros --arg arg1=10 --dump arg0=out.raw`;
      const { status, stderr } = await runCli(args.split(' '), { cwd });
      expect(status, stderr).toBe(0);
      return [...new Int32Array(new Uint8Array(readFileSync(join(cwd, 'out.raw'))).buffer)];
    }
    return { cwd, run };
  }

  test('takes a SPIR-V module', async ({ skip }) => {
    skip(!device.spirv, 'SPIR-V');
    const { cwd, run } = project();
    compileToSpirv(SOURCE, cwd);
    expect(await run('kernel.spv --global 6 --local 2')).toEqual([12, 12, 12, 12, 12, 12]);
  });

  test('takes the binary that it saved', async () => {
    const { run } = project();
    await run('k.cl --global 6 --local 2 --save-binary k.bin');
    expect(await run('k.bin --global 6 --local 3')).toEqual([13, 13, 13, 13, 13, 13]);
  });

  test('launches a smaller group at the edge', async ({ skip }) => {
    skip(!device.nonUniformWorkGroups, 'non-uniform work-groups');
    const sizes = await project().run('k.cl --global 6 --local 4 --options=-cl-std=CL2.0');
    expect(sizes).toEqual([14, 14, 14, 14, 12, 12]);
  });
});
