import { copyFileSync, cpSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { root } from '../setup/checkout.js';
import { ensureElectron } from '../setup/electron.js';
import { outputOf, run, SetupError } from '../setup/shell.js';
import { ensureSystemPackages } from '../setup/system-packages.js';
import { copyCheckout } from './copy-checkout.js';
import { inRoot, makeRoot } from './debian-root.js';

/**
 * Has npm reach its registry from the root as it does from this machine.
 * @param {string} folder
 */
function shareRegistry(folder) {
  const settings = ['registry', 'https-proxy'].map(
    (name) => `${name}=${outputOf('npm', ['config', 'get', name])?.trim() ?? 'null'}\n`,
  );
  if (process.env.NODE_EXTRA_CA_CERTS) {
    copyFileSync(process.env.NODE_EXTRA_CA_CERTS, join(folder, 'etc/npm-certificates.pem'));
    settings.push('cafile=/etc/npm-certificates.pem\n');
  }
  writeFileSync(join(folder, 'clscope/.npmrc'), settings.join(''));
}

/**
 * Gives a bare Debian 13 its own Node, this checkout and Electron. clscope installs all the rest.
 * @param {string} folder
 */
export async function testOnDebian13(folder) {
  if (process.getuid?.() !== 0) throw new SetupError('Only root can enter another Debian.');
  await ensureSystemPackages(['debootstrap', 'xvfb']);
  const electron = await ensureElectron();
  makeRoot(folder, 'trixie');
  const install = 'apt-get update -qq && apt-get install -y -qq --no-install-recommends npm';
  run(...inRoot(folder, ['DEBIAN_FRONTEND=noninteractive', 'sh', '-c', install]), {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  copyCheckout(join(folder, 'clscope'));
  shareRegistry(folder);
  cpSync(dirname(electron), join(folder, 'opt/electron'), { recursive: true, dereference: true });

  run('npx', ['playwright', 'test', '--config', 'e2e/install', '--project', 'debian-13'], {
    cwd: root,
    env: {
      ...process.env,
      DEBIAN_ROOT: folder,
      DEBIAN_ELECTRON: `/opt/electron/${basename(electron)}`,
    },
  });
}
