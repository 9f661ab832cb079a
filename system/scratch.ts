import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { fileError } from './file-errors.ts';

/** A new folder, which the caller removes. Its path is absolute, even where TMPDIR is not. */
export function makeScratchFolder(prefix: string, parent = resolve(tmpdir())): string {
  try {
    return mkdtempSync(join(parent, prefix));
  } catch (error) {
    const explained = fileError(error, 'write', `temporary files in ${parent}`);
    if (!(explained instanceof ClscopeError)) throw explained;
    throw inputError(explained.message, 'Set TMPDIR to a folder that you can write to.');
  }
}
