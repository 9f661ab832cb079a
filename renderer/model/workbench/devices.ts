import * as z from 'zod/mini';
import type { Failure } from '#core/base/errors.ts';
import { defaultDevice } from '#core/workload/device/choose.ts';
import type { DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';

interface DevicesState extends DeviceListing {
  listing: boolean;
  /** The listing as a whole went wrong, as opposed to one driver. */
  failure: Failure | null;
  chosen: DeviceInfo | null;
}

/** An index shifts when a driver is installed, so a choice is remembered by name. */
function keyOf(device: DeviceInfo, all: DeviceInfo[]): string {
  const twins = all.filter(
    ({ name, platform }) => name === device.name && platform === device.platform,
  );
  return `${device.platform}/${device.name}/${twins.indexOf(device)}`;
}

export class Devices extends Store<DevicesState> {
  private listing: Promise<void> | undefined;

  constructor(private readonly context: Context) {
    super(context.changes, {
      listing: true,
      devices: [],
      problems: [],
      failure: null,
      chosen: null,
    });
  }

  /** The chosen device, as a job's `device` takes it. */
  get choice(): string | undefined {
    return this.state.chosen?.index.toString();
  }

  choose(chosen: DeviceInfo): void {
    this.set({ chosen });
    this.context.settings.write('device', keyOf(chosen, this.state.devices));
  }

  /** Settles once the devices are known. The first call starts the listing. */
  listed(): Promise<void> {
    return (this.listing ??= this.list());
  }

  listAgain(): Promise<void> {
    return (this.listing = this.list());
  }

  private async list(): Promise<void> {
    const { jobs, settings } = this.context;
    this.set({ listing: true });
    const outcome = await jobs.run('devices', {});
    const before = this.state;
    const wanted = before.chosen
      ? keyOf(before.chosen, before.devices)
      : settings.read('device', z.string());
    const { devices, problems } = outcome.ok ? outcome.result : { devices: [], problems: [] };
    const chosen =
      devices.find((device) => keyOf(device, devices) === wanted) ?? defaultDevice(devices) ?? null;
    this.set({
      devices,
      problems,
      chosen,
      listing: false,
      failure: outcome.ok ? null : outcome.failure,
    });
  }
}
