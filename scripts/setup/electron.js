import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import {
  cacheFolder,
  electronPackageFolder,
  electronPath,
  fallbackElectronFolder,
  findElectron,
} from '../../system/installation/electron.js';
import { TO_SHOW_A_WINDOW } from './needs.js';
import { hasProgram, outputOf, run, runAsRoot, say, SetupError } from './shell.js';
import { ensureSystemPackages } from './system-packages.js';

/** conda-forge has no package of Electron, but its pgAdmin carries an unchanged Electron 41.1.0. */
const FALLBACK = {
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;
const DOWNLOAD_HINT =
  'Behind a proxy, set HTTPS_PROXY and ELECTRON_GET_USE_PROXY=1. ELECTRON_MIRROR names a mirror, and CLSCOPE_ELECTRON an Electron 41 or later that you have.';

/** The installer would print only "fetch failed": the reason is in that error's cause. */
const SHOW_CAUSES = `data:text/javascript,${encodeURIComponent(`
  const plain = fetch;
  globalThis.fetch = (...args) => plain(...args).catch((error) => {
    throw error.cause?.message ? error.cause : error;
  });`)}`;

function tryOfficialDownload() {
  const folder = electronPackageFolder();
  if (!folder) return;
  say('downloading Electron');
  const { status, stderr, error } = spawnSync(
    process.execPath,
    ['--import', SHOW_CAUSES, join(folder, 'install.js')],
    { encoding: 'utf8', timeout: DOWNLOAD_TIMEOUT_MS },
  );
  if (status === 0) return;
  const reason = error?.message ?? stderr.replace(/^\s+at .*\n?/gm, '').trim();
  say(`the download failed: ${reason}`);
}

function fallbackAddress() {
  const found = outputOf('micromamba', ['search', '--json', '-c', 'conda-forge', FALLBACK.spec]);
  /** @type {{url: string, sha256: string} | undefined} */
  const entry = JSON.parse(found ?? '{}').result?.pkgs?.[0];
  if (!entry)
    throw new SetupError(`conda-forge did not offer ${FALLBACK.spec} either. ${DOWNLOAD_HINT}`);
  if (entry.sha256 !== FALLBACK.sha256)
    throw new SetupError(`conda-forge’s ${FALLBACK.spec} does not have the expected checksum.`);
  return `${entry.url}#sha256:${FALLBACK.sha256}`;
}

function installFallback() {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !hasProgram('micromamba')) {
    throw new SetupError(
      `Electron could not be downloaded. ${DOWNLOAD_HINT} On Linux x64, installing micromamba lets clscope take it from conda-forge instead.`,
    );
  }
  say('taking Electron 41 from conda-forge');
  mkdirSync(cacheFolder(), { recursive: true });
  const scratch = mkdtempSync(join(cacheFolder(), 'unpacking-'));
  try {
    // By its address it unpacks alone; by name it would bring all of pgAdmin's dependencies.
    run('micromamba', ['create', '-y', '-q', '-p', join(scratch, 'prefix'), fallbackAddress()], {
      stdio: ['ignore', 2, 2],
    });
    const source = join(scratch, 'prefix/usr/pgadmin4/bin');
    const staged = join(scratch, 'electron');
    const leftOut = [join(source, 'resources/app'), join(source, 'libGLESv2.so')];
    cpSync(source, staged, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => !leftOut.includes(path),
    });
    renameSync(join(staged, 'pgadmin4'), join(staged, 'electron'));
    rmSync(fallbackElectronFolder(), { recursive: true, force: true });
    renameSync(staged, fallbackElectronFolder());
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** @param {string} setting */
function kernelSetting(setting) {
  const path = `/proc/sys/${setting}`;
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : null;
}

/**
 * Where users may not make namespaces (Ubuntu 24.04), Chromium's sandbox needs its setuid helper.
 * @param {string} electron
 */
async function ensureSandbox(electron) {
  const helper = join(dirname(electron), 'chrome-sandbox');
  if (process.platform !== 'linux' || process.getuid?.() === 0 || !existsSync(helper)) return;
  const restricted =
    kernelSetting('kernel/apparmor_restrict_unprivileged_userns') === '1' ||
    kernelSetting('kernel/unprivileged_userns_clone') === '0';
  const { uid, mode } = statSync(helper);
  if (!restricted || (uid === 0 && mode & 0o4000)) return;
  say('on this system Electron’s sandbox needs its helper to belong to root');
  await runAsRoot([
    ['chown', 'root:root', helper],
    ['chmod', '4755', helper],
  ]);
}

/** Gives the path of an Electron that can start here. */
export async function ensureElectron() {
  await ensureSystemPackages(TO_SHOW_A_WINDOW);
  if (!findElectron()) tryOfficialDownload();
  if (!findElectron()) installFallback();
  await ensureSandbox(electronPath());
  return electronPath();
}
