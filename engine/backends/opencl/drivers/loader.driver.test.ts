import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../cli/testing/run-cli.ts';
import { thisMachine } from '../../../machine/machine.ts';

/** `npm run test:drivers` names the folder of a conda environment that holds one driver. */
const vendors = process.env.OCL_ICD_VENDORS ?? '/';
const prefix = join(vendors, '../../..');
const inConda = test.runIf(existsSync(join(prefix, 'conda-meta')));

async function listedWith(env: NodeJS.ProcessEnv): Promise<string[]> {
  const { result } = await thisMachine.start('devices', {}, () => {}, { env }).outcome;
  return result.devices.map(({ platform, driver }) => `${platform} ${driver}`);
}

inConda(
  'conda-forge’s loader lists the drivers of its own folder, and of the folders in one',
  async () => {
    const own = await listedWith({});
    expect(own).not.toEqual([]);
    const LD_LIBRARY_PATH = join(prefix, 'lib');
    expect(await listedWith({ LD_LIBRARY_PATH, OCL_ICD_VENDORS: undefined })).toEqual(own);

    const OCL_ICD_VENDORS = scratchFolder();
    symlinkSync(vendors, join(OCL_ICD_VENDORS, 'linked'));
    expect(await listedWith({ LD_LIBRARY_PATH, OCL_ICD_VENDORS })).toEqual(own);
    expect(await listedWith({ OCL_ICD_VENDORS })).toEqual([]);
  },
);

inConda('an active conda environment adds its drivers to the system’s', async () => {
  const system = await listedWith({ OCL_ICD_VENDORS: undefined, CONDA_PREFIX: undefined });
  const both = await listedWith({ OCL_ICD_VENDORS: undefined, CONDA_PREFIX: prefix });
  expect(both).toEqual([...system, ...(await listedWith({}))]);
});
