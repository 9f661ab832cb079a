import { ClscopeError, inputError } from '../../base/errors.ts';
import type { DeviceInfo } from './model.ts';

/** The first GPU, else the first device with true timestamps, else the first of all. */
export function defaultDevice(devices: readonly DeviceInfo[]): DeviceInfo | undefined {
  return (
    devices.find((device) => device.type === 'gpu') ??
    devices.find((device) => device.trueTimestamps) ??
    devices.at(0)
  );
}

export function isPocl({ platform }: DeviceInfo): boolean {
  return platform === 'Portable Computing Language';
}

function listed(devices: readonly DeviceInfo[]): string {
  return devices.map((device) => `${device.index}: ${device.name} (${device.platform})`).join('; ');
}

function matching(devices: readonly DeviceInfo[], choice: string): DeviceInfo[] {
  if (/^\d+$/.test(choice)) return devices.filter((device) => device.index === Number(choice));
  const part = choice.toLowerCase();
  // Nobody types "Portable Computing Language".
  const namesOf = (device: DeviceInfo) => [
    device.name,
    device.platform,
    isPocl(device) ? 'PoCL' : '',
  ];
  return devices.filter((device) =>
    namesOf(device).some((name) => name.toLowerCase().includes(part)),
  );
}

/** `choice` is an index, or a part of a device's or a platform's name. */
export function chooseDevice(devices: readonly DeviceInfo[], choice?: string): DeviceInfo {
  const fallback = defaultDevice(devices);
  if (!fallback) {
    throw new ClscopeError({
      kind: 'no-driver',
      message: 'No OpenCL device was found.',
      hint: 'Run "clscope doctor" to see why, and how to get one.',
    });
  }
  if (!choice) return fallback;
  const matches = matching(devices, choice);
  if (matches.length === 1) return matches[0];
  throw matches.length === 0
    ? inputError(`No device matches "${choice}".`, `The devices are ${listed(devices)}.`)
    : inputError(`Several devices match "${choice}".`, `Give an index. ${listed(matches)}.`);
}
