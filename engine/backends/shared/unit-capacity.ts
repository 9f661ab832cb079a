/** What a compute unit holds at once. Drivers name the architecture, and the rest is the vendors' tables. */
import type { UnitCapacity } from '#core/workload/device/model.ts';

/** By compute capability: resident warps, resident groups, and KiB of local memory. */
const NVIDIA: Record<string, [number, number, number] | undefined> = {
  '3.0': [64, 16, 48],
  '3.5': [64, 16, 48],
  '5.0': [64, 32, 64],
  '5.2': [64, 32, 96],
  '6.0': [64, 32, 64],
  '6.1': [64, 32, 96],
  '7.0': [64, 32, 96],
  '7.5': [32, 16, 64],
  '8.0': [64, 32, 164],
  '8.6': [48, 16, 100],
  '8.7': [48, 16, 164],
  '8.9': [48, 24, 100],
  '9.0': [64, 32, 228],
  '10.0': [64, 32, 228],
  '10.3': [64, 32, 228],
  '12.0': [48, 24, 100],
  '12.1': [48, 24, 100],
};

export function nvidiaUnit(major: number, minor: number): UnitCapacity | undefined {
  const row = NVIDIA[`${major}.${minor}`];
  if (!row) return undefined;
  const [warps, groups, localKiB] = row;
  const isRecent = major >= 8;
  return {
    lanes: 32,
    warps,
    groups,
    local: {
      bytes: localKiB * 1024,
      step: isRecent ? 128 : 256,
      reservedBytes: isRecent ? 1024 : 0,
    },
    registers: { count: 65536, step: 256, schedulers: major === 6 && minor === 0 ? 2 : 4 },
  };
}

/**
 * From gfx10 on, AMD's compute unit in OpenCL is a pair of the hardware's. Either kind has four
 * SIMDs. No query gives a kernel's registers.
 */
export function amdUnit(name: string, lanes: number, localBytes: number): UnitCapacity | undefined {
  const [, major, rest] = /^gfx(\d+)([\da-f]{2})\b/.exec(name) ?? [];
  if (!major || !lanes || !localBytes) return undefined;
  const isPair = Number(major) >= 10;
  const isCdna2OrLater = major === '9' && (rest === '0a' || rest >= '40');
  const isRdna1 = major === '10' && rest < '30';
  const wavesPerSimd = isPair ? (isRdna1 ? 20 : 16) : isCdna2OrLater ? 8 : 10;
  return {
    lanes,
    warps: 4 * wavesPerSimd,
    local: { bytes: isPair ? 128 * 1024 : localBytes, step: 512, reservedBytes: 0 },
  };
}
