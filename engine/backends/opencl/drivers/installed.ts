import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { makeScratchFolder } from '#system/scratch.ts';
import { folderOfCondaEnvironment, folderOfLoader, type VendorsFolder } from './loader.ts';

export interface InstalledDriver {
  /** Where it is registered, for messages. */
  source: string;
  /** Null on macOS and Windows, whose drivers can only be loaded all together. */
  library: string | null;
}

/** Links can form a loop. */
const DEEPEST_SUBFOLDER = 3;

const chosenLocation = () => process.env.OCL_ICD_VENDORS || process.env.OPENCL_VENDOR_PATH;

export function vendorsLocation(): string {
  return chosenLocation() || folderOfLoader().path;
}

function fromIcdFile(path: string): InstalledDriver[] {
  try {
    return [{ source: path, library: readFileSync(path, 'utf8').split('\n')[0].trim() }];
  } catch {
    return [];
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function registeredIn(folder: string, depth: number): InstalledDriver[] {
  if (depth < 0 || !isFolder(folder)) return [];
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name))
    .flatMap((path) => (path.endsWith('.icd') ? fromIcdFile(path) : registeredIn(path, depth - 1)));
}

function registeredFor({ path, withSubfolders }: VendorsFolder): InstalledDriver[] {
  const location = chosenLocation() || path;
  if (isFolder(location)) return registeredIn(location, withSubfolders ? DEEPEST_SUBFOLDER : 0);
  if (location.endsWith('.icd')) {
    return fromIcdFile(location.includes('/') ? location : join(path, location));
  }
  return /\.so(\.\d+)*$/.test(location) ? [{ source: 'OCL_ICD_VENDORS', library: location }] : [];
}

/** The drivers that the loader would open, found by its own rules without opening any. */
export function installedDrivers(): InstalledDriver[] {
  if (process.platform !== 'linux') return [{ source: 'the system', library: null }];
  const named = (process.env.OCL_ICD_FILENAMES ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((library) => ({ source: 'OCL_ICD_FILENAMES', library }));
  const folders = [folderOfLoader(), folderOfCondaEnvironment() ?? []].flat();
  const drivers = [...named, ...folders.flatMap(registeredFor)];
  return [...new Map(drivers.map((driver) => [driver.library, driver])).values()];
}

/** Calls `use` with the variables under which the loader sees those drivers and no other. */
export async function withOnly<Result>(
  drivers: InstalledDriver[],
  use: (variables: Record<string, string>) => Result | Promise<Result>,
): Promise<Result> {
  if (drivers.some(({ library }) => library === null)) return use({});
  const folder = makeScratchFolder('clscope-vendors-');
  try {
    drivers.forEach(({ library }, index) =>
      writeFileSync(join(folder, `${index}.icd`), `${library}\n`),
    );
    return await use({ OCL_ICD_VENDORS: `${folder}/`, OCL_ICD_FILENAMES: '' });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
