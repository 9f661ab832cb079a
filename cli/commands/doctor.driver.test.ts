import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { DeviceListing } from '#core/workload/device/model.ts';
import { SYSTEM_VENDORS } from '#engine/backends/opencl/drivers/loader.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

/** A folder of .icd files that starts with copies of the named system ones. */
function machineWith(...drivers: string[]) {
  const folder = scratchFolder();
  const vendors = join(folder, 'vendors');
  mkdirSync(vendors);
  for (const name of drivers)
    copyFileSync(join(SYSTEM_VENDORS, `${name}.icd`), join(vendors, `${name}.icd`));
  const env = { OCL_ICD_VENDORS: vendors, XDG_CACHE_HOME: folder, RUSTICL_ENABLE: undefined };
  return {
    folder,
    env,
    /** A library that does `onLoad` as it is opened. */
    addBroken(name: string, onLoad: string) {
      const library = join(folder, `${name}.so`);
      const input = `#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) void load(void) { ${onLoad} }`;
      execFileSync('cc', ['-shared', '-fPIC', '-x', 'c', '-o', library, '-'], { input });
      writeFileSync(join(vendors, `${name}.icd`), library);
    },
    async doctor(more = {}) {
      const { status, json } = await runCli(['doctor', '--json'], { env: { ...env, ...more } });
      const { devices, problems }: DeviceListing = json();
      return { status, devices, problems, codes: problems.map(({ code }) => code) };
    },
  };
}

test('lists devices with the fields that scripts rely on', async () => {
  const { env } = machineWith('pocl');
  expect((await runCli(['devices', '--json'], { env })).json()).toMatchObject([
    {
      platform: 'Portable Computing Language',
      type: 'cpu',
      outOfOrder: true,
      name: expect.any(String),
    },
  ]);
  expect((await runCli(['devices'], { env })).stdout).toMatch(
    /^0\* .*Portable Computing Language +cpu/m,
  );
});

test('lists a driver once, though it is registered under two names', async () => {
  const { env, doctor } = machineWith('pocl');
  const library = readFileSync(join(env.OCL_ICD_VENDORS, 'pocl.icd'), 'utf8').trim();
  const path = execFileSync('cc', [`-print-file-name=${library}`], { encoding: 'utf8' }).trim();
  const alias = join(env.OCL_ICD_VENDORS, 'alias.so');
  symlinkSync(path, alias);
  const { devices, problems } = await doctor({ OCL_ICD_FILENAMES: alias });
  expect([devices.length, problems.filter(({ code }) => code.startsWith('driver-'))]).toEqual([
    1,
    [],
  ]);
});

test('says how to get a driver where there is none', async () => {
  const { env, doctor, folder } = machineWith();
  const { status, problems } = await doctor();
  expect(status).toBe(1);
  expect(problems.at(-1)).toMatchObject({
    code: 'no-driver',
    fix: expect.stringContaining('pocl-opencl-icd'),
  });
  expect((await runCli(['devices', '--json'], { env })).json()).toEqual([]);
  writeFileSync(join(folder, 'k.cl'), 'kernel void k(void) {}');
  expect(await runCli(['run', join(folder, 'k.cl')], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('pocl-opencl-icd'),
  });
});

test('explains a missing loader, an unregistered NVIDIA library and a disabled Rusticl', async () => {
  const { doctor, folder } = machineWith('rusticl');
  writeFileSync(join(folder, 'libnvidia-opencl.so.1'), '');
  const { codes, problems } = await doctor({ LD_LIBRARY_PATH: folder });
  expect(codes).toEqual(['nvidia-unregistered', 'rusticl-disabled']);
  expect(problems[0].fix).toContain(`echo ${folder}/libnvidia-opencl.so.1`);
  expect((await doctor({ RUSTICL_ENABLE: 'llvmpipe' })).devices).toMatchObject([
    { platform: 'rusticl' },
  ]);
  writeFileSync(join(folder, 'libOpenCL.so.1'), '');
  expect((await doctor({ LD_LIBRARY_PATH: folder })).codes).toEqual(['no-loader']);
});

test('names what a recording’s call stacks lack', async () => {
  const { env, folder } = machineWith();
  const lacks = async (more: object) =>
    (await runCli(['doctor', '--json'], { env: { ...env, ...more } })).json().recording;
  expect(await lacks({})).toEqual([]);
  expect(await lacks({ PATH: folder })).toMatchObject([
    { code: 'no-symbols', fix: 'Install binutils.' },
  ]);
});

test('gives up on a driver that hangs', async () => {
  const { addBroken, doctor } = machineWith();
  addBroken('hangs', 'for (;;) pause();');
  expect((await doctor({ CLSCOPE_DRIVER_TIMEOUT: '1' })).codes).toContain('driver-hung');
});

test('keeps broken drivers away from the others, and from later jobs', async () => {
  const { addBroken, doctor, env, folder } = machineWith('pocl');
  const loads = join(folder, 'loads');
  addBroken(
    'crashes',
    `FILE* log = fopen("${loads}", "a"); fputc('x', log); fclose(log); abort();`,
  );
  writeFileSync(join(env.OCL_ICD_VENDORS, 'gone.icd'), 'libgone.so\n');
  const { status, devices, problems } = await doctor();
  expect([status, devices.length]).toEqual([0, 1]);
  expect(problems.filter(({ code }) => code.startsWith('driver-'))).toMatchObject([
    { code: 'driver-crashed', message: expect.stringContaining('SIGABRT') },
    { code: 'driver-failed', message: expect.stringContaining('libgone.so: cannot open') },
  ]);
  writeFileSync(join(folder, 'k.cl'), 'kernel void k(global int* a) { a[0] = 1; }');
  expect((await runCli(['run', join(folder, 'k.cl'), '--global', '1'], { env })).status).toBe(0);
  expect(readFileSync(loads, 'utf8')).toBe('x');
});
