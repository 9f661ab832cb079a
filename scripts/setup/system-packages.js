import { hasProgram, outputOf, runAsRoot, say, SetupError } from './shell.js';

/** @param {string} alternatives */
function isInstalled(alternatives) {
  return alternatives
    .split('|')
    .some((name) =>
      outputOf('dpkg-query', ['-W', '-f', '${db:Status-Status}', name.trim()])?.startsWith(
        'installed',
      ),
    );
}

/**
 * Installs whichever of the needs are missing. A string stands for a Debian package of that name.
 * @param {(import('./needs.js').Need | string)[]} wanted
 */
export async function ensureSystemPackages(wanted) {
  const isDebian = hasProgram('apt-get') && hasProgram('dpkg-query');
  const missing = wanted
    .map((need) => (typeof need === 'string' ? { what: need, debian: need } : need))
    // Elsewhere there is no telling whether a package's like is there; its absence shows when it is used.
    .filter(({ debian, isPresent }) =>
      isPresent ? !isPresent() : isDebian && !isInstalled(debian),
    );
  if (missing.length === 0) return;

  if (!isDebian) {
    const list = missing.map(
      ({ what, debian }) => `  ${what} (Debian calls it ${debian.split('|').at(-1)?.trim()})`,
    );
    throw new SetupError(
      `Install these with your system’s package manager, and then try again:\n${list.join('\n')}`,
    );
  }
  say(`installing ${missing.map(({ what }) => what).join(', ')}`);
  const packages = [...new Set(missing.map(({ debian }) => debian))];
  // `satisfy` takes alternatives, and several libraries were renamed in Ubuntu 24.04 and Debian 13.
  await runAsRoot([
    ['apt-get', 'update', '-qq'],
    ['apt-get', 'satisfy', '-y', '-qq', '--no-install-recommends', ...packages],
  ]);
}
