// Plain JavaScript, because the set-up scripts use it before anything is installed or built.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** Where clscope keeps what it downloads. */
export function cacheFolder() {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'clscope');
}

/** The folder of the `electron` npm package, or null where clscope was installed without it. */
export function electronPackageFolder() {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  } catch {
    return null;
  }
}

/** Where the build from conda-forge goes, on a machine that cannot reach the official download. */
export function fallbackElectronFolder() {
  return join(cacheFolder(), 'electron-41.1.0');
}

/** Where a Node from conda-forge goes, for other machines, when the user's own cannot be copied. */
export function travellingNodeFolder() {
  return join(cacheFolder(), 'node-20');
}

function officialElectron() {
  const folder = electronPackageFolder();
  const pointer = folder && join(folder, 'path.txt');
  return pointer && existsSync(pointer)
    ? join(folder, 'dist', readFileSync(pointer, 'utf8'))
    : null;
}

/** Electron's executable, or null if it has not been installed yet. */
export function findElectron() {
  if (process.env.CLSCOPE_ELECTRON) return process.env.CLSCOPE_ELECTRON;
  return (
    [officialElectron(), join(fallbackElectronFolder(), 'electron')].find(
      (path) => path && existsSync(path),
    ) ?? null
  );
}

export function electronPath() {
  const path = findElectron();
  if (!path) throw new Error('Electron is not installed yet: run `npm start` or `npm test` once.');
  return path;
}

/** Chromium refuses to start its sandbox as root. Every other user keeps it. */
export function electronFlags() {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}
