import { hasProgram, run, say, SetupError } from './shell.js';

/**
 * @param {string | string[]} wanted
 * @param {string} prefix
 */
export function installFromCondaForge(wanted, prefix) {
  const specs = [wanted].flat();
  const spec = specs.join(', ');
  if (!hasProgram('micromamba'))
    throw new SetupError(`Install micromamba, with which ${spec} is taken from conda-forge.`);
  say(`installing ${spec} into ${prefix}`);
  const channel = ['--override-channels', '-c', 'conda-forge'];
  run('micromamba', ['create', '-y', '-q', '-p', prefix, ...channel, ...specs], {
    stdio: ['ignore', 2, 2],
  });
}
