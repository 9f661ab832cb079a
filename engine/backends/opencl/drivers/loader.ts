/** Where the OpenCL loader of this process looks for drivers, on Linux. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addon } from '../../shared/addon.ts';

export const SYSTEM_VENDORS = '/etc/OpenCL/vendors';

export interface VendorsFolder {
  path: string;
  /** conda-forge's loader also reads the folders in it, such as a link to the system's. */
  withSubfolders: boolean;
}

/** Opening the loader opens no driver. */
function loaderPath(): string | undefined {
  try {
    addon().tryLibrary();
    return /\/.*\/libOpenCL\.so[.\d]*$/m.exec(readFileSync('/proc/self/maps', 'utf8'))?.[0];
  } catch {
    return undefined;
  }
}

/** No function tells the folder, but it is compiled in as text. */
export function folderOfLoader(path: string | undefined = loaderPath()): VendorsFolder {
  const texts = path ? readFileSync(path, 'utf8').split('\0') : [];
  const own = texts.find((text) => /^\/.*OpenCL\/vendors\/?$/.test(text));
  return {
    path: own?.replace(/\/$/, '') ?? SYSTEM_VENDORS,
    withSubfolders: path !== undefined && existsSync(join(path, '../../conda-meta')),
  };
}

/** The programs of an active conda environment get its loader, though Node gets the system's. */
export function folderOfCondaEnvironment(): VendorsFolder | null {
  const loader = process.env.CONDA_PREFIX && join(process.env.CONDA_PREFIX, 'lib/libOpenCL.so.1');
  return loader && existsSync(loader) ? folderOfLoader(loader) : null;
}
