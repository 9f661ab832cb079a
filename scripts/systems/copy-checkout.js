import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup/checkout.js';
import { outputOf, SetupError } from '../setup/shell.js';

/**
 * What a fresh clone would hold if all changes were committed.
 * @param {string} folder
 */
export function copyCheckout(folder) {
  const which = ['--cached', '--others', '--exclude-standard'];
  const listing = outputOf('git', ['-C', root, 'ls-files', '-z', ...which]);
  if (!listing) throw new SetupError('git could not list the checkout’s files.');
  for (const file of listing.split('\0'))
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
}
