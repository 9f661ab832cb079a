/** What lets this clscope run on other, older machines. It comes from conda-forge, where micromamba is at hand. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder, travellingNodeFolder } from '../../system/installation/electron.js';
import { installFromCondaForge } from './conda-forge.js';
import { hasProgram, outputOf, say, SetupError } from './shell.js';

/** That of RHEL 8 and Debian 10, and the oldest on which Node's own builds run. */
const GLIBC = '2.28';
const GCC = '12';
/** @type {Partial<Record<string, string>>} */
const PLATFORMS = { x86_64: 'linux-64', aarch64: 'linux-aarch64' };

/** Its presence tells the build to use the compilers behind it. */
const LINK = fileURLToPath(new URL('../../build/toolchain', import.meta.url));

function userChoseCompiler() {
  return Boolean(process.env.CXX || process.env.CMAKE_TOOLCHAIN_FILE);
}

/**
 * @param {string[]} specs
 * @param {string} prefix
 * @param {() => void} [adjust]
 */
function installOnce(specs, prefix, adjust) {
  const done = join(prefix, '.installed');
  if (existsSync(done)) return;
  rmSync(prefix, { recursive: true, force: true });
  installFromCondaForge(specs, prefix);
  adjust?.();
  writeFileSync(done, '');
}

/**
 * conda-forge's GCC has all that it links look for libraries in its own folder first, and a driver
 * that the addon loads would inherit that.
 * @param {string} prefix
 */
function dropSearchPath(prefix) {
  const folder = join(prefix, `lib/gcc/${machine()}-conda-linux-gnu`);
  for (const specs of readdirSync(folder).map((version) => join(folder, version, 'specs'))) {
    const text = readFileSync(specs, 'utf8');
    // It may be a hard link into micromamba's own cache.
    rmSync(specs);
    writeFileSync(specs, text.replace(/%\{!static:-rpath [^}]*\}/g, ''));
  }
}

/** Without them clscope still builds, for systems as new as this one. */
export function ensurePortableTools() {
  const platform = process.platform === 'linux' && PLATFORMS[machine()];
  if (!platform || userChoseCompiler() || !hasProgram('micromamba')) return;
  const prefix = join(cacheFolder(), `gcc-${GCC}-glibc-${GLIBC}`);
  try {
    const specs = [`gxx_impl_${platform}=${GCC}`, `sysroot_${platform}=${GLIBC}`, 'opencl-headers'];
    installOnce(specs, prefix, () => dropSearchPath(prefix));
    mkdirSync(join(LINK, '..'), { recursive: true });
    rmSync(LINK, { force: true });
    symlinkSync(prefix, LINK);
    if (/libnode|libuv/.test(outputOf('ldd', [process.execPath]) ?? ''))
      installOnce(['nodejs=20'], travellingNodeFolder());
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(`${error.message} This build may not run on other machines that are older.`);
  }
}

/** The compilers for old systems, with the folder that holds OpenCL's headers. Null where there are none. */
export function portableTools() {
  if (userChoseCompiler() || !existsSync(LINK)) return null;
  const tool = join(realpathSync(LINK), `bin/${machine()}-conda-linux-gnu-`);
  return { c: `${tool}gcc`, cxx: `${tool}g++`, headers: join(realpathSync(LINK), 'include') };
}
