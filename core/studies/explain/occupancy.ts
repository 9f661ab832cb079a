/** How many groups a compute unit holds at once, derived from the vendor's rules for sharing it out. */
import * as z from 'zod';
import { countOf, formatBytes, formatPercent } from '../../base/units.ts';
import type { DeviceInfo, UnitCapacity } from '../../workload/device/model.ts';
import type { KernelLimits } from '../../workload/program/model.ts';

const RESOURCES = ['lanes', 'registers', 'local memory', 'group slots', 'groups launched'] as const;
type Resource = (typeof RESOURCES)[number];

export const occupancy = z.discriminatedUnion('known', [
  z.object({ known: z.literal(false), reason: z.string() }),
  z.object({
    known: z.literal(true),
    /** Resident warps over the most that a unit holds. */
    share: z.number(),
    /** The driver does not tell the kernel's registers, which may allow fewer. */
    isUpperBound: z.boolean(),
    warps: z.number(),
    mostWarps: z.number(),
    /** Null where the unit is full. */
    limitedBy: z.enum(RESOURCES).nullable(),
    /** How many groups each resource alone would allow on a unit, and what the kernel takes of it. */
    limits: z.array(z.object({ resource: z.enum(RESOURCES), groups: z.number(), use: z.string() })),
  }),
]);
export type Occupancy = z.infer<typeof occupancy>;

export interface LaunchShape {
  /** Work-items in a group. */
  groupSize: number;
  groups: number;
  /** What the launch passes as `local` arguments, beyond the kernel's own variables. */
  localArgumentBytes: number;
}

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

/** Registers go to whole warps, in steps, from an equal share for each scheduler. */
export function warpsWithRegisters(
  registers: number,
  unit: Pick<UnitCapacity, 'lanes' | 'registers'>,
): number {
  if (!unit.registers) return Infinity;
  const { count, step, schedulers } = unit.registers;
  return Math.floor(count / schedulers / roundUp(registers * unit.lanes, step)) * schedulers;
}

function whyUnknown({ type, name }: DeviceInfo): string {
  return type === 'cpu'
    ? 'A CPU core runs one group at a time, so occupancy does not apply.'
    : `The driver does not tell how many groups a compute unit of ${name} can hold.`;
}

export function occupancyOf(
  device: DeviceInfo,
  { registers, localMemoryBytes }: KernelLimits,
  { groupSize, groups, localArgumentBytes }: LaunchShape,
): Occupancy {
  const { unit, computeUnits } = device;
  if (!unit) return { known: false, reason: whyUnknown(device) };
  const groupWarps = Math.ceil(groupSize / unit.lanes);
  const localBytes = localMemoryBytes + localArgumentBytes;
  const localTaken = roundUp(localBytes + unit.local.reservedBytes, unit.local.step);
  const limit = (resource: Resource, allowed: number, use: string) =>
    Number.isFinite(allowed) ? [{ resource, groups: Math.floor(allowed), use }] : [];
  const limits = [
    limit('lanes', unit.warps / groupWarps, `${countOf(groupSize, 'work-item')} a group`),
    limit(
      'registers',
      registers ? warpsWithRegisters(registers, unit) / groupWarps : Infinity,
      `${registers} a work-item`,
    ),
    limit(
      'local memory',
      localBytes > 0 ? unit.local.bytes / localTaken : Infinity,
      `${formatBytes(localBytes)} a group`,
    ),
    limit('group slots', unit.groups ?? Infinity, `${unit.groups} a unit`),
  ].flat();
  const fitting = Math.min(...limits.map((each) => each.groups));
  if (groups < fitting * computeUnits) {
    const use = `${countOf(groups, 'group')} for ${countOf(computeUnits, 'unit')}`;
    limits.push({ resource: 'groups launched', groups: groups / computeUnits, use });
  }
  const tightest = limits.reduce((least, each) => (each.groups < least.groups ? each : least));
  const warps = tightest.groups * groupWarps;
  return {
    known: true,
    share: warps / unit.warps,
    isUpperBound: !registers || !unit.registers,
    warps,
    mostWarps: unit.warps,
    limitedBy: warps < unit.warps ? tightest.resource : null,
    limits,
  };
}

/** Such as "50%, limited by registers (64 a work-item)", or why it is unknown. */
export function describeOccupancy(found: Occupancy): string {
  if (!found.known) return found.reason;
  const { share, isUpperBound, limitedBy, limits } = found;
  const use = limits.find(({ resource }) => resource === limitedBy)?.use;
  const cause = limitedBy === 'lanes' ? 'the group’s size' : limitedBy;
  return [
    `${isUpperBound ? 'At most ' : ''}${formatPercent(share)}`,
    limitedBy ? `, limited by ${cause} (${use})` : '',
    isUpperBound ? '. The driver does not tell the kernel’s registers.' : '.',
  ].join('');
}
