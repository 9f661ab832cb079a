import * as z from 'zod/mini';
import { create } from 'zustand';
import { defaultDevice } from '#core/workload/device/choose.ts';
import type { DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import type { Failure } from '#core/base/errors.ts';
import { startJob } from '../activities/jobs.ts';
import { readSetting, writeSetting } from '../base/settings.ts';

interface Devices extends DeviceListing {
  listing: boolean;
  /** The listing as a whole went wrong, as opposed to one driver. */
  failure: Failure | null;
  chosen: DeviceInfo | null;
}

export const useDevices = create<Devices>(() => ({
  listing: true,
  devices: [],
  problems: [],
  failure: null,
  chosen: null,
}));

let listed: Promise<void> | undefined;

/** An index shifts when a driver is installed, so a choice is remembered by name. */
export function deviceKey(device: DeviceInfo): string {
  const earlierTwins = useDevices
    .getState()
    .devices.filter(
      ({ index, name, platform }) =>
        index < device.index && name === device.name && platform === device.platform,
    );
  return `${device.platform}/${device.name}/${earlierTwins.length}`;
}

export function findDevice(key: string | undefined): DeviceInfo | undefined {
  return useDevices.getState().devices.find((device) => deviceKey(device) === key);
}

export function chooseDevice(chosen: DeviceInfo): void {
  useDevices.setState({ chosen });
  writeSetting('device', deviceKey(chosen));
}

async function list(): Promise<void> {
  const before = useDevices.getState().chosen;
  const wanted = before ? deviceKey(before) : readSetting('device', z.string());
  useDevices.setState({ listing: true });
  const outcome = await startJob('devices', {}).outcome;
  const { devices, problems } = outcome.ok ? outcome.result : { devices: [], problems: [] };
  useDevices.setState({ devices, problems, failure: outcome.ok ? null : outcome.failure });
  const chosen = findDevice(wanted) ?? defaultDevice(devices) ?? null;
  useDevices.setState({ chosen, listing: false });
}

export function listDevicesAgain(): Promise<void> {
  return (listed = list());
}

/** Settles once the devices are known. The first call starts the listing. */
export function devicesListed(): Promise<void> {
  return listed ?? listDevicesAgain();
}

export function useCurrentDevice(): DeviceInfo | null {
  return useDevices((state) => state.chosen);
}

/** The chosen device, as a job's `device` takes it. */
export function currentDevice(): string | undefined {
  return useDevices.getState().chosen?.index.toString();
}
