/** The bundles in out/ carry other people's code, so their licences must travel with them. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup/checkout.js';

const SOURCE_FOLDERS = ['core', 'engine', 'cli', 'main', 'renderer'];
const COMPILED_IN = ['node-addon-api'];
const PACKAGE_IN_QUOTES = /['"]((?:@[\w.-]+\/)?[\w.-]+)(?:\/[^'"]*)?['"]/g;

/** @param {string} folder */
function manifestIn(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

function importedPackages() {
  const available = manifestIn(root).devDependencies;
  const files = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) =>
      join(folder, file),
    ),
  );
  return files
    .filter((file) => /\.(tsx?|css)$/.test(file) && !/\.test\.|\btesting\b/.test(file))
    .flatMap((file) =>
      [...readFileSync(join(root, file), 'utf8').matchAll(PACKAGE_IN_QUOTES)].map(
        (match) => match[1],
      ),
    )
    .filter((name) => Object.hasOwn(available, name));
}

/** @param {string} folder */
function notice(folder) {
  const { name, version, license } = manifestIn(folder);
  const file = readdirSync(folder).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : 'The package ships no licence text.'}\n`;
}

export function writeThirdPartyLicences() {
  const folders = new Set(
    [...importedPackages(), ...COMPILED_IN].map((name) => join(root, 'node_modules', name)),
  );
  // A Set's loop also visits what is added to it on the way.
  for (const folder of folders) {
    for (const name of Object.keys(manifestIn(folder).dependencies ?? {})) {
      const found = [folder, root]
        .map((parent) => join(parent, 'node_modules', name))
        .find((path) => existsSync(path));
      if (found) folders.add(found);
    }
  }
  writeFileSync(
    join(root, 'out/THIRD-PARTY-LICENSES.txt'),
    [...folders]
      .sort()
      .map(notice)
      .join(`\n${'-'.repeat(80)}\n\n`),
  );
}
