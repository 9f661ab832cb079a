/** What NVIDIA's driver needs, and what it gets wrong. */
import { warpsWithRegisters } from '#core/studies/explain/occupancy.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';

const MOST_CONNECTIONS = 32;

export function isNvidiaOpenCl({ extensions }: DeviceInfo): boolean {
  return extensions.includes('cl_nv_compiler_options');
}

/** The driver reads these as it is loaded. The user's own values stand. */
export function setUpNvidia(): void {
  // A program from the cache comes without its log, and so without registers and spills.
  process.env.CUDA_CACHE_DISABLE ??= '1';
  // By default only 8 queues run at a time.
  process.env.CUDA_DEVICE_MAX_CONNECTIONS ??= String(MOST_CONNECTIONS);
}

/** How many queues run at once in this process. Undefined where there is no known limit. */
export function hardwareQueuesOf(device: DeviceInfo): number | undefined {
  const asked = Number(process.env.CUDA_DEVICE_MAX_CONNECTIONS);
  const isValid = Number.isInteger(asked) && asked >= 1 && asked <= MOST_CONNECTIONS;
  return (device.api === 'cuda' || isNvidiaOpenCl(device)) && isValid ? asked : undefined;
}

export function largestGroupWith(
  registers: number,
  {
    registersPerGroup: count = 0,
    maxWorkGroupSize,
  }: Pick<DeviceInfo, 'registersPerGroup' | 'maxWorkGroupSize'>,
): number {
  const unit = { lanes: 32, registers: { count, step: 256, schedulers: 4 } };
  return Math.min(maxWorkGroupSize, unit.lanes * warpsWithRegisters(registers, unit));
}
