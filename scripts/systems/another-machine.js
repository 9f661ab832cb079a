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
