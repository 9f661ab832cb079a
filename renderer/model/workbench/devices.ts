import * as z from 'zod/mini';
import type { Failure } from '#core/base/errors.ts';
import { choiceOf } from '#core/protocol/machines.ts';
import { defaultDevice, inApi } from '#core/workload/device/choose.ts';
import type { Api, DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';
import type { Machines } from './machines.ts';

/** `devices` are this computer's and then each other machine's. `problems` are this computer's. */
interface DevicesState extends DeviceListing {
  listing: boolean;
  /** The listing as a whole went wrong, as opposed to one driver. */
  failure: Failure | null;
  chosen: DeviceInfo | null;
  /** The machine whose device will be chosen once it answers. */
  awaited: string | null;
}

/** An index shifts when a driver is installed, so a choice is remembered by name. */
function keyOf(device: DeviceInfo, all: DeviceInfo[]): string {
  const twins = all.filter(
    ({ name, platform, host }) =>
      name === device.name && platform === device.platform && host === device.host,
  );
  return `${device.platform}/${device.name}/${twins.indexOf(device)}`;
}

export class Devices extends Store<DevicesState> {
  private listing: Promise<void> | undefined;
  private own: DeviceInfo[] = [];

  constructor(
    private readonly context: Context,
    private readonly machines: Machines,
  ) {
    super(context.changes, {
      listing: true,
      devices: [],
      problems: [],
      failure: null,
      chosen: null,
      awaited: null,
    });
  }

  /** The chosen device, as a job's `device` takes it. It tells the machine too. */
  get choice(): string | undefined {
    const { chosen } = this.state;
    return chosen ? choiceOf(chosen) : undefined;
  }

  start(): void {
    this.context.changes.watch(
      () => this.machines.state.all.map(({ listing }) => listing),
      () => this.gather(),
    );
  }

  choose(chosen: DeviceInfo): void {
    this.set({ chosen, awaited: null });
    this.context.settings.write('device', keyOf(chosen, this.state.devices));
    this.context.settings.write('deviceHost', chosen.host);
  }

  /** The entry that a job takes for a program of that API. */
  chosenIn(api: Api | undefined): DeviceInfo | null {
    const { chosen, devices } = this.state;
    return (chosen && api && inApi(devices, chosen, api)) ?? chosen;
  }

  /** Stays with the hardware where it can, and else with the machine. */
  turnTo(api: Api): void {
    const twin = this.chosenIn(api);
    const there = this.state.devices.filter((each) => each.api === api && each.host === twin?.host);
    const suited = twin?.api === api ? twin : defaultDevice(there);
    if (suited && suited !== this.state.chosen && this.state.awaited === null) this.choose(suited);
  }

  /** Connects to that machine, and chooses a device of it, unless the user chooses another meanwhile. */
  async useMachine(host: string): Promise<void> {
    const { machines, context } = this;
    this.set({ awaited: host });
    await machines.list(host);
    const { listing, failure, isListing } = machines.at(host) ?? {};
    if (this.state.awaited !== host || isListing) return;
    const device = listing && !failure ? this.rememberedOn(host) : undefined;
    if (device) return this.choose(device);
    this.set({ awaited: null });
    // The Devices view tells it in the machine's own row.
    const { view, welcome } = context.layout.state;
    if ((!failure && !listing) || (view === 'devices' && !welcome)) return;
    context.notices.show({
      tone: 'problem',
      message: failure?.message ?? `${host} has no device.`,
      hint: this.state.chosen ? `${this.state.chosen.name} is in use instead.` : undefined,
      action: { label: 'Show', run: () => context.layout.showView('devices') },
    });
  }

  /** Settles once the devices are known, and which is chosen. The first call starts the listing. */
  async listed(): Promise<void> {
    await (this.listing ??= this.listFirst());
    if (this.state.awaited === null) return;
    await new Promise<void>((resolve) => {
      const stop = this.context.changes.watch(
        () => [this.state.awaited === null],
        () => (stop(), resolve()),
      );
    });
  }

  /** Of the other machines it asks those that are connected. */
  async listAgain(): Promise<void> {
    const { machines } = this;
    const connected = machines.state.all.filter((each) => each.connection.status === 'connected');
    await Promise.all([
      (this.listing = this.listOwn()),
      ...connected.map(({ destination }) => machines.list(destination)),
    ]);
  }

  /** Only the machine that was in use is connected to, since a prefix may claim a cluster's GPU. */
  private listFirst(): Promise<void> {
    const { settings, notices } = this.context;
    const last = this.machines.at(settings.read('deviceHost', z.string()));
    if (last) this.useMachine(last.destination).catch(notices.reportError);
    return this.listOwn();
  }

  private async listOwn(): Promise<void> {
    this.set({ listing: true });
    const outcome = await this.context.jobs.run('devices', {});
    const { devices, problems } = outcome.ok ? outcome.result : { devices: [], problems: [] };
    this.own = devices;
    this.gather({ problems, listing: false, failure: outcome.ok ? null : outcome.failure });
  }

  private gather(change: Partial<DevicesState> = {}): void {
    const before = this.state;
    const others = this.machines.state.all.flatMap(({ listing }) => listing?.devices ?? []);
    const devices = [...this.own, ...others];
    const key = before.chosen && keyOf(before.chosen, before.devices);
    const same = devices.find(
      (device) => device.host === before.chosen?.host && keyOf(device, devices) === key,
    );
    const chosen = same ?? this.rememberedOn(undefined, devices) ?? null;
    this.set({ ...change, devices, chosen });
  }

  /** The device that was last chosen, if it is that machine's, and else the machine's default. */
  private rememberedOn(host: string | undefined, all = this.state.devices): DeviceInfo | undefined {
    const { settings } = this.context;
    const there = all.filter((device) => device.host === host);
    const key =
      settings.read('deviceHost', z.string()) === host && settings.read('device', z.string());
    return there.find((device) => keyOf(device, there) === key) ?? defaultDevice(there);
  }
}
