import type { DeviceInfo } from '#core/device/model.ts';
import { formatBytes, formatCount, formatDuration, NO_VALUE } from '#core/text/units.ts';

/** A boolean is shown as yes or no. */
export type PropertyValue = string | boolean;

type Property = [label: string, value: (device: DeviceInfo) => PropertyValue];

export interface PropertyRow {
  label: string;
  /** One for each device. */
  values: PropertyValue[];
}

export interface PropertyGroup {
  title: string;
  rows: PropertyRow[];
}

const GROUPS: Record<string, Property[]> = {
  Driver: [
    ['Platform', (device) => device.platform],
    ['Vendor', (device) => device.vendor],
    ['OpenCL version', (device) => device.version],
    ['Driver version', (device) => device.driver],
  ],
  'What clscope can measure': [
    [
      'Command times',
      (device) =>
        device.trueTimestamps
          ? 'On the device’s clock'
          : 'On the host’s clock, as the driver’s stamps are false',
    ],
    ['Timer resolution', (device) => formatDuration(device.timerResolutionNs)],
    ['Time of child kernels', (device) => device.onDeviceQueue],
  ],
  Limits: [
    ['Compute units', (device) => formatCount(device.computeUnits)],
    ['Clock', (device) => (device.clockMHz > 0 ? `${formatCount(device.clockMHz)} MHz` : NO_VALUE)],
    ['Largest work-group', (device) => `${formatCount(device.maxWorkGroupSize)} items`],
    ['Largest local size', (device) => device.maxWorkItemSizes.map(formatCount).join(' × ')],
  ],
  Memory: [
    ['Global memory', (device) => formatBytes(device.globalMemoryBytes)],
    ['Largest buffer', (device) => formatBytes(device.maxAllocationBytes)],
    ['Local memory', (device) => formatBytes(device.localMemoryBytes)],
    ['Shares the host’s memory', (device) => device.unifiedMemory],
  ],
  'Queues and programs': [
    ['Out-of-order queues', (device) => device.outOfOrder],
    ['On-device queue', (device) => device.onDeviceQueue],
    ['Non-uniform work-groups', (device) => device.nonUniformWorkGroups],
    ['Images', (device) => device.images],
    ['SPIR-V programs', (device) => device.spirv],
  ],
};

function extensionProperties(devices: DeviceInfo[]): Property[] {
  const names = [...new Set(devices.flatMap(({ extensions }) => extensions))].sort();
  return names.map((name) => [name, ({ extensions }) => extensions.includes(name)]);
}

interface Filter {
  /** Each of its words must occur in a row's group, label or values. */
  query: string;
  differencesOnly: boolean;
}

/** The devices' properties side by side, without the rows and groups that the filter empties. */
export function compareDevices(devices: DeviceInfo[], filter: Filter): PropertyGroup[] {
  const words = filter.query.toLowerCase().split(/\s+/);
  function passes(title: string, { label, values }: PropertyRow): boolean {
    if (filter.differencesOnly && new Set(values).size === 1) return false;
    const texts = values.filter((value) => typeof value === 'string');
    const searched = [title, label, ...texts].join(' ').toLowerCase();
    return words.every((word) => searched.includes(word));
  }
  return Object.entries({ ...GROUPS, Extensions: extensionProperties(devices) })
    .map(([title, properties]) => ({
      title,
      rows: properties
        .map(([label, valueOf]) => ({ label, values: devices.map(valueOf) }))
        .filter((row) => passes(title, row)),
    }))
    .filter(({ rows }) => rows.length > 0);
}
