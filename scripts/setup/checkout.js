/** Brings a checkout up to date: its npm packages, and what is built from its sources. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TO_BUILD } from './needs.js';
import { ensurePortableTools, portableTools } from './portable.js';
import { run, say, SetupError } from './shell.js';
import { ensureSystemPackages } from './system-packages.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const BUILT = 'out/.built.json';
const SHARED_INPUTS = ['package.json', 'package-lock.json', 'scripts/build.js'];
/** For each part that scripts/build.js knows, what it is made from. */
const INPUTS = {
  native: ['native'],
  node: ['core', 'system', 'engine', 'cli', 'scripts/setup'],
  app: ['core', 'system', 'engine', 'main', 'renderer', 'electron.vite.config.ts'],
};

/** @param {string} path */
function readJson(path) {
  return existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), 'utf8')) : null;
}

export function checkNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    throw new SetupError(`Node 20.19 or later is needed, and this is ${process.version}.`);
}

export function ensureNpmPackages() {
  const { dependencies, devDependencies } = readJson('package.json');
  const locked = readJson('package-lock.json')?.packages ?? {};
  const isCurrent = Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const version = readJson(`node_modules/${name}/package.json`)?.version;
    return version && version === (locked[`node_modules/${name}`]?.version ?? version);
  });
  if (isCurrent) return;
  say('installing npm packages');
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
  });
}

/** @param {string[]} inputs */
function fingerprint(inputs) {
  const hash = createHash('sha1');
  for (const input of inputs.map((path) => join(root, path)).filter((path) => existsSync(path))) {
    const files = statSync(input).isDirectory()
      ? readdirSync(input, { recursive: true, encoding: 'utf8' }).map((file) => join(input, file))
      : [input];
    for (const file of files.sort()) {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats?.isFile()) hash.update(`${file} ${stats.size} ${stats.mtimeMs}\n`);
    }
  }
  return hash.digest('hex');
}

/**
 * Builds those of the parts that are missing or out of date.
 * @param {(keyof typeof INPUTS)[]} parts
 */
export function ensureParts(parts) {
  ensureNpmPackages();
  const built = readJson(BUILT) ?? {};
  /** @type {(part: string, made: string | null) => void} */
  const note = (part, made) => {
    built[part] = made;
    mkdirSync(join(root, 'out'), { recursive: true });
    writeFileSync(join(root, BUILT), JSON.stringify(built));
  };
  for (const part of parts) {
    if (part === 'native') ensurePortableTools();
    const compiler = part === 'native' ? (portableTools()?.cxx ?? '') : '';
    const current = fingerprint([...SHARED_INPUTS, ...INPUTS[part]]) + compiler;
    if (built[part] === current) continue;
    say(`building (${part})`);
    note(part, null);
    run(process.execPath, ['scripts/build.js', part], { cwd: root, stdio: ['ignore', 2, 2] });
    note(part, current);
  }
}

/**
 * Installs and builds what is missing or out of date, and does nothing otherwise.
 * @param {import('./needs.js').Need[]} [alsoNeeded] Installed in the same go, so that a user is asked once.
 */
export async function ensureBuilt(alsoNeeded = []) {
  checkNode();
  await ensureSystemPackages([...TO_BUILD, ...alsoNeeded]);
  ensureParts(['native', 'node', 'app']);
}
