// `npm run test:drivers [-- NAME...]`: installs further drivers and compilers, and tests the engine on each.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../system/installation/electron.js';
import { ensureBuilt, root } from './setup/checkout.js';
import { installFromCondaForge } from './setup/conda-forge.js';
import { TO_PROFILE, TO_TEST } from './setup/needs.js';
import { main, run, say, SetupError } from './setup/shell.js';
import { ensureSystemPackages } from './setup/system-packages.js';

const SUITES = [
  'engine/backends/',
  'engine/worker/jobs/work-groups/',
  'engine/machine/recording/scenarios',
  'engine/machine/recording/memory-uses',
  'engine/machine/recording/every-enqueue',
  'sample-kernels/',
  'cli/commands/run-programs',
  'cli/commands/record-capture',
];
const home = join(cacheFolder(), 'drivers');

/**
 * @param {string} name
 * @param {string} spec
 */
function fromCondaForge(name, spec) {
  const prefix = join(home, name);
  const vendors = join(prefix, 'etc/OpenCL/vendors');
  if (!existsSync(vendors) || readdirSync(vendors).length === 0)
    installFromCondaForge(spec, prefix);
  // These are built with a newer C++ library than the system's, which Node would load first.
  return { OCL_ICD_VENDORS: vendors, LD_PRELOAD: join(prefix, 'lib/libstdc++.so.6') };
}

/** @param {number} version */
function pocl(version) {
  return { ...fromCondaForge(`pocl-${version}`, `pocl-cpu=${version}`), POCL_DEVICES: 'cpu cpu' };
}

/**
 * CUDA's compiler for machines without nvcc. It needs no GPU.
 * @param {string} version
 */
function nvrtc(version) {
  const prefix = join(home, `nvrtc-${version}`);
  if (!existsSync(join(prefix, 'lib'))) installFromCondaForge(`cuda-nvrtc=${version}`, prefix);
  return { CLSCOPE_CUDA: prefix };
}

/**
 * Each installs its driver, and gives the variables under which it is the only one.
 * @type {Record<string, () => NodeJS.ProcessEnv | Promise<NodeJS.ProcessEnv>>}
 */
const DRIVERS = {
  // First, since .ci/run leaves apt to its other lane later.
  async oclgrind() {
    await ensureSystemPackages(['oclgrind']);
    const vendors = join(home, 'oclgrind');
    mkdirSync(vendors, { recursive: true });
    writeFileSync(join(vendors, 'oclgrind.icd'), '/usr/lib/oclgrind/liboclgrind-rt-icd.so\n');
    return { OCL_ICD_VENDORS: vendors };
  },
  // Ubuntu 24.04 has version 5, and Debian 13 version 6.
  'pocl-5': () => pocl(5),
  'pocl-6': () => pocl(6),
  'pocl-7': () => pocl(7),
  intel: () => fromCondaForge('intel', 'intel-opencl-rt'),
  'nvrtc-12': () => nvrtc('12.0'),
  'nvrtc-13': () => nvrtc('13.0'),
};

function usualDrivers() {
  const release = existsSync('/etc/debian_version')
    ? readFileSync('/etc/debian_version', 'utf8')
    : '';
  if (!release.startsWith('13.')) return Object.keys(DRIVERS);
  say('leaving out Oclgrind, which Debian 13 does not have');
  return Object.keys(DRIVERS).filter((name) => name !== 'oclgrind');
}

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : usualDrivers();
  if (!names.every((name) => Object.hasOwn(DRIVERS, name))) {
    throw new SetupError(`The drivers are ${Object.keys(DRIVERS).join(', ')}.`);
  }
  await ensureBuilt([...TO_PROFILE, ...TO_TEST]);
  const failed = [];
  for (const name of names) {
    const own = await DRIVERS[name]();
    const env = { ...process.env, ...own };
    const suites = own.CLSCOPE_CUDA ? ['engine/backends/cuda/'] : SUITES;
    say(`testing on ${name}`);
    try {
      run('npx', ['vitest', 'run', '--project', '*driver', ...suites], { cwd: root, env });
    } catch {
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new SetupError(`The engine’s tests failed on ${failed.join(', ')}.`);
});
