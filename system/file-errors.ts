import { ClscopeError, inputError } from '#core/base/errors.ts';

const CAUSES: Record<string, [cause: string, hint?: string]> = {
  ENOENT: ['there is no such file or folder'],
  ENOTDIR: ['a part of its path is not a folder'],
  EISDIR: ['it is a folder'],
  EACCES: ['permission is denied', 'Choose another folder, or change its permissions.'],
  EPERM: ['permission is denied', 'Choose another folder, or change its permissions.'],
  EROFS: ['the folder is read-only', 'Choose another folder.'],
  ENOSPC: ['the disk is full', 'Free some space, or choose another disk.'],
  EDQUOT: ['your disk quota is used up', 'Free some space, or choose another disk.'],
  EFBIG: ['the file would be too large for this disk'],
  EPIPE: ['its reader has gone'],
  ENAMETOOLONG: ['its name is too long'],
  ELOOP: ['its links form a loop'],
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined;
}

/** The system's error in plain words. Any other error is passed on as it is. */
export function fileError(error: unknown, action: 'read' | 'write', path: string): unknown {
  const code = errorCode(error);
  if (error instanceof ClscopeError || !code || !/^E[A-Z]+$/.test(code)) return error;
  const [cause, hint] = CAUSES[code] ?? [`the system reports ${code}`];
  return inputError(`Cannot ${action} ${path}: ${cause}.`, action === 'write' ? hint : undefined);
}
