import { chmodSync, cpSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup/checkout.js';
import { FOR_CALL_STACKS, TO_SHOW_A_WINDOW } from '../setup/needs.js';
import { outputOf, run } from '../setup/shell.js';

const COPYRIGHT = `clscope is under the MIT licence: /opt/clscope/app/LICENSE

It carries other software, whose licences are in:
  /opt/clscope/app/out/THIRD-PARTY-LICENSES.txt
  /opt/clscope/electron/LICENSE
  /opt/clscope/electron/LICENSES.chromium.html
  /opt/clscope/node/LICENSE
`;

/**
 * Moves the bundle into a Debian package, and gives the package's path.
 * @param {string} bundle
 * @param {string} dist
 * @param {{version: string, description: string}} manifest
 */
export function buildDeb(bundle, dist, { version, description }) {
  const tree = join(dist, 'staging/deb');
  for (const folder of ['DEBIAN', 'opt', 'usr/bin', 'usr/share/doc/clscope'])
    mkdirSync(join(tree, folder), { recursive: true });
  renameSync(bundle, join(tree, 'opt/clscope'));
  // Where users may not make namespaces, Chromium's sandbox needs this helper to run as root.
  chmodSync(join(tree, 'opt/clscope/electron/chrome-sandbox'), 0o4755);
  symlinkSync('../../opt/clscope/clscope', join(tree, 'usr/bin/clscope'));
  cpSync(
    join(root, 'assets/clscope.desktop'),
    join(tree, 'usr/share/applications/clscope.desktop'),
  );
  cpSync(
    join(root, 'assets/icon.svg'),
    join(tree, 'usr/share/icons/hicolor/scalable/apps/clscope.svg'),
  );
  writeFileSync(join(tree, 'usr/share/doc/clscope/copyright'), COPYRIGHT);

  const architecture = outputOf('dpkg', ['--print-architecture'])?.trim();
  // The addon and the recorder need the C library that they were built against, or a later one.
  const libc = outputOf('getconf', ['GNU_LIBC_VERSION'])?.trim().split(' ').at(-1);
  const control = {
    Package: 'clscope',
    Version: version,
    Architecture: architecture,
    Maintainer: 'The clscope authors',
    Section: 'devel',
    Priority: 'optional',
    'Installed-Size': parseInt(outputOf('du', ['-sk', tree]) ?? '0'),
    Depends: [
      `libc6 (>= ${libc})`,
      'libstdc++6',
      'ocl-icd-libopencl1 | libopencl1',
      ...[...FOR_CALL_STACKS, ...TO_SHOW_A_WINDOW].map(({ debian }) => debian),
    ].join(', '),
    Recommends:
      'pocl-opencl-icd | opencl-icd, openssh-client, clang (>= 1:14) | clang-19 | clang-15 | clang-14',
    Description: description,
  };
  writeFileSync(
    join(tree, 'DEBIAN/control'),
    Object.entries(control)
      .map(([field, value]) => `${field}: ${value}\n`)
      .join(''),
  );
  const path = join(dist, `clscope_${version}_${architecture}.deb`);
  run('dpkg-deb', ['--root-owner-group', '-Zxz', '-z1', '--build', tree, path], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return path;
}
