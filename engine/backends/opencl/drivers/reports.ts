/** Probing every driver takes up to seconds, so jobs reuse what the last listing found. */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { cacheFolder } from '#system/installation/electron.js';
import { writeFileAtomically } from '#system/files.ts';
import { installation } from '#system/installation/index.ts';
import { installedDrivers, type InstalledDriver } from './installed.ts';
import { probeDriver, type DriverReport } from './probe.ts';

/** The variables through which loaders and drivers decide what to list. */
const DRIVER_VARIABLE =
  /^(LD_|OCL|OPENCL_|POCL_|RUSTICL_|LP_|CUDA_VISIBLE|CUDA_DEVICE_ORDER|NVIDIA_|GPU_|HIP_|HSA_|ROC|NEO|ZE_|CL_)/;
const LONGEST_REUSE_MS = 60 * 60 * 1000;

function cachePath(drivers: InstalledDriver[]): string {
  const variables = Object.entries(process.env).filter(([name]) => DRIVER_VARIABLE.test(name));
  const key = JSON.stringify([hostname(), installation.addon, drivers, variables.sort()]);
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 16);
  return join(cacheFolder(), 'devices', `${digest}.json`);
}

/** When the machine, clscope or a library last changed, as far as that is quick to tell. */
function lastChangeMs(drivers: InstalledDriver[]): number {
  const files = ['/etc/ld.so.cache', installation.addon, ...drivers.map(({ library }) => library)];
  const changes = files.map(
    (file) => (file && statSync(file, { throwIfNoEntry: false })?.ctimeMs) || 0,
  );
  return Math.max(Date.now() - Math.min(uptime() * 1000, LONGEST_REUSE_MS), ...changes);
}

export function rememberedReports(): DriverReport[] | null {
  const drivers = installedDrivers();
  const path = cachePath(drivers);
  try {
    if (statSync(path).mtimeMs < lastChangeMs(drivers)) return null;
    return JSON.parse(readFileSync(path, 'utf8')) as DriverReport[];
  } catch {
    return null;
  }
}

export async function freshReports(): Promise<DriverReport[]> {
  const drivers = installedDrivers();
  const reports = await Promise.all(drivers.map(probeDriver));
  const path = cachePath(drivers);
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeFileAtomically(path, JSON.stringify(reports));
  } catch {
    // Without a cache, the next job probes for itself.
  }
  return reports;
}
