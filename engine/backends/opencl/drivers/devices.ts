import { chooseDevice } from '#core/workload/device/choose.ts';
import type { DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import { ClscopeError } from '#core/base/errors.ts';
import { setUpNvidia } from '../../shared/nvidia.ts';
import { openClAddon } from '../addon.ts';
import { bestClockOf } from '../group-clocks/clocks.ts';
import { withOnly, type InstalledDriver } from './installed.ts';
import { DEVICE_PARAMETERS, readDevice } from './parameters.ts';
import type { DriverReport, PlatformReport } from './probe.ts';
import { loaderProblem, problemsOf } from './problems.ts';
import { freshReports, rememberedReports } from './reports.ts';

export interface LocatedDevice {
  info: DeviceInfo;
  driver: InstalledDriver;
  platform: PlatformReport;
  indexInPlatform: number;
}

/** One library can be registered twice, by its path and by its name, and then says the same twice. */
function withoutRepeats(reports: DriverReport[]): DriverReport[] {
  const identities = reports.map((report) =>
    JSON.stringify(
      report.outcome === 'listed' &&
        report.platforms.map(({ name, version, devices }) => [
          name,
          version,
          devices.map(({ info }) => [info.name, info.driver]),
        ]),
    ),
  );
  return reports.filter((_, index) => identities.indexOf(identities[index]) === index);
}

export function locateDevices(reports: DriverReport[]): LocatedDevice[] {
  return withoutRepeats(reports)
    .flatMap((driver) =>
      (driver.outcome === 'listed' ? driver.platforms : []).flatMap((platform) =>
        platform.devices.map(({ info }, indexInPlatform) => ({
          info,
          driver,
          platform,
          indexInPlatform,
        })),
      ),
    )
    .map((device, index) => ({
      ...device,
      info: { index, api: 'opencl', ...device.info, groupClock: bestClockOf(device.info) },
    }));
}

export async function listDevices(): Promise<DeviceListing> {
  const missingLoader = loaderProblem();
  if (missingLoader) return { devices: [], problems: [missingLoader] };
  const reports = await freshReports();
  return { devices: locateDevices(reports).map(({ info }) => info), problems: problemsOf(reports) };
}

export async function knownDevices(): Promise<DeviceInfo[]> {
  const reports = rememberedReports() ?? (loaderProblem() ? [] : await freshReports());
  return locateDevices(reports).map(({ info }) => info);
}

/** The chosen device first, then the others of its platform. */
function choose(reports: DriverReport[], choice: string | undefined): LocatedDevice[] {
  const devices = locateDevices(reports);
  const chosen =
    devices[
      chooseDevice(
        devices.map(({ info }) => info),
        choice,
      ).index
    ];
  return [
    chosen,
    ...devices.filter((other) => other !== chosen && other.platform === chosen.platform),
  ];
}

export async function findDevices(choice: string | undefined): Promise<LocatedDevice[]> {
  const remembered = rememberedReports();
  try {
    if (remembered) return choose(remembered, choice);
  } catch {
    // The device may have appeared since.
  }
  const missingLoader = loaderProblem();
  const reports = missingLoader ? [] : await freshReports();
  if (locateDevices(reports).length > 0) return choose(reports, choice);
  const problems = missingLoader ? [missingLoader] : problemsOf(reports);
  throw new ClscopeError({
    kind: 'no-driver',
    message: 'No OpenCL device was found.',
    hint: problems.map(({ message, fix }) => `${message} ${fix}`).join('\n'),
  });
}

/** Opens those drivers alone. The loader looks for drivers once, so only a process's first call counts. */
export function loadDrivers(
  drivers: InstalledDriver[],
): Promise<{ name: string; version: string }[]> {
  setUpNvidia();
  return withOnly(drivers, (variables) => {
    const before = Object.keys(variables).map((name) => [name, process.env[name]] as const);
    Object.assign(process.env, variables);
    try {
      return openClAddon().platforms();
    } finally {
      for (const [name, value] of before) {
        if (value === undefined) Reflect.deleteProperty(process.env, name);
        else process.env[name] = value;
      }
    }
  });
}

/**
 * Opens the devices' driver, and asks them again. The listing may come from another process, and a
 * CPU device's limits follow the memory and the cores that a process is allowed.
 */
export async function loadPlatform(
  located: LocatedDevice[],
): Promise<{ index: number; devices: DeviceInfo[] }> {
  const [{ driver, platform }] = located;
  const index = (await loadDrivers([driver])).findIndex(
    ({ name, version }) => name === platform.name && version === platform.version,
  );
  const present =
    index < 0 ? [] : openClAddon().askDevices(index, DEVICE_PARAMETERS).map(readDevice);
  if (
    located.every(({ info, indexInPlatform }) => present.at(indexInPlatform)?.name === info.name)
  ) {
    const devices = located.map(({ info, indexInPlatform }) => ({
      ...info,
      ...present[indexInPlatform],
    }));
    return { index, devices };
  }
  await freshReports();
  throw new ClscopeError({
    kind: 'no-driver',
    message: `${platform.name} has changed or gone since the devices were listed.`,
    hint: 'The list is now up to date: try again.',
  });
}
