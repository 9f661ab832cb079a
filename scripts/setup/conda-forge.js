import { hasProgram, run, say, SetupError } from './shell.js';

/**
 * @param {string} spec
 * @param {string} prefix
 */
export function installFromCondaForge(spec, prefix) {
  if (!hasProgram('micromamba'))
    throw new SetupError(`Install micromamba, with which ${spec} is taken from conda-forge.`);
  say(`installing ${spec} into ${prefix}`);
  const channel = ['--override-channels', '-c', 'conda-forge'];
  run('micromamba', ['create', '-y', '-q', '-p', prefix, ...channel, spec]);
}
