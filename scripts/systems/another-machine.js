import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../system/installation/electron.js';
import { ensureBuilt, root } from '../setup/checkout.js';
import { ensureElectron } from '../setup/electron.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW, TO_TEST } from '../setup/needs.js';
import { run, say, SetupError } from '../setup/shell.js';
import { ensureSystemPackages } from '../setup/system-packages.js';
import { inRoot, makeRoot, removeRoot } from './debian-root.js';

/** Debian 11, of 2021, whose C library is older than that of any system that clscope is built on. */
const RELEASE = 'bullseye';

const FURNISH = `
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends openssh-server pocl-opencl-icd ocl-icd-libopencl1
  useradd --shell /bin/bash --password '*' guest
  mkdir -p /run/sshd`;

/**
 * That release's LLVM calls a processor that is newer than itself "generic", which its clang then
 * refuses. This answers in place of llvm::sys::getHostCPUName.
 */
const KNOWN_PROCESSOR = `
  struct text { const char* letters; unsigned long length; };
  struct text _ZN4llvm3sys14getHostCPUNameEv(void) { return (struct text){"x86-64", 6}; }`;

/** @param {string} folder */
function nameAKnownProcessor(folder) {
  const library = '/usr/local/lib/known-processor.so';
  run('cc', ['-shared', '-fPIC', '-nostdlib', '-xc', '-', '-o', join(folder, library)], {
    input: KNOWN_PROCESSOR,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  writeFileSync(join(folder, 'etc/ld.so.preload'), `${library}\n`);
}

/** A Debian with sshd, PoCL and a user, and nothing else. It is kept, since the tests never change it. */
export async function ensureBareMachine() {
  if (process.getuid?.() !== 0) throw new SetupError('Only root can enter another Debian.');
  await ensureSystemPackages(['debootstrap', 'openssh-client']);
  const folder = join(cacheFolder(), `machine-${RELEASE}`);
  const done = join(folder, '.furnished');
  if (existsSync(done)) return folder;
  say(`making a bare Debian in ${folder}`);
  if (existsSync(folder)) removeRoot(folder);
  mkdirSync(folder, { recursive: true });
  makeRoot(folder, RELEASE);
  // Installing sshd would otherwise start it, on port 22 of every address.
  writeFileSync(join(folder, 'usr/sbin/policy-rc.d'), '#!/bin/sh\nexit 101\n', { mode: 0o755 });
  run(...inRoot(folder, ['DEBIAN_FRONTEND=noninteractive', 'sh', '-ec', FURNISH]), {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (process.arch === 'x64') nameAKnownProcessor(folder);
  writeFileSync(done, '');
  return folder;
}

export async function testAnotherMachine() {
  await ensureBuilt([...TO_PROFILE, ...TO_SHOW_A_WINDOW, ...TO_TEST]);
  await ensureElectron();
  await ensureBareMachine();
  run('npx', ['playwright', 'test', '--config', 'e2e/install', '--project', 'another-machine'], {
    cwd: root,
  });
}
