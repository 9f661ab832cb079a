import { ClscopeError, inputError } from '../../base/errors.ts';
import type { Api, DeviceInfo } from './model.ts';

export const API_NAMES: Record<Api, string> = { opencl: 'OpenCL', cuda: 'CUDA' };

const isIndex = (choice: string): boolean => /^\d+$/.test(choice);

/** The first GPU, else the first device with true timestamps, else the first of all. OpenCL's go first. */
export function defaultDevice(all: readonly DeviceInfo[]): DeviceInfo | undefined {
  const devices = all.filter(({ api }) => api === all[0].api);
  return (
    devices.find((device) => device.type === 'gpu') ??
    devices.find((device) => device.trueTimestamps) ??
    devices.at(0)
  );
}

/** The same hardware as that API lists it. NVIDIA's two drivers list their GPUs in one order. */
export function inApi(
  all: readonly DeviceInfo[],
  device: DeviceInfo,
  api: Api,
): DeviceInfo | undefined {
  const alike = (wanted: Api) =>
    all.filter(
      (each) => each.api === wanted && each.name === device.name && each.host === device.host,
    );
  return device.api === api ? device : alike(api)[alike(device.api).indexOf(device)];
}

export function isPocl({ platform }: DeviceInfo): boolean {
  return platform === 'Portable Computing Language';
}

function listed(devices: readonly DeviceInfo[]): string {
  return devices.map((device) => `${device.index}: ${device.name} (${device.platform})`).join('; ');
}

function matching(devices: readonly DeviceInfo[], choice: string): DeviceInfo[] {
  if (isIndex(choice)) return devices.filter((device) => device.index === Number(choice));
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

/**
 * `choice` is an index, or a part of a device's or a platform's name. It chooses the hardware, and
 * `api`, which the program needs, chooses among that hardware's entries.
 */
export function chooseDevice(all: readonly DeviceInfo[], choice?: string, api?: Api): DeviceInfo {
  const usable = all.filter((device) => device.api === (api ?? device.api));
  const fallback = defaultDevice(usable);
  if (!fallback) {
    throw new ClscopeError({
      kind: 'no-driver',
      message: `No ${API_NAMES[api ?? 'opencl']} device was found.`,
      hint: 'Run "clscope doctor" to see why, and how to get one.',
    });
  }
  if (!choice) return fallback;
  const wanted = api ?? (isIndex(choice) ? undefined : 'opencl');
  const named = matching(all, choice).map((each) => inApi(all, each, wanted ?? each.api) ?? each);
  const matches = [...new Set(named)].filter((device) => usable.includes(device));
  if (matches.length === 1) return matches[0];
  if (matches.length > 1)
    throw inputError(`Several devices match "${choice}".`, `Give an index. ${listed(matches)}.`);
  throw api && named.length > 0
    ? inputError(`${named[0].name} does not run ${API_NAMES[api]}.`, `These do: ${listed(usable)}.`)
    : inputError(`No device matches "${choice}".`, `The devices are ${listed(all)}.`);
}
