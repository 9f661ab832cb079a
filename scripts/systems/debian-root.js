/** Another release of Debian in a folder, to run commands in. All of it needs root. */
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { outputOf, run, SetupError } from '../setup/shell.js';

/** Mounts and processes live in namespaces of their own, and end with the command. */
const UNSHARE = ['--mount', '--propagation=private', '--pid', '--fork', '--kill-child'];

// The shell stays as process 1, to reap what the command leaves behind.
const ENTER = `
  mount -t proc proc "$1/proc"
  mount --rbind /dev "$1/dev"
  mount --rbind /sys "$1/sys"
  chroot "$@"
  exit`;

/** Where this machine gets its own Debian from. */
function mirror() {
  const format = '$(ORIGIN) $(LABEL) $(REPO_URI)';
  const find = () =>
    outputOf('apt-get', ['indextargets', '--format', format])?.match(/^Debian Debian (\S+)$/m)?.[1];
  if (!find()) run('apt-get', ['update', '-qq']);
  const found = find();
  if (!found) throw new SetupError('This machine’s apt sources name no Debian mirror.');
  return found;
}

/**
 * @param {string} folder
 * @param {string} release
 */
export function makeRoot(folder, release) {
  run('unshare', [...UNSHARE, 'debootstrap', '--variant=minbase', release, folder, mirror()], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  chmodSync(folder, 0o755);
  // It shares the machine's network, so it needs the machine's proxies and checks of dates too.
  const settings = outputOf('apt-config', ['dump'])?.match(/^Acquire::(https?::|Check-).*\n/gim);
  writeFileSync(join(folder, 'etc/apt/apt.conf.d/90machine'), settings?.join('') ?? '');
  copyFileSync('/etc/hosts', join(folder, 'etc/hosts'));
  // A root that is thrown away needs no fsync, which is most of an installation's time.
  mkdirSync(join(folder, 'etc/dpkg/dpkg.cfg.d'), { recursive: true });
  writeFileSync(join(folder, 'etc/dpkg/dpkg.cfg.d/unsafe-io'), 'force-unsafe-io\n');
}

/**
 * The program and arguments that run a command inside, with none of this machine's variables.
 * @param {string} folder
 * @param {string[]} command What `env` takes: its options, variables, and then the program.
 * @returns {[string, string[]]}
 */
export function inRoot(folder, command) {
  const variables = ['HOME=/root', 'LANG=C.UTF-8', 'PATH=/usr/sbin:/usr/bin'];
  const inside = ['env', '-i', ...variables, 'env', ...command];
  return ['unshare', [...UNSHARE, 'sh', '-ec', ENTER, 'sh', folder, ...inside]];
}

/** @param {string} folder */
export function removeRoot(folder) {
  // The table writes a space as \040.
  const mounts = readFileSync('/proc/self/mounts', 'utf8').replaceAll('\\040', ' ');
  if (mounts.includes(` ${realpathSync(folder)}/`))
    throw new SetupError(`${folder} was not removed, because something is mounted in it.`);
  run('rm', ['-rf', '--one-file-system', folder]);
}
