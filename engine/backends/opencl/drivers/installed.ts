import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export interface InstalledDriver {
  /** Where it is registered, for messages. */
  source: string;
  /** Null on macOS and Windows, whose drivers can only be loaded all together. */
  library: string | null;
}

export const SYSTEM_VENDORS = '/etc/OpenCL/vendors';

export function vendorsLocation(): string {
  return process.env.OCL_ICD_VENDORS || process.env.OPENCL_VENDOR_PATH || SYSTEM_VENDORS;
}

function fromIcdFile(path: string): InstalledDriver[] {
  try {
    return [{ source: path, library: readFileSync(path, 'utf8').split('\n')[0].trim() }];
  } catch {
    return [];
  }
}

function registeredAt(location: string): InstalledDriver[] {
  if (statSync(location, { throwIfNoEntry: false })?.isDirectory()) {
    const names = readdirSync(location).filter((name) => name.endsWith('.icd'));
    return names.sort().flatMap((name) => fromIcdFile(join(location, name)));
  }
  if (location.endsWith('.icd')) {
    return fromIcdFile(location.includes('/') ? location : join(SYSTEM_VENDORS, location));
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
  const drivers = [...named, ...registeredAt(vendorsLocation())];
  return [...new Map(drivers.map((driver) => [driver.library, driver])).values()];
}

/** Calls `use` with the variables under which the loader sees those drivers and no other. */
export async function withOnly<Result>(
  drivers: InstalledDriver[],
  use: (variables: Record<string, string>) => Result | Promise<Result>,
): Promise<Result> {
  if (drivers.some(({ library }) => library === null)) return use({});
  const folder = mkdtempSync(join(tmpdir(), 'clscope-vendors-'));
  try {
    drivers.forEach(({ library }, index) =>
      writeFileSync(join(folder, `${index}.icd`), `${library}\n`),
    );
    return await use({ OCL_ICD_VENDORS: `${folder}/`, OCL_ICD_FILENAMES: '' });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
