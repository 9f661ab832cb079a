import { spawnSync } from 'node:child_process';
import type { DeviceInfo } from '#core/workload/device/model.ts';

export function clpeak(...args: string[]): string {
  const { stdout, error } = spawnSync('clpeak', args, { encoding: 'utf8' });
  if (error) throw new Error(`This benchmark needs clpeak: ${error.message}`);
  return stdout;
}

/** Given a device that no platform has, clpeak only lists the platforms. */
export function clpeakChoice(device: DeviceInfo, devices: DeviceInfo[]): string[] {
  const platforms = [...clpeak('-d', '999').matchAll(/^Platform: (.*)$/gm)].map(([, name]) => name);
  const siblings = devices.filter(({ platform }) => platform === device.platform);
  return ['-p', String(platforms.indexOf(device.platform)), '-d', String(siblings.indexOf(device))];
}
