import { expect, test } from 'vitest';
import { describeOccupancy, occupancyOf } from '#core/studies/explain/occupancy.ts';
import type { DeviceInfo, UnitCapacity } from '#core/workload/device/model.ts';
import type { KernelLimits } from '#core/workload/program/model.ts';
import { amdUnit, nvidiaUnit } from './unit-capacity.ts';

function occupancy(
  unit: UnitCapacity | undefined,
  groupSize: number,
  { registers = 32 as number | null, local = 0, groups = 1e6, type = 'gpu' } = {},
) {
  const device = { unit, type, name: 'X', computeUnits: 132 } as DeviceInfo;
  const limits = { registers, localMemoryBytes: local / 2 } as KernelLimits;
  const shape = { groupSize, groups, localArgumentBytes: local / 2 };
  return describeOccupancy(occupancyOf(device, limits, shape));
}

const HOPPER = nvidiaUnit(9, 0);

test('each resource of an NVIDIA unit can be the limit', () => {
  expect(occupancy(HOPPER, 256)).toBe('100%.');
  expect(occupancy(HOPPER, 256, { registers: 33 })).toBe(
    '75%, limited by registers (33 a work-item).',
  );
  expect(occupancy(HOPPER, 128, { local: 45 * 1024 })).toBe(
    '25%, limited by local memory (45 KiB a group).',
  );
  expect(occupancy(HOPPER, 32)).toBe('50%, limited by group slots (32 a unit).');
  expect(occupancy(nvidiaUnit(8, 6), 1024)).toMatch(/^67%, limited by the group’s size/);
  expect(occupancy(HOPPER, 256, { groups: 66 })).toBe(
    '6%, limited by groups launched (66 groups for 132 units).',
  );
});

test('AMD’s is an upper bound, since its registers are unknown', () => {
  const unit = amdUnit('gfx90a:sramecc+:xnack-', 64, 65536);
  expect(occupancy(unit, 256, { registers: null, local: 32768 })).toMatch(
    /^At most 25%, limited by local memory .* does not tell the kernel’s registers/,
  );
  expect(amdUnit('gfx1100', 32, 65536)?.warps).toBe(64);
  expect(amdUnit('gfx908', 64, 65536)?.warps).toBe(40);
});

test('an unknown architecture and a CPU get a reason, and no figure', () => {
  expect(occupancy(nvidiaUnit(99, 0), 256)).toMatch(/does not tell how many groups/);
  expect(occupancy(amdUnit('pthread', 0, 0), 256, { type: 'cpu' })).toMatch(/does not apply/);
});
