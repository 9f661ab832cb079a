// `npm run test:systems [-- NAME...]`: builds and tests clscope for systems other than this one.
import { cpSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../system/installation/electron.js';
import { checkNode, ensureNpmPackages } from './setup/checkout.js';
import { buildNative } from './setup/cmake.js';
import { installFromCondaForge } from './setup/conda-forge.js';
import { TO_BUILD } from './setup/needs.js';
import { main, say, SetupError } from './setup/shell.js';
import { ensureSystemPackages } from './setup/system-packages.js';
import { testAnotherMachine } from './systems/another-machine.js';
import { testOnDebian13 } from './systems/debian-13.js';
import { removeRoot } from './systems/debian-root.js';

/**
 * @param {string} folder
 * @param {string[]} settings
 */
function compileIn(folder, settings) {
  buildNative(join(folder, 'build'), [`-DCLSCOPE_OUTPUT=${join(folder, 'out')}`, ...settings]);
}

/**
 * Each is given an empty folder.
 * @type {Record<string, (folder: string) => unknown>}
 */
const SYSTEMS = {
  'newest-headers'(folder) {
    installFromCondaForge('opencl-headers', join(folder, 'prefix'));
    compileIn(folder, [`-DOPENCL_HEADERS=${join(folder, 'prefix/include')}`]);
  },
  async windows(folder) {
    await ensureSystemPackages(['g++-mingw-w64-x86-64-posix']);
    // Where vcpkg would put them. Among this system's other headers they could not be used.
    cpSync('/usr/include/CL', join(folder, 'installed/x64-windows/include/CL'), {
      recursive: true,
    });
    process.env.VCPKG_ROOT = folder;
    compileIn(folder, [
      '-DCMAKE_SYSTEM_NAME=Windows',
      // Microsoft's compiler has none of GCC's extensions.
      '-DCMAKE_CXX_FLAGS=-pedantic-errors',
      '-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix',
      '-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix',
    ]);
  },
  'another-machine': testAnotherMachine,
  'debian-13': testOnDebian13,
};

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SYSTEMS);
  if (!names.every((name) => Object.hasOwn(SYSTEMS, name)))
    throw new SetupError(`The systems are ${Object.keys(SYSTEMS).join(', ')}.`);
  checkNode();
  await ensureSystemPackages(TO_BUILD);
  ensureNpmPackages();
  mkdirSync(cacheFolder(), { recursive: true });
  // Ctrl+C fails the running step, and this process stays to remove its gigabytes.
  process.on('SIGINT', () => undefined);
  for (const name of names) {
    say(`checking: ${name}`);
    const folder = mkdtempSync(join(cacheFolder(), `${name}-`));
    try {
      await SYSTEMS[name](folder);
    } finally {
      removeRoot(folder);
    }
  }
  say(`all systems passed: ${names.join(', ')}`);
});
