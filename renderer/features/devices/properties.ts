import type { DeviceInfo } from '#core/workload/device/model.ts';
import { NO_VALUE } from '#core/base/units.ts';
import { titleOfClock } from '#core/studies/work-groups/clocks.ts';

type Property = DeviceInfo['details'][number];

export interface PropertyRow {
  label: string;
  name?: string;
  /** One for each device. */
  values: string[];
}

export interface PropertyGroup {
  title: string;
  rows: PropertyRow[];
}

const MEASURABLE = 'What clscope can measure';
const FIRST_GROUPS = ['Identity', MEASURABLE];

const yesOrNo = (value: boolean) => (value ? 'yes' : 'no');

function measurable(device: DeviceInfo): Property[] {
  const clock = device.groupClock;
  return Object.entries({
    'Command times': device.trueTimestamps
      ? 'from the device’s clock'
      : 'from the host’s clock, as the driver’s stamps are false',
    'Work-group times': clock ? `from ${titleOfClock(clock.name)}` : 'only the order of starting',
    'Each group’s compute unit': yesOrNo(clock?.hasUnits === true),
    'Out-of-order queues': yesOrNo(device.outOfOrder),
    'Kernels that enqueue kernels': yesOrNo(device.onDeviceQueue),
    'SPIR-V programs': yesOrNo(device.spirv),
  }).map(([label, value]) => ({ group: MEASURABLE, label, value }));
}

function groupsOf(devices: DeviceInfo[]): PropertyGroup[] {
  const extensions = [...new Set(devices.flatMap((device) => device.extensions))].sort();
  const groups = new Map(FIRST_GROUPS.map((title) => [title, new Map<string, PropertyRow>()]));
  devices.forEach((device, column) => {
    const properties: Property[] = [
      { group: 'Identity', label: 'Platform', value: device.platform },
      ...measurable(device),
      ...device.details,
      ...extensions.map((label) => ({
        group: 'Extensions',
        label,
        value: yesOrNo(device.extensions.includes(label)),
      })),
    ];
    for (const { group, label, name, value } of properties) {
      const rows = groups.get(group) ?? new Map<string, PropertyRow>();
      const row = rows.get(label) ?? { label, name, values: devices.map(() => NO_VALUE) };
      row.values[column] = value;
      groups.set(group, rows.set(label, row));
    }
  });
  return Array.from(groups, ([title, rows]) => ({ title, rows: [...rows.values()] }));
}

interface Filter {
  /** Each of its words must occur in a row's group, label, name or values. */
  query: string;
  differencesOnly: boolean;
}

/** So that "workgroup" finds "work-group" and WORK_GROUP. */
const folded = (text: string): string => text.toLowerCase().replace(/[-_,]/g, '');

/** The devices' properties side by side, without the rows and groups that the filter empties. */
export function compareDevices(devices: DeviceInfo[], filter: Filter): PropertyGroup[] {
  const words = folded(filter.query).split(/\s+/);
  function passes(title: string, { label, name, values }: PropertyRow): boolean {
    if (filter.differencesOnly && new Set(values).size === 1) return false;
    const searched = folded([title, label, name, ...values].join(' '));
    return words.every((word) => searched.includes(word));
  }
  return groupsOf(devices)
    .map(({ title, rows }) => ({ title, rows: rows.filter((row) => passes(title, row)) }))
    .filter(({ rows }) => rows.length > 0);
}
