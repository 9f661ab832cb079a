/** What clscope needs from the system, by purpose. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { hasProgram, outputOf } from './shell.js';

/**
 * @typedef {object} Need
 * @property {string} what
 * @property {string} debian A package, or alternatives as `new-name | old-name`.
 * @property {() => boolean} [isPresent] Without it, the package itself is looked for.
 */

/** Versions of clang's tools disagree about format and findings. Debian 12 and 13 both have this. */
export const LINTER_VERSION = 19;

const isLinux = process.platform === 'linux';
const ICD_FOLDER = '/etc/OpenCL/vendors';

/** @type {string[] | undefined} */
let libraryFolders;

/**
 * By file, not by ldconfig's own list: PoCL's .icd names libpocl.so.2.10.0, which that list lacks.
 * @param {string} name
 */
function hasLibrary(name) {
  libraryFolders ??= [
    ...new Set(outputOf('/sbin/ldconfig', ['-p'])?.match(/(?<==> ).*\//g)),
  ].filter((folder) => !/i386|lib32/.test(folder));
  return libraryFolders.some((folder) => existsSync(join(folder, name)));
}

function hasDriver() {
  if (!isLinux || process.env.OCL_ICD_VENDORS || process.env.OCL_ICD_FILENAMES) return true;
  // Mesa's drivers come with many desktops, and list no device unless they are switched on.
  const files = existsSync(ICD_FOLDER)
    ? readdirSync(ICD_FOLDER).filter((file) => /^(?!mesa|rusticl).*\.icd$/.test(file))
    : [];
  const libraries = files.map((file) => readFileSync(join(ICD_FOLDER, file), 'utf8').trim());
  return libraries.some((library) =>
    isAbsolute(library) ? existsSync(library) : hasLibrary(library),
  );
}

/** @type {(what: string, debian: string, name: string) => Need} */
const library = (what, debian, name) => ({
  what,
  debian,
  isPresent: () => !isLinux || hasLibrary(name),
});

/** @type {(name: string, debian?: string) => Need} */
const program = (name, debian = name) => ({
  what: name,
  debian,
  isPresent: () => hasProgram(name),
});

/** @type {Need[]} */
export const TO_BUILD = [
  {
    what: 'a C++ compiler',
    debian: 'g++',
    isPresent: () => process.platform === 'win32' || hasProgram('c++'),
  },
  {
    what: 'make',
    debian: 'make',
    isPresent: () => process.platform === 'win32' || hasProgram('make'),
  },
  program('cmake'),
  {
    what: 'the Khronos OpenCL headers',
    debian: 'opencl-c-headers',
    isPresent: () =>
      !isLinux ||
      Boolean(process.env.OPENCL_ROOT) ||
      ['/usr/include', '/usr/local/include'].some((folder) =>
        existsSync(join(folder, 'CL/cl_layer.h')),
      ),
  },
];

/** @type {Need[]} */
export const FOR_CALL_STACKS = isLinux ? [program('addr2line', 'binutils')] : [];

/** @type {Need[]} */
export const TO_PROFILE = [
  library('the OpenCL loader', 'ocl-icd-libopencl1', 'libOpenCL.so.1'),
  {
    what: 'an OpenCL driver (PoCL, which runs on the CPU)',
    debian: 'pocl-opencl-icd',
    isPresent: hasDriver,
  },
  ...FOR_CALL_STACKS,
  {
    what: 'clang 14 or later, to explain kernels',
    debian: 'clang',
    isPresent: () =>
      !isLinux ||
      Boolean(process.env.CLSCOPE_CLANG) ||
      parseInt(outputOf('clang', ['-dumpversion']) ?? '') >= 14 ||
      readdirSync('/usr/bin').some((name) => Number(/^clang-(\d+)$/.exec(name)?.[1]) >= 14),
  },
];

/** @type {Need[]} */
export const TO_SHOW_A_WINDOW = [
  library('GTK 3', 'libgtk-3-0t64 | libgtk-3-0', 'libgtk-3.so.0'),
  library('NSS', 'libnss3', 'libnss3.so'),
  library('ALSA', 'libasound2t64 | libasound2', 'libasound.so.2'),
  library('GBM', 'libgbm1', 'libgbm.so.1'),
];

/** Debian 13 has no compiler for Intel's GPUs, and the tests that need one are skipped there. */
const offersOcloc =
  process.arch === 'x64' &&
  existsSync('/etc/os-release') &&
  /^VERSION_CODENAME=(bookworm|jammy|noble)$/m.test(readFileSync('/etc/os-release', 'utf8'));

/** @type {Need[]} */
export const TO_TEST = [
  program('Xvfb', 'xvfb'),
  program('xauth'),
  { what: 'clang-format', debian: `clang-format-${LINTER_VERSION}` },
  { what: 'clang-tidy', debian: `clang-tidy-${LINTER_VERSION}` },
  program('ps', 'procps'),
  program('clpeak'),
  ...(offersOcloc ? [program('ocloc', 'intel-opencl-icd')] : []),
  { what: 'clang, to make SPIR-V and AMD’s assembly', debian: 'clang-15 | clang-19' },
  { what: 'the SPIR-V translator', debian: 'llvm-spirv-15 | llvm-spirv-19' },
  { what: 'PoCL', debian: 'pocl-opencl-icd' },
  { what: 'Rusticl', debian: 'mesa-opencl-icd' },
  { what: 'the OpenCL loader’s link library', debian: 'ocl-icd-opencl-dev' },
  { what: 'PyOpenCL', debian: 'python3-pyopencl' },
  { what: 'CLBlast', debian: 'libclblast-dev' },
  { what: 'Open MPI', debian: 'openmpi-bin' },
  { what: 'Open MPI’s headers', debian: 'libopenmpi-dev' },
];
