import { cpSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../setup/checkout.js';
import { outputOf, SetupError } from '../setup/shell.js';

const LAUNCHER = `#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
export CLSCOPE_ELECTRON="$here/electron/electron"
exec "$here/node/node" "$here/app/out/cli/clscope.js" "$@"
`;

/** @param {string} folder */
function addNode(folder) {
  const node = realpathSync(process.execPath);
  if (outputOf('ldd', [node])?.includes('libnode')) {
    throw new SetupError(
      'This Node needs its distribution’s libraries, so it cannot be carried. Package with a build from nodejs.org.',
    );
  }
  const licence = ['../LICENSE', '../share/doc/nodejs/LICENSE', '../share/doc/node/LICENSE']
    .map((path) => join(dirname(node), path))
    .find((path) => existsSync(path));
  if (!licence)
    throw new SetupError(
      `Node’s licence was not found beside ${node}. Package with a build from nodejs.org.`,
    );
  cpSync(node, join(folder, 'node'));
  cpSync(licence, join(folder, 'LICENSE'));
}

/**
 * The same files as `npm pack` takes, so that there is one list of what clscope is.
 * @param {string} folder
 */
function addApp(folder) {
  const listing = outputOf('npm', ['pack', root, '--dry-run', '--json', '--ignore-scripts']);
  if (!listing) throw new SetupError('`npm pack` could not list the package’s files.');
  /** @type {{files: {path: string}[]}[]} */
  const [{ files }] = Object.values(JSON.parse(listing));
  for (const { path } of files) cpSync(join(root, path), join(folder, path));
}

/**
 * Switches off what the app does not use: running as Node, Node's options and file:// privileges.
 * @param {string} electron
 */
async function setFuses(electron) {
  // Loaded late, since a fresh checkout has no npm packages when this module is read.
  const { flipFuses, FuseV1Options, FuseVersion } = await import('@electron/fuses');
  await flipFuses(electron, {
    version: FuseVersion.V1,
    [FuseV1Options.RunAsNode]: false,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
    [FuseV1Options.EnableNodeCliInspectArguments]: false,
    [FuseV1Options.GrantFileProtocolExtraPrivileges]: false,
  });
}

/**
 * A folder that runs wherever it is put: the app, Electron, and the plain Node that the engine needs.
 * @param {string} folder
 * @param {string} electron
 */
export async function assembleBundle(folder, electron) {
  mkdirSync(folder, { recursive: true });
  addApp(join(folder, 'app'));
  addNode(join(folder, 'node'));
  cpSync(dirname(electron), join(folder, 'electron'), { recursive: true, verbatimSymlinks: true });
  await setFuses(join(folder, 'electron/electron'));
  writeFileSync(join(folder, 'clscope'), LAUNCHER, { mode: 0o755 });
}
