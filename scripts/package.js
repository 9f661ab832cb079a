// `npm run package`: an archive and a .deb in dist/, each carrying Electron and Node.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { assembleBundle } from './packaging/bundle.js';
import { buildDeb } from './packaging/deb.js';
import { writeThirdPartyLicences } from './packaging/licences.js';
import { ensureBuilt, root } from './setup/checkout.js';
import { ensureElectron } from './setup/electron.js';
import { hasProgram, main, run, say, SetupError } from './setup/shell.js';

await main(async () => {
  if (process.platform !== 'linux')
    throw new SetupError(
      'Packages are made for Linux only. Elsewhere, install the tarball from `npm pack`.',
    );
  await ensureBuilt();
  writeThirdPartyLicences();
  const electron = await ensureElectron();

  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const dist = join(root, 'dist');
  const staging = join(dist, 'staging');
  const name = `clscope-${manifest.version}-linux-${process.arch}`;
  rmSync(dist, { recursive: true, force: true });
  process.umask(0o022);
  await assembleBundle(join(staging, name), electron);

  const archive = join(dist, `${name}.tar.gz`);
  run('tar', ['--owner=0', '--group=0', '-czf', archive, '-C', staging, name]);
  say(`made ${archive}`);
  say(
    hasProgram('dpkg-deb')
      ? `made ${buildDeb(join(staging, name), dist, manifest)}`
      : 'no .deb was made, because dpkg-deb is not installed',
  );
  rmSync(staging, { recursive: true });
});
