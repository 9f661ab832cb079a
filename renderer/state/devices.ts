import { create } from 'zustand';
import type { DeviceInfo } from '#core/device/model.ts';

export const useDevices = create<{ chosen: DeviceInfo | null }>(() => ({ chosen: null }));

export function useCurrentDevice(): DeviceInfo | null {
  return useDevices((state) => state.chosen);
}

/** The chosen device, as a job's `device` takes it. */
export function currentDevice(): string | undefined {
  return useDevices.getState().chosen?.index.toString();
}
